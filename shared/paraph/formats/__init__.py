"""The files that a bank sends and receives."""
