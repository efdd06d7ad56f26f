"""A table's network under construction, with the truth table of every wire."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..check import slices
from ..network import Network, Node, Op
from .native import Pool

ALL = (1 << 256) - 1


def table_of(function: Callable[..., int], inputs: int) -> int:
    """The LUT table of a function of bits."""
    return sum((function(*(row >> i & 1 for i in range(inputs))) & 1) << row for row in range(1 << inputs))


@dataclass(eq=False)
class Slot:
    """A wire that may not exist yet."""

    wire: int | None = None


class Draft:
    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.values = slices(range(256), inputs)
        self.levels = [0] * inputs
        self.pool = Pool()
        self._nodes: list[Node] = []
        self._waiting: list[tuple[Slot, Op, Sequence[Slot], int, bool]] = []
        for wire, value in enumerate(self.values):
            self.pool.add(wire, value, 0)

    def add(self, op: Op, args: Sequence[int], table: int = 0, *, captive: bool = False) -> int:
        """A new wire. A ``captive`` one is for a wide multiplexer alone, and stays out of the pool."""
        node, wire = Node(op, tuple(args), table), len(self.values)
        self._nodes.append(node)
        self.values.append(node.apply([self.values[arg] for arg in args], ALL))
        self.levels.append(max(self.levels[arg] for arg in args) + (op != Op.MUX))
        if not captive:
            self.pool.add(wire, self.values[wire], self.levels[wire])
        return wire

    def later(
        self, op: Op, args: Sequence[Slot], table: int = 0, *, captive: bool = False, into: Slot | None = None
    ) -> Slot:
        """A node that is added, and so joins the pool, as soon as its arguments exist."""
        slot = into or Slot()
        self._waiting.append((slot, op, args, table, captive))
        return slot

    def fill(self, slot: Slot, wire: int) -> None:
        slot.wire = wire
        for entry in [entry for entry in self._waiting if slot in entry[2]]:
            result, op, args, table, captive = entry
            wires = [arg.wire for arg in args if arg.wire is not None]
            if len(wires) == len(args) and result.wire is None:
                self._waiting.remove(entry)
                self.fill(result, self.add(op, wires, table, captive=captive))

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
        wires = tuple(slot.wire for slot in outputs if slot.wire is not None)
        return Network(self.inputs, tuple(self._nodes), wires).pruned()
