"""The styles in which S-boxes and linear layers become circuits."""

from dataclasses import dataclass

from ...networks import functions, store
from ...networks.network import Network
from ...support.errors import CiphersliceError, unknown_name
from . import wide_luts

SBOX_STYLES = ("gates", "luts", "table", "bram")
LUT_BASES = {"ecp5": ("ecp5", "lut4"), "ice40": ("lut4",)}
DEEPEST_GATES = 48
"""Some of the smallest gate networks are far deeper. They suit software, and would ruin a core's clock."""


@dataclass(frozen=True)
class Style:
    """How S-boxes are built, and for which FPGA family, if for one. Each profile sets ``pick`` itself."""

    sbox: str = "gates"
    family: str | None = None
    pick: str = "smallest"
    fast: bool = False
    """For the fastest speed grade, which is bought for its clock: a pipeline may take more stages."""

    def __post_init__(self) -> None:
        if self.sbox not in SBOX_STYLES:
            raise unknown_name("S-box style", self.sbox, SBOX_STYLES)
        if self.family not in (None, *LUT_BASES):
            raise unknown_name("FPGA family", str(self.family), LUT_BASES)
        if self.sbox == "luts" and self.family is None:
            raise CiphersliceError(f"the luts style needs an FPGA target: {' or '.join(LUT_BASES)}")

    @property
    def vendor_cells(self) -> bool:
        return self.family is not None and self.sbox in ("luts", "bram")

    @property
    def wide_multiplexers(self) -> bool:
        return self.vendor_cells and self.family == "ecp5"

    def network(self, name: str) -> Network:
        """The stored network that this style picks for a function."""
        bases = LUT_BASES[self.family] if self.family and self.vendor_cells else ("gates",)
        networks = (store.load(name, basis, self.pick) for basis in bases)
        best = min(networks, key=lambda network: (network.depth * (self.pick == "shallowest"), network.size))
        if not self.vendor_cells and best.depth > DEEPEST_GATES:
            return store.load(name, "gates", "shallowest")
        return wide_luts.fuse_selections(best)

    def circuit(self, name: str) -> Network | functions.Table:
        function = functions.named(name)
        if isinstance(function, functions.Table) and self.sbox in ("table", "bram"):
            return function
        return self.network(name)
