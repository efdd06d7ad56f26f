"""What the cores share: ports, layers, key storage, sequencing and padding."""
