"""Accounts, their signers, and the signers' references."""
