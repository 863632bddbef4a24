"""X9.37 and X9.100-187 image cash letters."""
