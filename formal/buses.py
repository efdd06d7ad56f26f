"""Proofs of a bus wrapper, with its core left open: the core's outputs are arbitrary in every cycle."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amaranth import Cat, ClockDomain, Module, Mux, Signal, Value
from amaranth.hdl import Assert, Assume
from amaranth.lib.wiring import In

from ..rtl import bus as buses
from ..rtl import catalog
from ..rtl.bus import registers
from ..support.errors import CiphersliceError
from ..synth.verilog import Design
from . import symbiyosys

# RAM starts as zeros, like the registers.
_SCRIPT = (
    "read_rtlil harness.il",
    "prep -flatten -top harness",
    "memory_nordff",
    "memory_map",
    "setundef -zero -init",
)
_COVER_DEPTH = 12


@dataclass(frozen=True)
class _Rules:
    """What a bus's rules say of one cycle."""

    assumed: list[Value]
    claimed: list[Value]
    goal: Value
    """For the cover trace."""
    address: Value | None = None
    written: Value | None = None


class _Harness:
    """A wrapper that is reset in the first cycle. ``zeroize`` and the bus are free."""

    def __init__(self, design: Design) -> None:
        if design.file:
            raise CiphersliceError("a bus is proved from its source; --verilog is for a bare core")
        self.m, self._design = Module(), design
        self.m.domains.sync = domain = ClockDomain()
        self.started = Signal(reset_less=True)
        self.m.d.sync += self.started.eq(1)
        self.m.d.comb += domain.rst.eq(~self.started)
        self.outer = self.copy("wrapper")
        self.inputs = [domain.clk, *(Value.cast(value) for value in _inputs(self.outer))]
        self.rules = _RULES[str(design.bus)](self, self.outer)
        for rule in self.rules.assumed:
            self.m.d.comb += Assume(rule)

    def copy(self, name: str) -> Any:
        outer = buses.attach(catalog.build(self._design.name), str(self._design.bus))
        self.m.submodules[name] = outer.alone()
        return outer

    def past(self, value: Value) -> Signal:
        """Zero just after the reset."""
        register = Signal(len(value))
        self.m.d.sync += register.eq(value)
        return register

    def holds(self, valid: Value, ready: Value, *payload: Value) -> Value:
        return ~self.past(valid & ~ready) | valid & (Cat(payload) == self.past(Cat(payload)))

    def check(self, claim: Value) -> None:
        self.m.d.comb += Assert(~self.started | claim)

    def files(self) -> dict[str, str]:
        return symbiyosys.harness_files(self.m, self.inputs)


def _inputs(outer: Any) -> Iterator[Any]:
    """The wrapper's own, and what its core drives."""
    yield from (value for _, member, value in outer.signature.flatten(outer) if member.flow == In)
    yield from (value for _, member, value in outer.core.signature.flatten(outer.core) if member.flow != In)


def _wishbone(harness: _Harness, outer: Any) -> _Rules:
    bus, past = outer.bus, harness.past
    asked = bus.cyc & bus.stb
    # Exactly the second cycle of each request has the acknowledgement.
    claims = [bus.ack == asked & past(asked & ~bus.ack)]
    return _Rules([], claims, bus.ack & bus.dat_r.any(), bus.adr, bus.dat_w)


def _apb(harness: _Harness, outer: Any) -> _Rules:
    bus = outer.bus
    follows = bus.penable == harness.past(bus.psel & ~bus.penable)
    return _Rules(
        [follows], [bus.pready & ~bus.pslverr], bus.penable & bus.prdata.any(), bus.paddr[2:], bus.pwdata
    )


def _axi_lite(harness: _Harness, outer: Any) -> _Rules:
    bus, holds, past = outer.bus, harness.holds, harness.past
    assumed = [
        holds(bus.awvalid, bus.awready, bus.awaddr),
        holds(bus.wvalid, bus.wready, bus.wstrb),
        holds(bus.arvalid, bus.arready, bus.araddr),
    ]
    claims = [
        holds(bus.bvalid, bus.bready),
        holds(bus.rvalid, bus.rready, bus.rdata),
        bus.awready == bus.wready,
    ]
    for asked, taken, valid, ready in (
        (bus.awvalid & bus.wvalid, bus.awready, bus.bvalid, bus.bready),
        (bus.arvalid, bus.arready, bus.rvalid, bus.rready),
    ):
        # Each request is taken within three cycles if there is room, and gets one response in the next.
        claims += [~taken | asked & ~valid, valid == past(taken | valid & ~ready)]
        waiting = asked & ~taken & (~valid | ready)
        claims.append(~(waiting & past(waiting & past(waiting))))
    return _Rules(assumed, claims, past(bus.rvalid & ~bus.rready) & bus.rready, bus.awaddr[2:], bus.wdata)


def _axi_stream(harness: _Harness, outer: Any) -> _Rules:
    out = outer.m_axis
    payload = [getattr(out, name) for name in out.signature.members if name not in ("tvalid", "tready")]
    # Even through a zeroize.
    claims = [harness.holds(out.tvalid, out.tready, *payload), out.tvalid | ~Cat(payload).any()]
    return _Rules([], claims, out.tvalid & out.tuser[0])


_RULES: dict[str, Callable[[_Harness, Any], _Rules]] = {
    "axis": _axi_stream,
    "wishbone": _wishbone,
    "axi-lite": _axi_lite,
    "apb": _apb,
}


def _cover(design: Design, harness: _Harness, goal: Value, depth: int) -> Path:
    harness.check(~goal)
    return symbiyosys.reach(design.top, harness.files(), _SCRIPT, depth=depth)


def prove_handshakes(design: Design) -> Path:
    harness = _Harness(design)
    for claim in harness.rules.claimed:
        harness.check(claim)
    symbiyosys.prove(f"{design.top}-handshakes", harness.files(), _SCRIPT)
    harness = _Harness(design)
    return _cover(design, harness, harness.rules.goal, _COVER_DEPTH)


def _twins(design: Design) -> tuple[_Harness, Any]:
    """Two peripherals with the same inputs, but for what is written to KEY."""
    harness = _Harness(design)
    first, twin, rules = harness.outer, harness.copy("twin"), harness.rules
    other_key = Signal(32)
    harness.inputs.append(other_key)
    assert rules.address is not None
    start = registers.KEY.offset // 4
    is_key = (rules.address >= start) & (rules.address < start + registers.KEY.words)
    for value, its_twin in zip(_inputs(first), _inputs(twin), strict=True):
        harness.m.d.comb += its_twin.eq(Mux(is_key, other_key, value) if value is rules.written else value)
    return harness, twin


def _outputs(outer: Any) -> Value:
    """All that leaves a peripheral, for the bus or the core, but the data on the core's key port."""
    core = outer.core
    own = [value for _, member, value in outer.signature.flatten(outer) if member.flow != In]
    inner = core.signature.flatten(core)
    return Cat(
        *own, *(value for path, member, value in inner if member.flow == In and path != ("key", "payload"))
    )


def prove_secrecy(design: Design) -> Path:
    harness, twin = _twins(design)
    harness.check(_outputs(harness.outer) == _outputs(twin))
    symbiyosys.prove(f"{design.top}-secrecy", harness.files(), _SCRIPT)
    harness, twin = _twins(design)
    staged, its_twin = (outer.peripheral.engine.key for outer in (harness.outer, twin))
    goal = staged.write & its_twin.write & (staged.data != its_twin.data)
    return _cover(design, harness, goal, twin.peripheral.engine.wipe + _COVER_DEPTH)
