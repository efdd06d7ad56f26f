"""Proofs that tie the exported Verilog to the C model."""
