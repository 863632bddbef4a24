"""The bank's records and rules."""
