"""Jobs: their form on the wire, the ledger that tracks them, their stages, and the client."""
