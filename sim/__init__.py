"""Benches and bulk simulation under Verilator."""
