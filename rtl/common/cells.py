"""Networks and tables as circuits."""

from collections.abc import Callable, Sequence

from amaranth import Cat, Const, Instance, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...networks.network import Network, Node, Op
from .core import words


class Mapping(wiring.Component):
    """A circuit from ``i`` to ``o``."""

    i: Signal
    o: Signal

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__({"i": In(inputs), "o": Out(outputs)})


class Lookup(Mapping):
    """A plain table, left for synthesis to make of it what it can."""

    def __init__(self, entries: Sequence[int], width: int) -> None:
        self._entries = entries
        super().__init__((len(entries) - 1).bit_length(), width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for bit in range(len(self.o)):
            column = sum((entry >> bit & 1) << row for row, entry in enumerate(self._entries))
            m.d.comb += self.o[bit].eq(Const(column, 1 << len(self.i)).bit_select(self.i, 1))
        return m


class Formula(Mapping):
    """A bitwise function of several words, which are side by side in ``i``."""

    def __init__(self, function: Callable[..., Value], operands: int, width: int) -> None:
        self._function = function
        super().__init__(operands * width, width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.o.eq(self._function(*words(self.i, len(self.o))))
        return m


class Rom(Mapping):
    """A table in block RAM; ``o`` follows ``i`` by a cycle, or holds while ``enable`` is low."""

    def __init__(self, entries: Sequence[int], width: int) -> None:
        super().__init__((len(entries) - 1).bit_length(), width)
        self._entries = entries
        self.enable = Signal(init=1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.table = table = Memory(
            shape=len(self.o), depth=1 << len(self.i), init=self._entries, attrs={"rom_style": "block"}
        )
        port = table.read_port()
        m.d.comb += [port.addr.eq(self.i), port.en.eq(self.enable), self.o.eq(port.data)]
        return m


class SlicedGates(Mapping):
    """Copies of a gate network side by side. Each gate is one word-wide operation, which simulates fast."""

    def __init__(self, network: Network, copies: int) -> None:
        self._network, self._copies = network, copies
        super().__init__(network.inputs * copies, len(network.outputs) * copies)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        network = self._network
        wires: list[Signal] = []

        def add_wire(value: Value) -> None:
            wires.append(Signal(self._copies, name=f"n{len(wires)}"))
            m.d.comb += wires[-1].eq(value)

        for bit in range(network.inputs):
            add_wire(self.i[bit :: network.inputs])
        for node in network.nodes:
            a, b = wires[node.args[0]], wires[node.args[-1]]
            add_wire({Op.AND: a & b, Op.OR: a | b, Op.XOR: a ^ b, Op.NOT: ~a}[node.op])
        m.d.comb += self.o.eq(
            Cat(wires[wire][copy] for copy in range(self._copies) for wire in network.outputs)
        )
        return m


class PlacedLuts(Mapping):
    """A LUT network as the FPGA family's own cells, so that synthesis keeps it as it was made."""

    def __init__(self, network: Network, family: str) -> None:
        self._network, self._family = network, family
        super().__init__(network.inputs, len(network.outputs))

    def _cell(self, node: Node, args: list[Value], out: Signal) -> Instance:
        network = self._network
        if node.op == Op.MUX:
            select, low, high = args
            if network.nodes[node.args[1] - network.inputs].op == Op.MUX:
                return Instance("L6MUX21", i_SD=select, i_D0=low, i_D1=high, o_Z=out)
            return Instance("PFUMX", i_C0=select, i_BLUT=low, i_ALUT=high, o_Z=out)
        table = Const(node.apply([0xAAAA, 0xCCCC, 0xF0F0, 0xFF00][: len(args)], 0xFFFF), 16)
        a, b, c, d = args + [Const(0)] * (4 - len(args))
        if self._family == "ecp5":
            return Instance("LUT4", p_INIT=table, i_A=a, i_B=b, i_C=c, i_D=d, o_Z=out)
        return Instance("SB_LUT4", p_LUT_INIT=table, i_I0=a, i_I1=b, i_I2=c, i_I3=d, o_O=out)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        wires: list[Value] = list(self.i)
        for node in self._network.nodes:
            out = Signal(name=f"n{len(wires)}")
            m.submodules[f"cell{len(wires)}"] = self._cell(node, [wires[arg] for arg in node.args], out)
            wires.append(out)
        m.d.comb += self.o.eq(Cat(wires[wire] for wire in self._network.outputs))
        return m


def connect(m: Module, name: str, circuit: Mapping, value: Value) -> Signal:
    """Add a circuit to ``m``, and return its result for ``value``."""
    m.submodules[name] = circuit
    m.d.comb += circuit.i.eq(value)
    return circuit.o
