"""Generated signatures: pen trajectories of invented writers and their forgers."""
