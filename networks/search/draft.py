"""A table's network under construction, with the truth table of every wire."""

import copy
from collections.abc import Callable, Sequence

from ..check import slices
from ..network import Network, Node, Op
from .native import Pool

ALL = (1 << 256) - 1
Slot = int
"""A wire, or a negative number that stands for one which is still to be made."""


def table_of(function: Callable[..., int], inputs: int) -> int:
    """The LUT table of a function of bits."""
    return sum(function(*(row >> i & 1 for i in range(inputs))) << row for row in range(1 << inputs))


class Draft:
    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.values = slices(range(256), inputs)
        self.levels = [0] * inputs
        self.pool = Pool()
        self.filled: dict[Slot, int] = {}
        self._nodes: list[Node] = []
        self._waiting: dict[Slot, tuple[Node, bool]] = {}
        self._last_slot = 0
        for wire, value in enumerate(self.values):
            self.pool.add(wire, value, 0)

    def copy(self) -> "Draft":
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(part) for name, part in vars(self).items()})
        return twin

    @property
    def size(self) -> int:
        """The nodes so far, with those that wait for an argument."""
        return len(self._nodes) + len(self._waiting)

    def add(self, op: Op, args: Sequence[int], table: int = 0, *, captive: bool = False) -> int:
        """A new wire. A ``captive`` one is for one user alone, and stays out of the pool."""
        node, wire = Node(op, tuple(args), table), len(self.values)
        self._nodes.append(node)
        self.values.append(node.apply([self.values[arg] for arg in args], ALL))
        self.levels.append(max(self.levels[arg] for arg in args) + (op != Op.MUX))
        if not captive:
            self.pool.add(wire, self.values[wire], self.levels[wire])
        return wire

    def slot(self) -> Slot:
        self._last_slot -= 1
        return self._last_slot

    def later(
        self, op: Op, args: Sequence[Slot], table: int = 0, *, captive: bool = False, into: Slot = 0
    ) -> Slot:
        """A node that is added, and so joins the pool, as soon as its arguments exist."""
        slot = into or self.slot()
        self._waiting[slot] = Node(op, tuple(args), table), captive
        return slot

    def fill(self, slot: Slot, wire: int) -> None:
        """Each slot has one user at most."""
        self.filled[slot] = wire
        for result, (node, captive) in self._waiting.items():
            if slot in node.args:
                args = [self.filled.get(arg, arg) for arg in node.args]
                if min(args) >= 0:
                    del self._waiting[result]
                    self.fill(result, self.add(node.op, args, node.table, captive=captive))
                return

    def rows(self, wires: Sequence[int], care: int = ALL) -> list[int]:
        """For each row of a LUT over ``wires``, the points of ``care`` that select it."""
        rows = [care]
        for wire in wires:
            rows = [row & value for value in (~self.values[wire], self.values[wire]) for row in rows]
        return rows

    def table(self, wires: Sequence[int], target: int, care: int = ALL, filling: int = 0) -> int:
        """The table over ``wires`` that is ``target`` on ``care``; free rows come from ``filling``."""
        rows = enumerate(self.rows(wires, care))
        return sum((bool(points & target) if points else filling >> row & 1) << row for row, points in rows)

    def finish(self, outputs: Sequence[Slot]) -> Network:
        wires = tuple(self.filled.get(slot, slot) for slot in outputs)
        return Network(self.inputs, tuple(self._nodes), wires).pruned()
