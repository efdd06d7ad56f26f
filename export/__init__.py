"""Cores as IP blocks: Verilog, a bench, a driver and a datasheet."""
