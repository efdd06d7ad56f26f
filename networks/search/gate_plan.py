"""A first gate network for a table: a Davio tree whose leaves are fitted, cheapest first, from one pool.

A leaf matters on one cube of the inputs only, so every wire made so far can serve it.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random

from ..check import slices
from ..functions import Table
from ..network import Network, Node, Op
from . import beam
from .draft import ALL, Draft, Slot
from .native import NO_DEPTH_LIMIT, Chain, Leaf, Pool

_BINARY = (Op.AND, Op.OR, Op.XOR)
_LEAF_POINTS = 32
_LONGEST_CHAIN = 5
_EFFORT = 400_000
NESTED_DEPTH = 14
"""Below this depth, the tree is flattened into a balanced sum of products."""
_FLAT_LEAF_INPUTS = 4
_CHAIN_DEPTH = 6
"""A leaf with fewer levels needs a stock of shallow wires to start from."""


@dataclass(frozen=True)
class _Term:
    """An open leaf. It is XORed into its output on ``reach``, and must put that right on ``care``."""

    slot: Slot
    output: int
    care: int
    reach: int
    free: tuple[int, ...]
    depth: int


def _add_chain(draft: Draft, chain: Chain) -> int:
    steps, wire = chain
    for op, other in reversed(steps):
        wire = draft.add(op, (wire,) if op == Op.NOT else (other, wire))
    return wire


class _Plan:
    def __init__(self, table: Table, depth: int, random: Random) -> None:
        self.draft = Draft(table.inputs)
        self.errors = slices(table.entries, table.outputs)
        self.outputs = [self.draft.slot() for _ in self.errors]
        order, care = tuple(random.sample(range(table.inputs), table.inputs)), (1 << len(table.entries)) - 1
        self.terms = [_Term(slot, bit, care, ALL, order, depth) for bit, slot in enumerate(self.outputs)]
        if depth < NESTED_DEPTH:
            free, selects = order[:_FLAT_LEAF_INPUTS], order[_FLAT_LEAF_INPUTS:]
            self.flatten(selects, free)
            self.stock(free, min(2, _CHAIN_DEPTH - self.terms[-1].depth))
        while self.terms[0].care.bit_count() > _LEAF_POINTS:
            first = self.terms.pop(0)
            self.terms += self.split(first, first.free[0])
        self.leaves = len(self.terms)

    @property
    def cost(self) -> int:
        return self.draft.size

    @property
    def done(self) -> float:
        return 1 - len(self.terms) / self.leaves

    def split(self, term: _Term, variable: int) -> tuple[_Term, _Term]:
        """term = low ^ (variable & high)"""
        draft, free = self.draft, tuple(other for other in term.free if other != variable)
        value = draft.values[variable]
        low = _Term(draft.slot(), term.output, term.care & ~value, term.reach, free, term.depth - 1)
        high = _Term(draft.slot(), term.output, term.care & value, term.reach & value, free, term.depth - 2)
        draft.later(Op.XOR, (low.slot, draft.later(Op.AND, (variable, high.slot))), into=term.slot)
        return low, high

    def flatten(self, selects: tuple[int, ...], free: tuple[int, ...]) -> None:
        """Each term becomes the sum, over every product of the selects, of that product and a leaf."""
        if not selects:
            return
        draft, wholes, self.terms = self.draft, self.terms, []
        products = {1 << bit: select for bit, select in enumerate(selects)}
        for row in range(1, 1 << len(selects)):
            if row not in products:
                lower = row & 0b11 if row & 0b11 and row >> 2 else row & -row
                products[row] = draft.add(Op.AND, (products[lower], products[row ^ lower]))
        for whole in wholes:
            parts, depth = [], whole.depth - len(selects)
            for row, cube in enumerate(draft.rows(selects, whole.care)):
                slot, reach = draft.slot(), draft.values[products[row]] if row else ALL
                self.terms.append(_Term(slot, whole.output, cube, reach, free, depth - (row > 0)))
                parts.append(draft.later(Op.AND, (products[row], slot)) if row else slot)
            while len(parts) > 2:
                parts = [*parts[2:], draft.later(Op.XOR, parts[:2])]
            draft.later(Op.XOR, parts, into=whole.slot)

    def stock(self, wires: Sequence[int], levels: int) -> None:
        """Add every function of the wires that has at most so many levels. Those not used are pruned."""
        draft = self.draft
        known = {draft.values[wire]: wire for wire in wires}
        for _ in range(levels):
            nodes = [Node(Op.NOT, (wire,)) for wire in known.values()]
            nodes += [Node(op, pair) for pair in combinations(known.values(), 2) for op in _BINARY]
            for node in nodes:
                value = node.apply([draft.values[arg] for arg in node.args], ALL)
                if value not in known:
                    known[value] = draft.add(node.op, node.args)

    def ready_terms(self, random: Random) -> list[_Term]:
        """Those whose target no earlier open term can change, in random order."""
        ready, unsettled = [], [0] * len(self.outputs)
        for term in self.terms:
            if not term.care & unsettled[term.output]:
                ready.append(term)
            unsettled[term.output] |= term.reach
        return random.sample(ready, len(ready))

    def fit(self, term: _Term, gates: int, random: Random) -> Chain | None:
        leaf = Leaf(self.errors[term.output], term.care, term.depth)
        return self.draft.pool.fit_gates(leaf, gates, _EFFORT, random.getrandbits(64))

    def close(self, term: _Term, chain: Chain) -> None:
        wire = _add_chain(self.draft, chain)
        self.errors[term.output] ^= self.draft.values[wire] & term.reach
        self.draft.fill(term.slot, wire)

    def close_in_halves(self, term: _Term, random: Random) -> None:
        if term.depth > len(term.free) > 0:
            parts = self.split(term, random.choice(term.free))
        else:
            parts = (replace(term, depth=term.depth + 1),)  # Over the limit, for the annealer to mend.
        for part in parts:
            chains = (self.fit(part, gates, random) for gates in range(_LONGEST_CHAIN + 1))
            if chain := next(filter(None, chains), None):
                self.close(part, chain)
            else:
                self.close_in_halves(part, random)

    def without(self, term: _Term) -> "_Plan":
        twin = copy.copy(self)
        twin.draft, twin.errors = self.draft.copy(), self.errors.copy()
        twin.terms = [other for other in self.terms if other is not term]
        return twin

    def successors(self, random: Random) -> Iterator[tuple[float, "_Plan | None"]]:
        ready = self.ready_terms(random)
        for gates in range(_LONGEST_CHAIN + 1):
            yield self.cost + gates, None
            for term in ready.copy():
                child = None
                if chain := self.fit(term, gates, random):
                    ready.remove(term)
                    child = self.without(term)
                    child.close(term, chain)
                if child or gates > 2:
                    yield self.cost + gates, child
        for term in ready:
            child = self.without(term)
            child.close_in_halves(term, random)
            yield self.cost + _LONGEST_CHAIN + 1, child


def plan(table: Table, depth: int, random: Random, pace: beam.Pace) -> Network:
    best = beam.complete(_Plan(table, depth, random), random, pace)
    return best.draft.finish(best.outputs)


def from_luts(network: Network, random: Random) -> Network:
    """The same in gates. Each LUT is fitted from the wires that its arguments determine."""
    draft = Draft(network.inputs)

    def build(target: int, args: Sequence[int]) -> int:
        rows = [row for row in draft.rows(args) if row]
        pool = Pool()
        for wire, value in enumerate(draft.values):
            if all(value & row in (0, row) for row in rows):
                pool.add(wire, value, 0)
        # One point of each row stands for all of it.
        leaf = Leaf(target, sum(row & -row for row in rows), NO_DEPTH_LIMIT)
        for gates in range(_LONGEST_CHAIN + 1):
            if chain := pool.fit_gates(leaf, gates, _EFFORT, random.getrandbits(64)):
                return _add_chain(draft, chain)
        variable, *others = random.sample(args, len(args))
        low = sum(row for row in draft.rows(others) if row & target & ~draft.values[variable])
        high = sum(row for row in draft.rows(others) if row & (target ^ low))
        masked = draft.add(Op.AND, (variable, build(high, others)))
        return draft.add(Op.XOR, (build(low, others), masked))

    wires = list(range(network.inputs))
    for node in network.nodes:
        args = [wires[arg] for arg in node.args]
        wires.append(build(node.apply([draft.values[arg] for arg in args], ALL), args))
    return draft.finish([wires[wire] for wire in network.outputs])
