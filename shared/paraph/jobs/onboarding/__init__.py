"""Enrolling a whole bank: references, mandates and facsimile marks in bulk."""
