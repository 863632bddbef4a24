"""Accounts, their signers, and the changes made to them."""
