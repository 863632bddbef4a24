"""Fitting the network, the fusion and the thresholds."""
