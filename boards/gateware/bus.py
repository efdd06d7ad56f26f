"""The system's one bus: Wishbone B4 classic, with word addresses."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...rtl.common import layers

BUS = wiring.Signature(
    {
        "stb": Out(1),
        "we": Out(1),
        "adr": Out(30),
        "sel": Out(4),
        "dat_w": Out(32),
        "ack": In(1),
        "dat_r": In(32),
    }
)
"""``stb`` also stands for ``cyc``."""


class Slave(wiring.Component):
    bus: Any

    def __init__(self, **ports: wiring.Member) -> None:
        super().__init__({"bus": In(BUS), **ports})

    def answer_next_cycle(self, m: Module) -> Value:
        """Returns whether this is an access's first cycle."""
        starts = Signal()
        m.d.comb += starts.eq(self.bus.stb & ~self.bus.ack)
        m.d.sync += self.bus.ack.eq(starts)
        return starts


def decode(m: Module, master: Any, slaves: Mapping[Slave, Value]) -> None:
    """Each slave gets the accesses for which its flag is set."""
    for slave, chosen in slaves.items():
        m.d.comb += [slave.bus.stb.eq(master.stb & chosen)]
        m.d.comb += [
            getattr(slave.bus, name).eq(getattr(master, name)) for name in ("we", "adr", "sel", "dat_w")
        ]
    m.d.comb += master.ack.eq(Cat(slave.bus.ack for slave in slaves).any())
    m.d.comb += master.dat_r.eq(
        layers.any_of(*((chosen, slave.bus.dat_r) for slave, chosen in slaves.items()))
    )


def arbitrate(m: Module, first: Any, second: Any, shared: Any) -> None:
    """A master keeps the bus for as long as it asks, so that a cache line comes in one run."""
    granted = Signal()  # To the second.
    with m.If(~shared.stb):
        m.d.sync += granted.eq(Mux(granted, ~first.stb, second.stb))
    for name in ("stb", "we", "adr", "sel", "dat_w"):
        m.d.comb += getattr(shared, name).eq(Mux(granted, getattr(second, name), getattr(first, name)))
    for master, owns in ((first, ~granted), (second, granted)):
        m.d.comb += [master.ack.eq(shared.ack & owns), master.dat_r.eq(shared.dat_r)]
