"""Whose signature is this? Two ways of searching a gallery, behind one contract."""
