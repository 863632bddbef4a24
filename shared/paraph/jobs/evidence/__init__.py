"""The archive of verdicts, dead letters, drops and rulings, which outlives Redis."""
