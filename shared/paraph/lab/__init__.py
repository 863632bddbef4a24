"""Generating, training and measuring. No worker imports this."""
