"""A first LUT network for a table: a few inputs select among cofactors, each one LUT over a shared pool.

When no cofactor fits, a helper LUT joins the pool: the one after which the most of them do.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, zip_longest
from random import Random

from ..check import WIDE_MUX_LEVELS, slices
from ..functions import Table
from ..network import Network, Op
from . import beam
from .draft import Draft, Slot, table_of
from .native import Leaf

_MUX = table_of(lambda select, low, high: high if select else low, 3)
_GATED_MUX = table_of(lambda select, low, high, on: on and (high if select else low), 4)
# Outside its quadrant, a link of the chain passes on what it was given: the select, or the result.
_CHAIN_LINK = table_of(lambda carried, low, high, on: (high if carried else low) if on else carried, 4)
_DEEP_SHAPES = 11
_MOST_SUCCESSORS = 12


@dataclass(frozen=True)
class _Cofactor:
    leaf: Leaf
    slot: Slot
    siblings: list[Slot]
    """The cofactors that must be done before any of them adds a wire to the pool."""


class _Plan:
    def __init__(self, table: Table, basis: str, depth: int, random: Random) -> None:
        self.draft, self.random = Draft(table.inputs), random
        self.open: list[_Cofactor] = []
        order = random.sample(range(table.inputs), table.inputs)
        # With no level to spare for helpers, a cofactor is a LUT of four inputs.
        free = 4 if basis == "ecp5" and depth <= 2 and table.inputs > 5 + WIDE_MUX_LEVELS else 5
        self.free, self.selects = order[:free], order[free:]
        self.captive = basis == "ecp5" and bool(self.selects)
        self.cubes = self.draft.rows(self.selects, (1 << len(table.entries)) - 1)
        targets = slices(table.entries, table.outputs)
        if basis == "ecp5" or len(self.selects) < 2:
            self.outputs = [self.mux_tree(target, depth) for target in targets]
        elif depth >= len(self.cubes) // 2 + 2:
            others = self.selects[1:]
            quadrants = [self.draft.add(Op.LUT, others, 1 << row) for row in range(1 << len(others))]
            self.outputs = [self.chain(target, depth, quadrants) for target in targets]
        else:
            products = [(), *((select,) for select in self.selects[1:])]
            if len(self.selects) > 2:
                products.append((self.draft.add(Op.LUT, self.selects[1:], 0b1000, captive=True),))
            self.outputs = [self.sum_of_muxes(target, depth, products) for target in targets]
        self.leaves = len(self.open)

    @property
    def cost(self) -> int:
        return len(self.open)

    @property
    def done(self) -> float:
        return 1 - len(self.open) / self.leaves

    def cofactors(self, target: int, cubes: list[int], depth: int) -> list[Slot]:
        slots = [self.draft.slot() for _ in cubes]
        for cube, slot in zip(cubes, slots, strict=True):
            self.open.append(
                _Cofactor(
                    Leaf(target, cube, max(len(self.free) - 3, 1, depth)),
                    slot,
                    slots if self.captive else [slot],
                )
            )
        return slots

    def mux_tree(self, target: int, depth: int) -> Slot:
        # A run of wide multiplexers can only start again after a LUT.
        run = WIDE_MUX_LEVELS if self.captive else 0
        ops = [Op.MUX if level % (run + 1) < run else Op.LUT for level in range(len(self.selects))]
        groups = (self.cubes[at : at + (1 << run)] for at in range(0, len(self.cubes), 1 << run))
        slots = [
            slot for cubes in groups for slot in self.cofactors(target, cubes, depth - ops.count(Op.LUT))
        ]
        for select, op, above in zip_longest(self.selects, ops, ops[1:]):
            slots = [
                self.draft.later(op, (select, low, high), _MUX * (op == Op.LUT), captive=above == Op.MUX)
                for low, high in zip(slots[::2], slots[1::2], strict=True)
            ]
        return slots[0]

    def chain(self, target: int, depth: int, quadrants: list[Slot]) -> Slot:
        carried = self.selects[0]
        for i, quadrant in enumerate(quadrants):
            pair = self.cofactors(target, self.cubes[2 * i : 2 * i + 2], depth - len(quadrants) + i)
            carried = self.draft.later(Op.LUT, (carried, *pair, quadrant), _CHAIN_LINK)
        return carried

    def sum_of_muxes(self, target: int, depth: int, products: list[tuple[int, ...]]) -> Slot:
        """Davio's expansion on all selects but the first. It needs a pool that no select has a part in."""
        for select in self.selects[1:]:
            target ^= (target & ~self.draft.values[select]) << (1 << select)
        parts = []
        for i, product in enumerate(products):
            args = (
                self.selects[0],
                *self.cofactors(target, self.cubes[2 * i : 2 * i + 2], depth - 2),
                *product,
            )
            parts.append(self.draft.later(Op.LUT, args, _GATED_MUX if product else _MUX, captive=True))
        return self.draft.later(
            Op.LUT, parts, table_of(lambda *bits: sum(bits) % 2, len(parts)), captive=True
        )

    def add_lut(self, wires: list[int], target: int, care: int, *, captive: bool) -> int:
        table = self.draft.table(wires, target, care, self.random.getrandbits(16))
        return self.draft.add(Op.LUT, wires, table, captive=captive)

    def fit(self, cofactor: _Cofactor) -> None:
        leaf, pool = cofactor.leaf, self.draft.pool
        if wires := pool.fit_lut(leaf):
            self.draft.fill(cofactor.slot, self.add_lut(wires, leaf.target, leaf.care, captive=self.captive))
        else:
            self.open.append(replace(cofactor, leaf=replace(leaf, tried=len(pool.wires))))

    def fit_all(self) -> None:
        while any(cofactor.leaf.tried < len(self.draft.pool.wires) for cofactor in self.open):
            cofactors, self.open = self.open, []
            for cofactor in cofactors:
                self.fit(cofactor)

    def elect_helper(self) -> bool:
        draft = self.draft
        highest = min(cofactor.leaf.depth for cofactor in self.open) - 2
        usable = [
            wire for wire in draft.pool.wires if draft.levels[wire] <= highest and wire not in self.selects
        ]
        shapes = list(combinations(self.free, 4))
        if len(usable) > len(self.free):
            shapes += [tuple(self.random.sample(usable, 4)) for _ in range(_DEEP_SHAPES)]
        values = [[draft.values[wire] for wire in shape] for shape in shapes]
        leaves = [
            replace(each.leaf, weight=4 + sum(slot in draft.filled for slot in each.siblings))
            for each in self.open
        ]
        if elected := draft.pool.elect_helper(leaves, values, self.random.getrandbits(64)):
            draft.add(Op.LUT, shapes[elected[0]], elected[1])
        return bool(elected)

    def add_half_of_cofactor(self) -> None:
        """The helper of last resort: with it, a helper for the other half always exists."""
        leaf = self.random.choice(self.open).leaf
        halving, *others = self.random.sample(self.free, len(self.free))
        self.add_lut(others, leaf.target, leaf.care & self.draft.values[halving], captive=False)

    def successors(self, random: Random) -> Iterator[tuple[float, "_Plan"]]:
        for tries in range(1, _MOST_SUCCESSORS + 1):
            child = copy.copy(self)
            child.draft = self.draft.copy()
            if not child.elect_helper():
                child.add_half_of_cofactor()
            child.fit_all()
            yield self.cost + tries / 4, child


def plan(table: Table, basis: str, depth: int, random: Random, pace: beam.Pace) -> Network:
    start = _Plan(table, basis, depth, random)
    start.fit_all()
    best = beam.complete(start, random, pace)
    return best.draft.finish(best.outputs)
