"""Jobs: their form on the wire, the ledger that tracks them, their stages, and what reads their outcomes."""
