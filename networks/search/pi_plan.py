"""A first network for pi or its inverse, from the decomposition in constants.py.

Each of the two products in GF(16) is three products in GF(4), after Karatsuba. A bit of such a product is
one LUT4. The seed picks among the many ways to do that, and the annealer does the rest.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import combinations
from operator import xor
from random import Random

from .. import constants
from ..check import slices
from ..functions import Table, gf256_multiply, named
from ..network import Network, Op
from .draft import Draft
from .xor_plan import xor_node

Nibbles = Sequence[int]
"""An element of GF(16) for each of the 256 inputs."""
Maker = Callable[[int], int]
"""Gives a wire with the truth table asked for."""
Factor = dict[int, list[int]]
"""A value ready to be multiplied: for three multiples of it, two wires that determine its trace in GF(4)."""


# The depths, in gates and in LUTs, that annealing reaches. Below them, pi is treated as any other table.
_DEPTHS = {"pi": (26, 9), "pi-inv": (17, 7)}


@cache
def _times(a: int, b: int) -> int:
    return gf256_multiply(a, b, constants.PI_FIELD)


_INVERSE = [next((b for b in range(16) if _times(a, b) == 1), 0) for a in range(16)]
_GF4 = [a for a in range(1, 16) if _times(a, _times(a, a)) == 1]
_TRACE_TO_GF4 = [a ^ _times(_times(a, a), _times(a, a)) for a in range(16)]
_LINES = sorted({min(_times(a, unit) for unit in _GF4) for a in range(1, 16)})


def _look_up(table: Sequence[int], values: Nibbles) -> Nibbles:
    return [table[value] for value in values]


def _inverted(table: Sequence[int]) -> list[int]:
    return [table.index(value) for value in range(len(table))]


def _product(a: Nibbles, b: Nibbles) -> Nibbles:
    return [_times(x, y) for x, y in zip(a, b, strict=True)]


def _sum(a: Nibbles, b: Nibbles) -> Nibbles:
    return [x ^ y for x, y in zip(a, b, strict=True)]


def _trace(multiple: int, values: Nibbles) -> Nibbles:
    return _look_up([_TRACE_TO_GF4[_times(multiple, value)] for value in range(16)], values)


def _halves(words: Sequence[int]) -> tuple[Nibbles, Nibbles]:
    return [word >> 4 for word in words], [word & 15 for word in words]


def _parity(mask: int, values: Sequence[int]) -> int:
    """The truth table of a linear form."""
    return sum(((value & mask).bit_count() & 1) << point for point, value in enumerate(values))


@cache
def _linear_map(rows: tuple[int, ...]) -> list[int]:
    return slices([_parity(row, range(256)) for row in reversed(rows)], 256)


def _forms(values: Nibbles) -> list[int]:
    """The truth tables of the distinct linear forms of a value: three in GF(4), fifteen in GF(16)."""
    forms = {0}
    for bit in slices(values, 4):
        forms |= {form ^ bit for form in forms}
    return sorted(forms - {0})


class _Plan:
    def __init__(self, random: Random) -> None:
        self.draft, self.random = Draft(8), random

    def lut_over(self, wires: Sequence[int]) -> Maker:
        def make(truth: int) -> int:
            if truth in self.draft.values:
                return self.draft.values.index(truth)
            return self.draft.add(Op.LUT, wires, self.draft.table(wires, truth))

        return make

    def terms(self, truth: int, wires: Sequence[int]) -> tuple[int, ...]:
        """The fewest of ``wires`` that add up to ``truth``; empty if none do."""
        groups = (group for count in range(1, 9) for group in combinations(wires, count))
        return next((g for g in groups if reduce(xor, (self.draft.values[wire] for wire in g)) == truth), ())

    def xor_over(self, wires: Sequence[int]) -> Maker:
        known = list(wires)

        def make(truth: int) -> int:
            while len(terms := self.terms(truth, known)) > 1:
                node = xor_node(terms[:4], "lut4")
                known.append(self.draft.add(node.op, node.args, node.table))
            return min(terms)

        return make

    def effort(self, form: int) -> int:
        """0 for a wire, 1 for a form that may be an XOR of up to four inputs, and 2 for any other."""
        if form in self.draft.values:
            return 0
        return 1 + (sum(form >> (1 << bit) & 1 for bit in range(8)) > 4)

    def readiest(self, forms: Sequence[int], count: int) -> list[int]:
        """Some of the forms at random, but the least effort first."""
        shuffled = self.random.sample(forms, len(forms))
        return sorted(shuffled, key=self.effort)[:count]

    def factor(self, values: Nibbles, make: Maker, multiples: Sequence[int] = ()) -> Factor:
        if not multiples:
            forms = {line: _forms(_trace(line, values)) for line in self.random.sample(_LINES, len(_LINES))}
            multiples = sorted(forms, key=lambda line: -len({*forms[line]} & {*self.draft.values}))[:3]
        return {m: [make(form) for form in self.readiest(_forms(_trace(m, values)), 2)] for m in multiples}

    def partner(self, other: Factor, values: Nibbles, make: Maker) -> Factor:
        """A factor that ``other`` can be multiplied by."""
        scale = self.random.randrange(1, 16)
        return self.factor(values, make, [_times(multiple, scale) for multiple in other])

    def multiply(self, a: Nibbles, a_factor: Factor, b: Nibbles, b_factor: Factor) -> list[int]:
        """For each of four independent forms of the product, two terms."""
        random = self.random
        parts = [
            dict.fromkeys(
                _forms(_product(_trace(m, a), _trace(n, b))), self.lut_over(a_factor[m] + b_factor[n])
            )
            for m, n in zip(a_factor, b_factor, strict=True)
        ]
        (shared, *others), wanted = random.sample(parts, 3), _forms(_product(a, b))
        return [
            wire
            for first in random.sample(list(shared), 2)
            for part in others
            for second in part
            if first ^ second in wanted
            for wire in (shared[first](first), part[second](second))
        ]

    def sums(self, terms: list[int]) -> list[int]:
        return [self.draft.add(Op.LUT, pair, 0b0110) for pair in zip(terms[::2], terms[1::2], strict=True)]

    def add_up(
        self, terms: list[int], extra: Nibbles, total: Nibbles, is_zero: int, over: list[int]
    ) -> list[int]:
        """The wires of ``total``: a product, but ``extra`` (a table of ``over``) where ``is_zero``."""
        values, wires = self.draft.values, []
        for pair in zip(terms[::2], terms[1::2], strict=True):
            form = values[pair[0]] ^ values[pair[1]]
            mask = next(mask for mask in range(16) if _parity(mask, total) & ~values[is_zero] == form)
            patch = self.lut_over(over)(_parity(mask, extra))
            wires.append(self.lut_over([*pair, is_zero, patch])(_parity(mask, total)))
        return wires

    def basis_of(self, values: Nibbles, make: Maker) -> list[int]:
        """Four wires that determine a value."""
        wires = []
        for form in self.readiest(_forms(values), 15):
            if not self.terms(form, wires):
                wires.append(make(form))
        return wires

    def forward(self) -> list[int]:
        linear = self.xor_over(range(8))
        left, right = _halves(_linear_map(constants.PI_ALPHA))
        # Adding a multiple of the divisor to the dividend only adds a constant to the quotient.
        shear = [self.random.randrange(16)] * 256
        left = _sum(left, _product(shear, right))
        right_wires = self.basis_of(right, linear)
        is_zero = self.lut_over(right_wires)(self.draft.rows(right_wires)[0])
        reciprocal, left_factor = _look_up(_INVERSE, right), self.factor(left, linear)
        left_wires = self.basis_of(left, linear)
        factor = self.partner(left_factor, reciprocal, self.lut_over(right_wires))
        terms = self.multiply(left, left_factor, reciprocal, factor)
        # What nu1 must be given, in place of the quotient, to yield nu0.
        patch = _sum(_look_up(_inverted(constants.PI_NU1), _look_up(constants.PI_NU0, left)), shear)
        quotient = [q if r else p for q, r, p in zip(_product(left, reciprocal), right, patch, strict=True)]
        from_quotient = self.lut_over(self.add_up(terms, patch, quotient, is_zero, left_wires))
        new_left = _look_up(constants.PI_NU1, _sum(quotient, shear))
        # The second product is made as its own reciprocal, which shares a factor with the first.
        phi = _look_up(constants.PI_PHI, new_left)
        divisor = _look_up(_INVERSE, phi)
        sums = self.sums(
            self.multiply(reciprocal, factor, divisor, self.partner(factor, divisor, from_quotient))
        )
        new_right = _look_up(constants.PI_SIGMA, _product(right, phi))
        rows = constants.PI_OMEGA[::-1]
        # Four of omega's rows are of the right half alone, and they span it.
        parts = [self.lut_over(sums)(_parity(row, new_right)) for row in rows if row < 16]
        parts += [from_quotient(_parity(row >> 4, new_left)) for row in rows if row >= 16]
        return parts

    def backward(self) -> list[int]:
        linear = self.xor_over(range(8))
        left, right = _halves(_inverted(_linear_map(constants.PI_OMEGA)))
        left_wires, right_wires = self.basis_of(left, linear), self.basis_of(right, linear)
        from_left, from_right = self.lut_over(left_wires), self.lut_over(right_wires)
        scaled = _look_up(_inverted(constants.PI_SIGMA), right)
        divisor = _look_up(_INVERSE, _look_up(constants.PI_PHI, left))
        # Both old halves are multiples of one value, so the two products can be made side by side.
        quotient = _sum(_look_up(_inverted(constants.PI_NU1), left), [self.random.randrange(16)] * 256)
        ratio, factor = _product(quotient, divisor), self.factor(scaled, from_right)
        old_right = self.sums(
            self.multiply(scaled, factor, divisor, self.partner(factor, divisor, from_left))
        )
        terms = self.multiply(scaled, factor, ratio, self.partner(factor, ratio, from_left))
        is_zero = from_right(sum((value == 0) << point for point, value in enumerate(scaled)))
        patch = _look_up(_inverted(constants.PI_NU0), left)
        old_left = [q if s else p for q, s, p in zip(_product(scaled, ratio), scaled, patch, strict=True)]
        return old_right + self.add_up(terms, patch, old_left, is_zero, left_wires)


def applies(table: Table, basis: str, depth: int) -> bool:
    return any(table == named(name) and depth >= least[basis != "gates"] for name, least in _DEPTHS.items())


def plan(table: Table, random: Random) -> Network:
    """In LUTs; the table must be one that this ``applies`` to."""
    state = _Plan(random)
    make = state.xor_over(state.forward() if table == named("pi") else state.backward())
    return state.draft.finish([make(bit) for bit in slices(table.entries, 8)])
