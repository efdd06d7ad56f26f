"""Verilog export, and the Yosys and nextpnr flows."""
