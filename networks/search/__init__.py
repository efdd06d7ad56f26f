"""The minimisers: Python plans a network, and C fits and anneals it."""
