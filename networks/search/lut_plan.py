"""A first LUT network for a table: a few inputs select among cofactors, each one LUT over a shared pool.

When no cofactor fits, a helper LUT joins the pool: the one after which the most of them do.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from random import Random

from ..check import slices
from ..functions import Table
from ..network import Network, Op
from .draft import Draft, Slot, table_of
from .native import Leaf, Shapes

_MUX = table_of(lambda select, low, high: high if select else low, 3)
_GATED_MUX = table_of(lambda select, low, high, on: on and (high if select else low), 4)
# Outside its quadrant, a link of the chain passes on what it was given: the select, or the result.
_CHAIN_LINK = table_of(lambda carried, low, high, on: (high if carried else low) if on else carried, 4)
_DEEP_SHAPES = 11


@dataclass(eq=False)
class _Cofactor:
    leaf: Leaf
    slot: Slot
    siblings: list[Slot]
    """The cofactors that must be done before any of them adds a wire to the pool."""
    tried_wide: int = 0


class _Plan:
    def __init__(self, table: Table, basis: str, depth: int, random: Random) -> None:
        self.draft, self.random = Draft(table.inputs), random
        self.open: list[_Cofactor] = []
        order = random.sample(range(table.inputs), table.inputs)
        # With no level to spare for a third select, the cofactors are twice the size, and the helpers too.
        self.wide = basis == "ecp5" and table.inputs == 8 and depth <= 2
        self.free, self.selects = order[: 5 + self.wide], order[5 + self.wide :]
        self.captive = basis == "ecp5" and bool(self.selects)
        self.cubes = self.draft.rows(self.selects, (1 << len(table.entries)) - 1)
        targets = slices(table.entries, table.outputs)
        if basis == "ecp5" or len(self.selects) < 2:
            self.outputs = [self.mux_tree(target, depth) for target in targets]
        else:
            others = self.selects[1:]
            quadrants = [Slot(self.draft.add(Op.LUT, others, 1 << row)) for row in range(1 << len(others))]
            join = self.chain if depth >= len(quadrants) + 2 else self.sum_of_muxes
            self.outputs = [join(target, depth, quadrants) for target in targets]

    def cofactors(self, target: int, cubes: list[int], depth: int) -> list[Slot]:
        slots = [Slot() for _ in cubes]
        for cube, slot in zip(cubes, slots, strict=True):
            self.open.append(
                _Cofactor(Leaf(target, cube, max(2, depth)), slot, slots if self.captive else [slot])
            )
        return slots

    def mux_tree(self, target: int, depth: int) -> Slot:
        free_levels = min(2, len(self.selects)) if self.captive else 0
        depth -= len(self.selects) - free_levels
        groups = (self.cubes[at : at + 4] for at in range(0, len(self.cubes), 4))
        slots = [slot for cubes in groups for slot in self.cofactors(target, cubes, depth)]
        for level, select in enumerate(self.selects, 1):
            op, table = (Op.MUX, 0) if level <= free_levels else (Op.LUT, _MUX)
            slots = [
                self.draft.later(op, (Slot(select), low, high), table, captive=level < free_levels)
                for low, high in zip(slots[::2], slots[1::2], strict=True)
            ]
        return slots[0]

    def chain(self, target: int, depth: int, quadrants: list[Slot]) -> Slot:
        carried = Slot(self.selects[0])
        for i, quadrant in enumerate(quadrants):
            pair = self.cofactors(target, self.cubes[2 * i : 2 * i + 2], depth - len(quadrants) + i)
            carried = self.draft.later(Op.LUT, (carried, *pair, quadrant), _CHAIN_LINK)
        return carried

    def sum_of_muxes(self, target: int, depth: int, quadrants: list[Slot]) -> Slot:
        parts = []
        for i, quadrant in enumerate(quadrants):
            pair = self.cofactors(target, self.cubes[2 * i : 2 * i + 2], depth - 2)
            parts.append(self.draft.later(Op.LUT, (Slot(self.selects[0]), *pair, quadrant), _GATED_MUX))
        return self.draft.later(Op.LUT, parts, table_of(lambda *bits: any(bits), len(parts)))

    def add_lut(self, wires: list[int], target: int, care: int, *, captive: bool) -> int:
        table = self.draft.table(wires, target, care, self.random.getrandbits(16))
        return self.draft.add(Op.LUT, wires, table, captive=captive)

    def fit(self, cofactor: _Cofactor) -> bool:
        leaf = cofactor.leaf
        if not (wires := self.draft.pool.fit_lut(leaf)):
            leaf.tried = len(self.draft.pool.wires)
            return False
        self.open.remove(cofactor)
        self.draft.fill(cofactor.slot, self.add_lut(wires, leaf.target, leaf.care, captive=self.captive))
        return True

    def elect_helper(self) -> bool:
        draft = self.draft
        highest = min(cofactor.leaf.depth for cofactor in self.open) - 2
        usable = [
            wire for wire in draft.pool.wires if draft.levels[wire] <= highest and wire not in self.selects
        ]
        shapes = list(combinations(self.free, 4))
        if len(usable) > len(self.free):
            shapes += [tuple(self.random.sample(usable, 4)) for _ in range(_DEEP_SHAPES)]
        for cofactor in self.open:
            cofactor.leaf.weight = 4 + sum(slot.wire is not None for slot in cofactor.siblings)
        values = Shapes([[draft.values[wire] for wire in shape] for shape in shapes])
        leaves = [cofactor.leaf for cofactor in self.open]
        if elected := draft.pool.elect_helper(leaves, values, self.random.getrandbits(64)):
            draft.add(Op.LUT, shapes[elected[0]], elected[1])
        return bool(elected)

    @cached_property
    def wide_shapes(self) -> tuple[list[tuple[int, tuple[int, ...], tuple[int, ...]]], Shapes]:
        """Each select with each two sets of four other inputs, and the same as truth tables."""
        shapes = [
            (select, low, high)
            for select in self.free
            for low, high in product(
                combinations([other for other in self.free if other != select], 4), repeat=2
            )
        ]
        self.random.shuffle(shapes)
        value = self.draft.values
        return shapes, Shapes(
            [
                [
                    *(
                        value[a] & ~value[select] | value[b] & value[select]
                        for a, b in zip(low, high, strict=True)
                    ),
                    value[select],
                ]
                for select, low, high in shapes
            ]
        )

    def find_wide_helper(self) -> bool:
        shapes, values = self.wide_shapes
        for cofactor in self.open:
            leaf = replace(cofactor.leaf, tried=cofactor.tried_wide)
            if found := self.draft.pool.find_helper(leaf, values, self.random.getrandbits(64)):
                (select, low, high), table = shapes[found[0]], found[1]
                halves = [
                    self.draft.add(Op.LUT, wires, half, captive=True)
                    for wires, half in ((low, table & 0xFFFF), (high, table >> 16))
                ]
                self.draft.add(Op.MUX, (select, *halves))
                return True
            cofactor.tried_wide = len(self.draft.pool.wires)
        return False

    def add_half_of_cofactor(self) -> None:
        """The helper of last resort: with it, a helper for the other half always exists."""
        leaf = self.random.choice(self.open).leaf
        halving, *others = self.random.sample(self.free, len(self.free))
        half = leaf.care & self.draft.values[halving]
        parts = self.draft.rows(others[4:], half)
        luts = [self.add_lut(others[:4], leaf.target, part, captive=self.wide) for part in parts]
        if self.wide:
            self.draft.add(Op.MUX, (others[4], *luts))

    def advance(self) -> None:
        if sum(map(self.fit, self.open.copy())):
            return
        if not (self.find_wide_helper() if self.wide else self.elect_helper()):
            self.add_half_of_cofactor()


def plan(table: Table, basis: str, depth: int, random: Random) -> Network:
    state = _Plan(table, basis, depth, random)
    while state.open:
        state.advance()
    return state.draft.finish(state.outputs)
