"""A first gate network for a table: a Davio tree whose leaves are fitted, cheapest first, from one pool.

A leaf matters on one cube of the inputs only, so every wire made so far can serve it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from ..check import slices
from ..functions import Table
from ..network import Network, Op
from .draft import ALL, Draft, Slot
from .native import NO_DEPTH_LIMIT, Leaf, Pool

_LEAF_POINTS = 32
_LONGEST_CHAIN = 5
_EFFORT = 400_000


@dataclass(eq=False)
class _Term:
    """An open leaf. It is XORed into its output on ``reach``, and must put that right on ``care``."""

    output: int
    care: int
    reach: int
    free: list[int]
    depth: int
    slot: Slot


def _add_chain(draft: Draft, steps: Sequence[tuple[Op, int]], wire: int) -> int:
    for op, other in reversed(steps):
        wire = draft.add(op, (wire,) if op == Op.NOT else (other, wire))
    return wire


class _Plan:
    def __init__(self, table: Table, depth: int, random: Random) -> None:
        self.draft, self.random = Draft(table.inputs), random
        self.errors = slices(table.entries * (256 >> table.inputs), table.outputs)
        self.outputs = [Slot() for _ in self.errors]
        order, care = random.sample(range(table.inputs), table.inputs), (1 << len(table.entries)) - 1
        self.terms = [_Term(bit, care, ALL, order, depth, slot) for bit, slot in enumerate(self.outputs)]
        while large := [term for term in self.terms if term.care.bit_count() > _LEAF_POINTS]:
            self.split(large[0], large[0].free[0])

    def split(self, term: _Term, variable: int) -> None:
        """term = low ^ (variable & high)"""
        value, free = self.draft.values[variable], [other for other in term.free if other != variable]
        low = _Term(term.output, term.care & ~value, term.reach, free, term.depth - 1, Slot())
        high = _Term(term.output, term.care & value, term.reach & value, free, term.depth - 2, Slot())
        masked = self.draft.later(Op.AND, (Slot(variable), high.slot))
        self.draft.later(Op.XOR, (low.slot, masked), into=term.slot)
        self.terms.remove(term)
        self.terms += [low, high]

    def ready_terms(self) -> list[_Term]:
        """Those whose target no other open term can change, in random order."""
        ready = [
            term
            for term in self.terms
            if not any(t.output == term.output and t.reach & term.care and t is not term for t in self.terms)
        ]
        return self.random.sample(ready, len(ready))

    def fit(self, term: _Term, gates: int) -> bool:
        leaf = Leaf(self.errors[term.output], term.care, term.depth)
        if not (chain := self.draft.pool.fit_gates(leaf, gates, _EFFORT)):
            return False
        wire = _add_chain(self.draft, *chain)
        self.errors[term.output] ^= self.draft.values[wire] & term.reach
        self.terms.remove(term)
        self.draft.fill(term.slot, wire)
        return True

    def advance(self) -> None:
        ready = self.ready_terms()
        if any(self.fit(term, gates) for gates in range(_LONGEST_CHAIN + 1) for term in ready):
            return
        term = max(ready, key=lambda term: term.depth)
        if term.depth > len(term.free) > 0:
            self.split(term, self.random.choice(term.free))
        else:
            term.depth += 1  # Over the limit, for the annealer to mend.


def plan(table: Table, depth: int, random: Random) -> Network:
    state = _Plan(table, depth, random)
    while state.terms:
        state.advance()
    return state.draft.finish(state.outputs)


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
            if chain := pool.fit_gates(leaf, gates, _EFFORT):
                return _add_chain(draft, *chain)
        variable, *others = random.sample(args, len(args))
        low = sum(row for row in draft.rows(others) if row & target & ~draft.values[variable])
        high = sum(row for row in draft.rows(others) if row & (target ^ low))
        masked = draft.add(Op.AND, (variable, build(high, others)))
        return draft.add(Op.XOR, (build(low, others), masked))

    wires = list(range(network.inputs))
    for node in network.nodes:
        args = [wires[arg] for arg in node.args]
        wires.append(build(node.apply([draft.values[arg] for arg in args], ALL), args))
    return draft.finish([Slot(wires[wire]) for wire in network.outputs])
