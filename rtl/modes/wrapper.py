"""What every wrapper has."""

from typing import Any

from amaranth import Elaboratable, Module, Value

from ..common.core import Core, transfers


def forward(m: Module, source: Any, sink: Any, fields: tuple[str, ...] = ()) -> Value:
    """Join two streams of messages. Returns whether one ends."""
    m.d.comb += [sink.valid.eq(source.valid), source.ready.eq(sink.ready)]
    m.d.comb += [sink.payload[name].eq(source.payload[name]) for name in ("data", "keep", "last", *fields)]
    return transfers(sink) & sink.payload.last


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

    @property
    def inverts(self) -> bool:
        return self.inner.inverts

    def alone(self) -> Elaboratable:
        """The wrapper's own logic, which proofs take with the inner core's ports left open."""
        return super().elaborate(None)

    def elaborate(self, platform: object) -> Elaboratable:
        m = Module()
        m.submodules.inner, m.submodules.modes = self.inner, self.alone()
        m.d.comb += self.inner.zeroize.eq(self.zeroize)
        return m


def dispatch(m: Module, mac: Wrapper, *, awake: Value, keyed: Value, tagged: str) -> Value:
    """Leave a MAC's idle state for "key", "plain" or ``tagged``. Returns whether a key is next."""
    with m.If(takes_key := awake & mac.key.valid):
        m.next = "key"
    with m.Elif(awake & mac.i.valid & ~mac.i.payload[mac.modes[0]]):
        m.next = "plain"
    with m.Elif(mac.i.valid & keyed):
        m.next = tagged
    return takes_key
