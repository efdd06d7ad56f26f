"""The system-on-chip, in Amaranth."""
