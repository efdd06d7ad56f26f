"""Proofs of a mode wrapper, with its cipher or hash left open.

The open core keeps the stream rules and answers only what it was asked; its data and timing are arbitrary.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from amaranth import Cat, ClockDomain, Module, Mux, Signal, Value
from amaranth.hdl import Assert, Assume

from ..rtl import catalog
from ..rtl.common.core import transfers
from ..rtl.modes.block import BlockModes
from ..rtl.modes.pace import Increment
from ..rtl.modes.wrapper import Wrapper
from ..support.errors import CiphersliceError
from ..synth.verilog import Design
from . import symbiyosys

QUEUE_DEPTH = 4
"""Of the side queue in these proofs, whatever the core's latency."""
_INDUCTION_DEPTH = 9
_COVER_DEPTH = 150
_VERDICTS = ("forged", "same_iv", "nonce_bit")
"""The bits through which data may steer a wrapper. Here they are free inputs."""

_READ = ("read_rtlil harness.il", "hierarchy -top harness", "proc")
# Registers and RAM start with any values. Freeing the sum and the results only spares the solver their logic.
_FROM_ANY_STATE = (
    *(*_READ, "setattr -unset init harness.wrapper", "delete t:$meminit*", "flatten"),
    *("cutpoint w:wrapper.sum w:wrapper.result", "prep -top harness"),
)
_PHASED_PDR = "abc orpos; scorr; phase -F 4 -P 1; orpos; scorr; dc2; pdr"
"""Four cycles become one step, which removes the registers between a relaxed wrapper's stages."""


def _streams(wrapper: Wrapper) -> tuple[list[Any], list[Any]]:
    """Those that the wrapper receives, and those that it sends."""
    inner = wrapper.inner
    keys = [inner.key] if "key" in inner.payloads else []
    return [wrapper.key, wrapper.i, inner.o], [wrapper.o, inner.i, *keys]


def _ends(port: Any) -> Value:
    return transfers(port) & port.payload.last


