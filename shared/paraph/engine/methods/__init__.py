"""The ways of verifying a signature, behind one contract."""
