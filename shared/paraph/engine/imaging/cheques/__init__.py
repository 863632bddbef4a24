"""Whole cheques: straighten the page, lift the handwriting off the print, and pick out the signatures."""
