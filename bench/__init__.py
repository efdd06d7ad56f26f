"""Measurements: routed rows and software timings."""
