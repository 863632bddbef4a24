"""Signers' reference signatures: enrolled, vetted, held for a person, and made ready to match."""
