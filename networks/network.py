"""The one type that describes every S-box and linear layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum


class Op(StrEnum):
    AND = "and"
    OR = "or"
    XOR = "xor"
    NOT = "not"
    LUT = "lut"
    """Up to four arguments; bit ``n`` of the table is the output when they spell ``n``, lowest first."""
    MUX = "mux"
    """``(select, if_0, if_1)``: an ECP5 wide multiplexer, over two LUTs or two multiplexers of LUTs."""


@dataclass(frozen=True)
class Node:
    op: Op
    args: tuple[int, ...]
    table: int = 0

    def apply(self, values: Sequence[int], ones: int) -> int:
        """This node on bitsliced argument values; ``ones`` has a 1 in every slice."""
        match self.op:
            case Op.AND:
                return values[0] & values[1]
            case Op.OR:
                return values[0] | values[1]
            case Op.XOR:
                return values[0] ^ values[1]
            case Op.NOT:
                return values[0] ^ ones
            case Op.MUX:
                return values[1] ^ values[0] & (values[1] ^ values[2])
            case Op.LUT:
                rows = [ones * (self.table >> row & 1) for row in range(1 << len(values))]
                for value in values:
                    rows = [
                        low ^ value & (low ^ high) for low, high in zip(rows[::2], rows[1::2], strict=True)
                    ]
                return rows[0]

    @property
    def truth_table(self) -> int:
        """What ``table`` would be if this node were a LUT."""
        return self.apply((0xAAAA, 0xCCCC, 0xF0F0, 0xFF00)[: len(self.args)], 0xFFFF) % (
            1 << (1 << len(self.args))
        )


@dataclass(frozen=True)
class Network:
    """An acyclic graph of gates or LUTs.

    Wires are numbered: the inputs first, least significant bit first, then one for each node in order.
    """

    inputs: int
    nodes: tuple[Node, ...]
    outputs: tuple[int, ...]

    @property
    def size(self) -> int:
        """Gates or LUTs; the wide multiplexers are free."""
        return sum(node.op != Op.MUX for node in self.nodes)

    @property
    def levels(self) -> list[int]:
        """The logic level of every wire, with the inputs at 0 and the wide multiplexers adding none."""
        levels = [0] * self.inputs
        for node in self.nodes:
            levels.append(max((levels[arg] for arg in node.args), default=0) + (node.op != Op.MUX))
        return levels

    @property
    def depth(self) -> int:
        levels = self.levels
        return max(levels[wire] for wire in self.outputs)

    def evaluate(self, inputs: Sequence[int], ones: int = 1) -> list[int]:
        """The outputs for bitsliced inputs; ``ones`` has a 1 in every slice."""
        wires = list(inputs)
        for node in self.nodes:
            wires.append(node.apply([wires[arg] for arg in node.args], ones))
        return [wires[wire] for wire in self.outputs]

    def pruned(self) -> "Network":
        """The same, without the nodes that no output needs."""
        needed = {*range(self.inputs), *self.outputs}
        for wire in reversed(range(self.inputs, self.inputs + len(self.nodes))):
            if wire in needed:
                needed.update(self.nodes[wire - self.inputs].args)
        number = {wire: new for new, wire in enumerate(sorted(needed))}
        nodes = (
            replace(node, args=tuple(number[arg] for arg in node.args))
            for wire, node in enumerate(self.nodes, self.inputs)
            if wire in needed
        )
        return Network(self.inputs, tuple(nodes), tuple(number[wire] for wire in self.outputs))
