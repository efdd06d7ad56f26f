"""Gate and LUT networks: the type, the search, the emitters and the best ones found."""
