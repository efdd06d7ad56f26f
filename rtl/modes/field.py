"""Blocks as elements of a binary field."""

from functools import reduce
from operator import xor

from amaranth import Cat, Const, Mux, Signal, Value

from .pace import Pace

_MODULI = {64: 0x1B, 128: 0x87, 256: 0x425, 512: 0x125}
_TERMS_IN_A_STAGE = 6
_MOST_PARTIAL_PRODUCTS = 2560
"""Bits; this bounds the multiplier's area, whatever the cipher's speed."""


def _reduced(value: Value, bits: int) -> Value:
    """For a value that is only a little too long."""
    taps = (tap for tap in range(_MODULI[bits].bit_length()) if _MODULI[bits] >> tap & 1)
    return reduce(xor, (value[bits:].shift_left(tap) for tap in taps), value[:bits])[:bits]


def times_x(number: Value, power: int = 1) -> Value:
    return _reduced(number.shift_left(power), len(number))


def over_x(number: Value) -> Value:
    return Cat((number ^ Mux(number[0], _MODULI[len(number)], 0))[1 : len(number)], number[0])


def digit_bits(bits: int, most_steps: int) -> int:
    """The narrowest digit that multiplies in so many steps, within the bound on area."""
    return min(steps(bits, max(most_steps, 1)), _MOST_PARTIAL_PRODUCTS // bits)


def steps(bits: int, digit: int) -> int:
    return -(-bits // digit)


class Multiplier:
    """``sum = (sum ^ term) * factor`` if ``chained``, and otherwise ``sum ^= term * factor``.

    A product takes a cycle for each digit of the factor and two more; the next term may wait meanwhile.
    """

    def __init__(self, pace: Pace, bits: int, digit: int, *, chained: bool) -> None:
        self._pace, self._digit, self._chained = pace, digit, chained
        self._steps = steps(bits, digit)
        self.sum = pace.wide("sum", bits)
        self._loaded, self._running, self._adding = (Signal(name=n) for n in ("loaded", "running", "adding"))
        self.wants_term = ~self._loaded
        self.wants_factor = ~self._loaded & ~self._running
        self.idle = self.wants_factor & ~self._adding

    def drive(
        self, term: tuple[Value, Value], factor: tuple[Value, Value], *, go: Value, restart: Value
    ) -> None:
        """``term`` and ``factor`` are each a strobe and a value. ``restart`` zeroes the sum, a cycle late."""
        pace, m, digit, bits = self._pace, self._pace.m, self._digit, len(self.sum)
        waiting, shifted = pace.wide("term", bits), pace.wide("shifted_term", bits)
        digits = pace.wide("factor", self._steps * digit)
        step = Signal(self._steps, name="step")
        start, zeroes = Signal(name="start"), Signal(init=1, name="zeroes_sum")
        starts_next = self._loaded & ~start & ~self._running
        m.d.sync += [
            start.eq(starts_next),
            self._loaded.eq(go | self._loaded & ~start),
            step.eq(Cat(start, step)),
            self._running.eq(start | self._running & ~step[-1]),
            self._adding.eq(self._running),
            zeroes.eq(pace.clear | restart | starts_next & self._chained),
        ]

        pace.hold(waiting, term[1], term[0])
        # The factor goes round once, so a chained product finds it as it was.
        pace.hold(
            digits, Mux(self._running, digits.rotate_right(digit), factor[1]), self._running | factor[0]
        )
        first = waiting ^ self.sum if self._chained else waiting
        pace.hold(shifted, Mux(start, first, times_x(shifted, digit)), start | self._running)
        products = []
        for low in range(0, digit, _TERMS_IN_A_STAGE):
            count = min(_TERMS_IN_A_STAGE, digit - low)
            product = pace.wide(f"product{low}", bits + count - 1)
            terms = (Mux(digits[low + n], shifted, 0).shift_left(n) for n in range(count))
            pace.hold(product, reduce(xor, terms), Const(1))
            products.append(product.shift_left(low))
        pace.hold(self.sum, self.sum ^ _reduced(reduce(xor, products), bits), self._adding, zeroes)
