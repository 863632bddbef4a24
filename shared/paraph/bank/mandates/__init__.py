"""Who must sign, and whether they did."""