class _Harness:
    """A wrapper that is reset once, from any state at all; that stands for a reset at any time.

    An ``inductive`` harness is for a bounded check that is both halves of an induction. Reset and ``zeroize``
    are free; a claim is asserted after either, and in the last cycle, and is assumed before that.
    """

    def __init__(self, design: Design, *, inductive: bool = False) -> None:
        if design.file:
            raise CiphersliceError("modes are proved from their source; --verilog is for a bare core")
        self.m = m = Module()
        self._design, self._inductive = design, inductive
        self._verdicts = {name: Signal(name=name) for name in _VERDICTS}
        self.wrapper = wrapper = self.copy("wrapper")
        received, sent = _streams(wrapper)
        m.domains.sync = domain = ClockDomain()
        self.inputs = [domain.clk, *self._verdicts.values(), *(port.ready for port in sent)]
        self.inputs += [signal for port in received for signal in (port.valid, port.payload.as_value())]

        self._wiping, self._wiped = domain.rst | wrapper.zeroize, Signal(reset_less=True)
        m.d.sync += self._wiped.eq(self._wiped | self._wiping)
        self._asserting: Value = self._wiped
        if inductive:
            age = Signal(_INDUCTION_DEPTH, reset_less=True)
            m.d.sync += age.eq(Cat(1, age))
            self._asserting |= age[-1]
            self.inputs += [domain.rst, wrapper.zeroize]
        else:
            m.d.comb += domain.rst.eq(~self._wiped)

        inner = wrapper.inner
        for port in received:
            m.d.comb += Assume(self.holds_still(port))
        if inductive:
            m.d.comb += Assume(inner.o.valid | (inner.o.payload.as_value() == 0))
            return
        if inner.kind == "block":
            beats = max(wrapper.block_bits // len(inner.i.payload.data), 1)
            most, up, down = QUEUE_DEPTH * beats, transfers(inner.i), transfers(inner.o)
        else:
            most, up, down = 2, _ends(inner.i), _ends(inner.o)
        asked = self.register("asked", most.bit_length(), lambda count: count + up - down)
        self.owes = asked.any()
        m.d.comb += Assume(~inner.o.valid | self.owes)

    def copy(self, name: str) -> Wrapper:
        wrapper = catalog.build(self._design.name)
        assert isinstance(wrapper, Wrapper)
        wrapper.verdicts |= self._verdicts
        if isinstance(wrapper, BlockModes):
            wrapper.depth = QUEUE_DEPTH
        self.m.submodules[name] = wrapper.alone()
        return wrapper

    def register(self, name: str, width: int, value: Callable[[Signal], Value]) -> Signal:
        """One that starts at zero, and that a wipe clears."""
        register = Signal(width, name=name, reset_less=True)
        self.m.d.sync += register.eq(Mux(self._wiping, 0, value(register)))
        return register

    def check(self, claim: Value) -> None:
        self.m.d.comb += Assert(~self._asserting | claim)
        if self._inductive:
            self.m.d.comb += Assume(self._asserting | claim)

    def holds_still(self, port: Any) -> Value:
        """Only an induction looks at the data, which is too wide for the other engines."""
        payload = port.payload.as_value()[0 if self._inductive else len(port.payload.data) :]
        stalled = self.register("stalled", 1, lambda _: port.valid & ~port.ready)
        before = Signal(len(payload), reset_less=True)
        self.m.d.sync += before.eq(payload)
        return ~stalled | port.valid & (payload == before)

    def inside(self, port: Any, name: str) -> Value:
        """Whether a message or a key has started and has not ended."""
        if "last" in dict(port.payload.shape()):
            return self.register(name, 1, lambda flag: Mux(transfers(port), ~port.payload.last, flag))
        words = self.wrapper.key_bits // len(port.payload.data)

        def following(beats: Signal) -> Value:
            return Mux(transfers(port) & (beats == words - 1), 0, beats + transfers(port))

        return self.register(name, (words - 1).bit_length(), following).any()

    def counters(self) -> Iterator[tuple[Increment, Value, bool]]:
        """Each counter, whether its staged carries have settled, and whether it counts a length."""
        if not isinstance(self.wrapper, BlockModes):
            return
        pace = self.wrapper.pace
        for name, increment in pace.increments.items():
            # The flag that a length is spent is read when a rule is matched, three cycles before it acts.
            length, rests = name.endswith("_blocks"), ~pace.changes[name]
            cycles = (2 + 3 * length) * pace.relaxed
            still = self.register(f"{name}_still", cycles, lambda past, rests=rests: Cat(rests, past))
            yield increment, still.all(), length

    def files(self) -> dict[str, str]:
        return symbiyosys.harness_files(self.m, self.inputs)


def prove_data(design: Design) -> str:
    """What follows from the last few cycles alone."""
    harness = _Harness(design, inductive=True)
    wrapper, check = harness.wrapper, harness.check
    # A stalled beat holds still, towards the user and towards the inner core.
    for port in _streams(wrapper)[1]:
        check(harness.holds_still(port))
    # The output is zero unless it is valid.
    check(wrapper.o.valid | (wrapper.o.payload.as_value() == 0))
    # A settled counter steps by exactly one within its own bits, and a length never wraps.
    for (number, following, wraps, used), settled, length in harness.counters():
        check(~(used & settled) | (Cat(following, wraps) == number + 1) & ~(wraps & length))
    name, depth = f"{design.name}-data", _INDUCTION_DEPTH + 1
    symbiyosys.prove(name, harness.files(), _FROM_ANY_STATE, symbiyosys.ONE_STEP, depth=depth)
    return f"an induction over {_INDUCTION_DEPTH} cycles"


def prove_order(design: Design) -> str:
    """What depends on the whole history."""
    harness = _Harness(design)
    wrapper, inner, check = harness.wrapper, harness.wrapper.inner, harness.check
    # A key enters only between messages, and a keyed message only after a whole key.
    in_message, in_key = harness.inside(wrapper.i, "in_message"), harness.inside(wrapper.key, "in_key")
    had_key = harness.register("had_key", 1, lambda flag: flag | transfers(wrapper.key))
    keyed = ~in_message & (wrapper.i.payload[wrapper.modes[0]] if inner.kind == "hash" else 1)
    check(~transfers(wrapper.key) | ~in_message & ~transfers(wrapper.i))
    check(~(transfers(wrapper.i) & keyed) | had_key & ~in_key)
    # The cipher is never offered a block together with a key, or in the middle of one.
    if inner.kind == "block":
        check(~inner.i.valid | ~inner.key.valid & ~harness.inside(inner.key, "in_inner_key"))
    if isinstance(wrapper, BlockModes):
        # This one only helps the solver.
        states = Cat(wrapper.control.states.values())
        check(states & states - 1 == 0)
    # A counter is used only when it has settled.
    for increment, settled, _ in harness.counters():
        check(~increment.used | settled)
    engine = _PHASED_PDR if isinstance(wrapper, BlockModes) and wrapper.relaxed else symbiyosys.PDR
    # The order holds wherever the counters and the multiplier stand, and a solver would lose itself in them.
    *start, end = _FROM_ANY_STATE
    freed = ("*_carries", "section_left", "loaded", "running", "adding")
    script = [*start, "cutpoint " + " ".join(f"w:wrapper.{name}" for name in freed), end]
    symbiyosys.prove(f"{design.name}-order", harness.files(), script, engine)
    return "for every history"


def prove_timing(design: Design) -> str:
    """Two wrappers with other keys and data, but the same verdicts, have the same handshakes."""
    harness = _Harness(design)
    m, first, second = harness.m, harness.wrapper, harness.copy("twin")
    for port, twin in zip(_streams(first)[0], _streams(second)[0], strict=True):
        secret = Signal(len(port.payload.data))
        harness.inputs.append(secret)
        m.d.comb += [twin.valid.eq(port.valid), twin.payload.eq(port.payload), twin.payload.data.eq(secret)]
        harness.check(twin.ready == port.ready)
    for port, twin in zip(_streams(first)[1], _streams(second)[1], strict=True):
        m.d.comb += twin.ready.eq(port.ready)
        harness.check(twin.valid == port.valid)
        for name in sorted(dict(port.payload.shape()).keys() - {"data"}):
            harness.check(twin.payload[name] == port.payload[name])
    symbiyosys.prove(f"{design.name}-timing", harness.files(), [*_READ, "prep -flatten -top harness"])
    return "for every history"


def cover(design: Design) -> Path:
    """Under the proofs' assumptions, a message can end with a good result after a stall."""
    harness = _Harness(design)
    wrapper, out = harness.wrapper, harness.wrapper.o
    stalled = harness.register("was_stalled", 1, lambda flag: flag | out.valid & ~out.ready)
    # One key, then messages of two beats, and nobody else waits: this leaves little to search.
    had_key = harness.register("had_key", 1, lambda flag: flag | transfers(wrapper.key))
    script = [
        wrapper.key.valid == (~had_key | harness.inside(wrapper.key, "in_key")),
        wrapper.i.valid & (wrapper.i.payload.last == harness.inside(wrapper.i, "in_message")),
        wrapper.inner.o.valid == harness.owes,
        out.ready == stalled,
        *(port.ready for port in _streams(wrapper)[1][1:]),
    ]
    harness.m.d.comb += Assume(Cat(script).all())
    harness.check(~(stalled & _ends(out) & out.payload.keep[0]))
    return symbiyosys.reach(design.name, harness.files(), _FROM_ANY_STATE, depth=_COVER_DEPTH)


CLAIMS = (
    ("stalled beats hold; zero unless valid; counter carries", "sby: abc induction", prove_data),
    ("keys and messages keep their order; carries settle", "sby: abc pdr", prove_order),
    ("timing is free of secrets", "sby: abc pdr", prove_timing),
    ("a good result is reachable", "sby: abc bmc", cover),
)
