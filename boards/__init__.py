"""A RISC-V system around the cores: its gateware, firmware, bitstreams and host link."""
