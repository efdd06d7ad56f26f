"""One description of the wrapper, at two speeds."""

from collections.abc import Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..common import layers

RELAXED_PERIOD = 8
"""A relaxed wrapper takes a beat in this many cycles."""


class Increment(NamedTuple):
    """``following`` is ``number + 1``, and ``wraps`` its carry out, whenever it is ``used``."""

    number: Value
    following: Value
    wraps: Value
    used: Value


def lowest_ones(bits: Value) -> Value:
    """The set bits below the first clear one. As a sum this takes a carry chain, not a long row of LUTs."""
    return (bits + 1 ^ bits)[1:]


def xor_of(*terms: tuple[Value | None, Value]) -> Value:
    """The values whose selects are set. A select is one bit or a bit for each byte; None is never built."""

    def gated(select: Value, value: Value) -> Value:
        if len(select) == 1:
            return Mux(select, value, 0)
        return Cat(Mux(select[byte], value.word_select(byte, 8), 0) for byte in range(len(select)))

    built = [gated(select, value) for select, value in terms if select is not None]
    return reduce(xor, built) if built else Const(0)


class Pace:
    """A relaxed wrapper spreads each decision over cycles that a looped core leaves free, so that it does not
    slow the clock. A brisk one decides and acts in one cycle.

    ``clear`` is a register that is set from reset until the wipe is over. Wide registers take it in place
    of the reset, which would have too far to go.
    """

    def __init__(self, m: Module, verdicts: dict[str, Value], *, relaxed: bool) -> None:
        self.m, self.relaxed, self._verdicts = m, relaxed, verdicts
        self.clear = Signal(init=1)
        self.increments: dict[str, Increment] = {}
        self.changes: dict[str, Value] = {}
        """When each register may change. This and ``increments`` are for the proofs."""

    def stage(self, name: str, value: Value) -> Signal:
        """``value``, a cycle late if relaxed."""
        signal = Signal(len(value), name=name)
        self.m.d["sync" if self.relaxed else "comb"] += signal.eq(value)
        return signal

    def verdict(self, name: str, value: Value) -> Value:
        """Marks a bit of data that may steer the wrapper. A proof can put one of its own in its place."""
        return self._verdicts.setdefault(name, value)

    def free(self, valid: Value, leaves: Value) -> Value:
        """Whether a register can be loaded. Only a brisk wrapper loads one that is just leaving."""
        return ~valid if self.relaxed else ~valid | leaves

    @staticmethod
    def wide(name: str, width: int) -> Signal:
        """A register for `hold`."""
        return Signal(width, name=name, reset_less=True)

    def hold(self, register: Signal, value: Value, enable: Value, clear: Value | None = None) -> None:
        """``clear``, if given, must cover the wipe of a register that has no reset."""
        clear = self.clear if clear is None else clear
        self.changes[register.name] = enable | clear
        layers.load(self.m, register, value, enable=enable, clear=clear)

    def load(self, register: Signal, sources: Sequence[tuple[Value | None, Value]]) -> None:
        """From whichever source is selected, if any."""
        built = [(select, value) for select, value in sources if select is not None]
        if built:
            value = xor_of(*built) if len(built) > 1 else built[0][1]
            self.hold(register, value, Cat(select for select, _ in built).any())

    def increment(self, name: str, number: Value, used: Value) -> Increment:
        """If relaxed, ``number`` must be still for two cycles before each use."""
        nibbles = [number[start : start + 4] for start in range(0, len(number), 4)]
        ones = self.stage(f"{name}_ones", Cat(nibble.all() for nibble in nibbles))
        carries = Cat(1, self.stage(f"{name}_carries", lowest_ones(ones)))
        flips = Cat(
            carries[n] & nibble[:bit].all() for n, nibble in enumerate(nibbles) for bit in range(len(nibble))
        )
        self.increments[name] = Increment(number, number ^ flips, carries[-1], used)
        return self.increments[name]
