"""The top module around a core: its bus, its reset, and plain ports for Verilog."""

from typing import Any

from amaranth import ClockDomain, Module, Signal
from amaranth.lib.cdc import ResetSynchronizer
from amaranth.lib.wiring import In

from ..rtl import bus as buses
from ..rtl.common.core import Core

RESETS = {"sync": "rst", "sync-low": "rst_n", "async-low": "rst_n"}
"""Each kind of reset, and its port."""

Ports = dict[str, tuple[bool, int]]
"""Each Verilog port but the clock: whether it is an input, and its width."""


def _wires(core: Core, bus: str | None) -> tuple[Any, dict[str, tuple[bool, Any]]]:
    """The outermost component, and what each port but ``zeroize`` is in it."""
    if bus:
        outer = buses.attach(core, bus)
        prefixes = {"bus": getattr(outer, "prefix", "")}
        return outer, {
            "_".join(prefixes.get(name, name) for name in path): (member.flow == In, value)
            for path, member, value in outer.signature.flatten(outer)
            if path != ("zeroize",)
        }
    wires = {}
    for name, fields in core.payloads.items():
        stream, enters = getattr(core, name), name != "o"
        wires |= {f"{name}_valid": (enters, stream.valid), f"{name}_ready": (not enters, stream.ready)}
        wires |= {f"{name}_{field}": (enters, stream.payload[field]) for field in fields}
    return core, wires


def ports(core: Core, bus: str | None = None, reset: str = "sync") -> Ports:
    wires = {name: (enters, len(value)) for name, (enters, value) in _wires(core, bus)[1].items()}
    return {RESETS[reset]: (True, 1), "zeroize": (True, 1), **wires}


def build(core: Core, bus: str | None, reset: str) -> tuple[Module, list[Signal]]:
    m = Module()
    outer, wires = _wires(core, bus)
    signals, quiet = [outer.zeroize], None
    if reset != "sync":
        m.domains.sync = domain = ClockDomain()
        pin = Signal(name=RESETS[reset])
        signals += [domain.clk, pin]
        if reset == "sync-low":
            m.d.comb += domain.rst.eq(~pin)
        else:
            # RAM cannot be reset, so the core's own reset stays synchronous. The handshakes fall at once.
            m.submodules.reset, quiet = ResetSynchronizer(~pin), domain.rst
    for name, (enters, inner) in wires.items():
        signals.append(Signal(len(inner), name=name))
        gated = inner & ~quiet if quiet is not None and len(inner) == 1 else inner
        m.d.comb += inner.eq(signals[-1]) if enters else signals[-1].eq(gated)
    m.submodules.core = outer
    return m, signals
