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
from .draft import Draft, Slot
from .xor_plan import xor_node

Nibbles = Sequence[int]
"""An element of GF(16) for each of the 256 inputs."""
Maker = Callable[[int], int]
"""Gives a wire with the truth table asked for."""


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


def _parity(mask: int, values: Sequence[int]) -> int:
    """The truth table of a linear form."""
    return sum(((value & mask).bit_count() & 1) << point for point, value in enumerate(values))


def _linear_map(rows: Sequence[int]) -> list[int]:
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
            while len(terms := self.terms(truth, known)[:4]) > 1:
                node = xor_node(terms, "lut4")
                known.append(self.draft.add(node.op, node.args, node.table))
            return terms[0]

        return make

    def multiply(self, a: Nibbles, make_a: Maker, b: Nibbles, make_b: Maker) -> tuple[list[int], list[int]]:
        """Four wires that determine ``a``, and for four independent forms of the product, two terms each."""
        random, scale = self.random, self.random.randrange(1, 16)
        operands, parts = [], {}
        for line in random.sample(_LINES, 3):
            x = [_TRACE_TO_GF4[_times(line, value)] for value in a]
            y = [_TRACE_TO_GF4[_times(_times(line, scale), value)] for value in b]
            wires = [
                make(form) for make, z in ((make_a, x), (make_b, y)) for form in random.sample(_forms(z), 2)
            ]
            operands += wires[:2]
            parts[line] = dict.fromkeys(_forms(_product(x, y)), self.lut_over(wires))
        (shared, *others), wanted = parts.values(), _forms(_product(a, b))
        terms = [
            wire
            for first in random.sample(list(shared), 2)
            for part in others
            for second in part
            if first ^ second in wanted
            for wire in (shared[first](first), part[second](second))
        ]
        return operands[:4], terms

    def add_up(
        self, terms: list[int], extra: Nibbles, total: Nibbles, is_zero: int, over: list[int]
    ) -> list[int]:
        """The wires of ``total``: a product, but ``extra`` (a table of ``over``) where a factor ``is_zero``."""
        values, wires = self.draft.values, []
        for pair in zip(terms[::2], terms[1::2], strict=True):
            form = values[pair[0]] ^ values[pair[1]]
            mask = next(mask for mask in range(16) if _parity(mask, total) & ~values[is_zero] == form)
            patch = self.lut_over(over)(_parity(mask, extra))
            wires.append(self.lut_over([*pair, is_zero, patch])(_parity(mask, total)))
        return wires

    def halves(self, words: Sequence[int]) -> tuple[Nibbles, Nibbles]:
        return [word >> 4 for word in words], [word & 15 for word in words]

    def basis_of(self, values: Nibbles, make: Maker) -> list[int]:
        """Four wires that determine a linear function of the inputs, from its lightest forms."""
        forms, wires = self.random.sample(_forms(values), 15), []
        for form in sorted(forms, key=lambda form: sum(form >> (1 << bit) & 1 for bit in range(8))):
            if not self.terms(form, wires):
                wires.append(make(form))
        return wires

    def forward(self) -> list[int]:
        linear = self.xor_over(range(8))
        left, right = self.halves(_linear_map(constants.PI_ALPHA))
        right_wires = self.basis_of(right, linear)
        is_zero = self.lut_over(right_wires)(self.draft.rows(right_wires)[0])
        reciprocal = _look_up(_INVERSE, right)
        left_wires, terms = self.multiply(left, linear, reciprocal, self.lut_over(right_wires))
        # What nu1 must be given, in place of the quotient, to yield nu0.
        patch = _look_up(_inverted(constants.PI_NU1), _look_up(constants.PI_NU0, left))
        quotient = [q if r else p for q, r, p in zip(_product(left, reciprocal), right, patch, strict=True)]
        from_quotient = self.lut_over(self.add_up(terms, patch, quotient, is_zero, left_wires))
        new_left = _look_up(constants.PI_NU1, quotient)
        factor = _look_up(constants.PI_PHI, new_left)
        _, terms = self.multiply(right, linear, factor, from_quotient)
        sums = [self.draft.add(Op.LUT, pair, 0b0110) for pair in zip(terms[::2], terms[1::2], strict=True)]
        new_right = _look_up(constants.PI_SIGMA, _product(right, factor))
        rows = constants.PI_OMEGA[::-1]
        # Four of omega's rows are of the right half alone, and they span it.
        parts = [self.lut_over(sums)(_parity(row, new_right)) for row in rows if row < 16]
        parts += [from_quotient(_parity(row >> 4, new_left)) for row in rows if row >= 16]
        return parts

    def backward(self) -> list[int]:
        linear = self.xor_over(range(8))
        left, right = self.halves(_inverted(_linear_map(constants.PI_OMEGA)))
        left_wires, right_wires = self.basis_of(left, linear), self.basis_of(right, linear)
        from_left, from_right = self.lut_over(left_wires), self.lut_over(right_wires)
        scaled = _look_up(_inverted(constants.PI_SIGMA), right)
        divisor = _look_up(_INVERSE, _look_up(constants.PI_PHI, left))
        _, terms = self.multiply(scaled, from_right, divisor, from_left)
        old_right, quotient = _product(scaled, divisor), _look_up(_inverted(constants.PI_NU1), left)
        is_zero = from_right(sum((value == 0) << point for point, value in enumerate(scaled)))
        parts, terms = self.multiply(old_right, self.xor_over(sorted(set(terms))), quotient, from_left)
        patch = _look_up(_inverted(constants.PI_NU0), left)
        old_left = [
            q if r else p for q, r, p in zip(_product(quotient, old_right), old_right, patch, strict=True)
        ]
        return parts + self.add_up(terms, patch, old_left, is_zero, left_wires)


def applies(table: Table) -> bool:
    return table in (named("pi"), named("pi-inv"))


def plan(table: Table, random: Random) -> Network:
    """In LUTs; the table must be one that this ``applies`` to."""
    state = _Plan(random)
    make = state.xor_over(state.forward() if table == named("pi") else state.backward())
    return state.draft.finish([Slot(make(bit)) for bit in slices(table.entries, 8)])
