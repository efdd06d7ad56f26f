"""What every wrapper has."""

from amaranth import Elaboratable, Module, Value

from ..common.core import Core


class Wrapper(Core):
    """A core with modes around it. ``zeroize`` reaches both.

    In ``timing``, ``key_setup`` and ``latency`` are the inner core's share; each mode adds its own steps.
    """

    modes: tuple[str, ...]

    def __init__(self, inner: Core, **payloads: dict[str, int]) -> None:
        self.inner = inner
        self.verdicts: dict[str, Value] = {}
        """The only bits of data that steer it; see `Pace.verdict`."""
        self.algorithms, self.functions, self.style = inner.algorithms, inner.functions, inner.style
        self.block_bits, self.key_bits = inner.block_bits, inner.key_bits
        super().__init__(**payloads)

    def alone(self) -> Elaboratable:
        """The wrapper's own logic, which proofs take with the inner core's ports left open."""
        return super().elaborate(None)

    def elaborate(self, platform: object) -> Elaboratable:
        m = Module()
        m.submodules.inner, m.submodules.modes = self.inner, self.alone()
        m.d.comb += self.inner.zeroize.eq(self.zeroize)
        return m
