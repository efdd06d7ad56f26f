"""Evaluating a netlist on forms, for one cycle. It raises on any cell that it does not know."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..rtl.common.core import Place
from .algebra import Algebra, Bit, NotProved, Word, columns, number
from .netlist import Module, parameter

Net = int | str
"""Yosys's number for one bit of wire, or "0", "1", "x" or "z"."""
State = tuple[Word, ...]
Cell = dict[str, Any]

_FPGA_LUTS = {"LUT4": ("INIT", "A", "B", "C", "D"), "SB_LUT4": ("LUT_INIT", "I0", "I1", "I2", "I3")}
_MULTIPLEXERS = {
    "$mux": ("S", "A", "B"),
    "$_MUX_": ("S", "A", "B"),
    "PFUMX": ("C0", "BLUT", "ALUT"),
    "L6MUX21": ("SD", "D0", "D1"),
}


class Words:
    """One copy of each word, so that identity is equality and results can be remembered by it."""

    def __init__(self) -> None:
        self._kept: dict[Word, Word] = {}

    def __call__(self, bits: Iterable[Bit]) -> Word:
        word = tuple(bits)
        return self._kept.setdefault(word, word)


@dataclass(eq=False)
class Node:
    """A cell, or the wiring that gathers a port's bits: a function of other nodes' words."""

    width: int
    inputs: list["Node"] = field(default_factory=list)
    function: Callable[..., Word] | None = None
    """None for an input, a register or a row of memory."""
    is_multiplexer: bool = False
    results: dict[tuple[int, ...], Word] = field(default_factory=dict)


class Frame:
    """The values of nodes in one cycle, each worked out when it is first wanted."""

    def __init__(
        self,
        given: dict[Node, Word],
        words: Words | None,
        forced: Mapping[Node, Mapping[int, Bit]] | None = None,
    ) -> None:
        """With ``words``, results are remembered across frames. ``forced`` overrides bits of nodes."""
        self._values, self._words, self._forced = given, words, forced or {}
        for node in self._forced.keys() & given.keys():
            given[node] = self._force(node, given[node])

    def _force(self, node: Node, word: Word) -> Word:
        assert self._words is not None
        return self._words(self._forced[node].get(n, bit) for n, bit in enumerate(word))

    def __getitem__(self, node: Node) -> Word:
        word = self._values.get(node)
        if word is None:
            word = self._compute(node)
            self._values[node] = word = self._force(node, word) if node in self._forced else word
        return word

    def _compute(self, node: Node) -> Word:
        if node.is_multiplexer and (select := self[node.inputs[0]][0]) in (0, 1):
            return self[node.inputs[1 + (select == 1)]]
        assert node.function is not None
        arguments = [self[source] for source in node.inputs]
        if self._words is None:
            return node.function(*arguments)
        key = tuple(map(id, arguments))
        if key not in node.results:
            node.results[key] = self._words(node.function(*arguments))
        return node.results[key]


class Circuit:
    """A module as nodes. A module inside it must have no state, and is called like a function."""

    def __init__(
        self, modules: Mapping[str, Module], name: str, algebra: Algebra, called: dict[str, "Circuit"]
    ) -> None:
        self._modules, self._algebra, self._called = modules, algebra, called
        self.module = module = modules[name]
        self.drivers: dict[Net, tuple[Node, int]] = {}
        self._gathered: dict[tuple[Net, ...], Node] = {}
        ports = module["ports"]
        self.inputs = {
            name: self.drives(port["bits"]) for name, port in ports.items() if port["direction"] == "input"
        }
        self._read = {net for port in ports.values() for net in port["bits"]}
        self._read.update(net for cell in module["cells"].values() for net in self._nets(cell, "input"))
        cells = [(cell, self.drives(self._nets(cell, "output"))) for cell in module["cells"].values()]
        for cell, node in cells:
            self.connect(cell, node)
        self._output = self.gather(
            [net for name, port in ports.items() if name not in self.inputs for net in port["bits"]]
        )

    def _nets(self, cell: Cell, direction: str) -> list[Net]:
        """In the order of the module's own ports, if the cell is one."""
        names = self._modules.get(cell["type"], {}).get("ports", cell["connections"])
        return [
            net
            for name in names
            if cell["port_directions"][name] == direction
            for net in self._port(cell, name)
        ]

    def _port(self, cell: Cell, name: str) -> list[Net]:
        nets = cell["connections"].get(name)
        if nets is None or (
            cell["type"] in self._modules
            and len(nets) != len(self._modules[cell["type"]]["ports"][name]["bits"])
        ):
            raise NotProved(f"the port {name} of a {cell['type']} is not connected at its full width")
        return nets

    def drives(self, nets: Sequence[Net]) -> Node:
        node = Node(len(nets))
        for place, net in enumerate(nets):
            if isinstance(net, str) or net in self.drivers:
                raise NotProved("a wire has two drivers")
            self.drivers[net] = node, place
        return node

    def gather(self, nets: Sequence[Net]) -> Node:
        """The node whose word is these bits. An undriven bit is unknown."""
        if tuple(nets) not in self._gathered:
            origins = [self.drivers.get(net) for net in nets]
            sources = list(dict.fromkeys(origin[0] for origin in origins if origin))
            if sources and origins == [(sources[0], n) for n in range(sources[0].width)]:
                return sources[0]
            places = {source: n for n, source in enumerate(sources)}
            picks = [
                (places[origin[0]], origin[1])
                if origin
                else (-1, {"0": 0, "1": 1}.get(str(net), 2) if isinstance(net, str) else 2)
                for net, origin in zip(nets, origins, strict=True)
            ]

            def pick(*words: Word) -> Word:
                words = (*words, (0, 1, None))
                return tuple([words[word][place] for word, place in picks])

            self._gathered[tuple(nets)] = Node(len(nets), sources, pick)
        return self._gathered[tuple(nets)]

    def _operand(self, cell: Cell, port: str, width: int) -> Node:
        nets = self._port(cell, port)
        signed = parameter(cell, "A_SIGNED") and (cell["type"] == "$shr" or parameter(cell, f"{port}_SIGNED"))
        return self.gather((nets + [nets[-1] if signed else "0"] * width)[:width])

    def connect(self, cell: Cell, node: Node) -> None:
        """Give a cell's node its inputs and its function."""
        algebra, kind, width = self._algebra, cell["type"], node.width
        name = kind.strip("$_").lower() if kind.startswith("$") else None
        if kind in _MULTIPLEXERS:
            node.inputs = [self.gather(self._port(cell, port)) for port in _MULTIPLEXERS[kind]]
            node.function = lambda select, low, high: tuple(map(algebra.mux, select * width, low, high))
            node.is_multiplexer = True
        elif kind in _FPGA_LUTS:
            table, *ports = _FPGA_LUTS[kind]
            column = parameter(cell, table)
            node.inputs = [self.gather([net for port in ports for net in self._port(cell, port)])]
            node.function = lambda bits: (algebra.function(column, bits),)
        elif name == "not":
            node.inputs = [self._operand(cell, "A", width)]
            node.function = lambda a: tuple([algebra.xor(bit, 1) for bit in a])
        elif name in ("and", "or", "xor"):
            gate = {"and": algebra.and_, "or": algebra.or_, "xor": algebra.xor}[name]
            node.inputs = [self._operand(cell, port, width) for port in "AB"]
            node.function = lambda a, b: tuple(map(gate, a, b))
        elif name in ("add", "sub"):
            node.inputs = [self._operand(cell, port, width) for port in "AB"]
            node.function = algebra.add if name == "add" else algebra.subtract
        elif name == "shr":
            shifted = self._operand(cell, "A", max(width, len(self._port(cell, "A"))))
            node.inputs = [shifted, self.gather(self._port(cell, "B"))]
            read = [net in self._read for net in self._port(cell, "Y")]
            node.function = lambda a, amount: self._shift(a, amount, read)
        elif kind in self._modules and "blackbox" not in self._modules[kind]["attributes"]:
            if kind not in self._called:
                self._called[kind] = Circuit(self._modules, kind, algebra, self._called)
            inner = self._called[kind]
            node.inputs = [self.gather(self._port(cell, port)) for port in inner.inputs]
            node.function = inner.call
        else:
            raise NotProved(f"the checker does not know the cell {kind}")

    def _shift(self, word: Word, amount: Word, read: Sequence[bool]) -> Word:
        """A shift of a constant by data is a table. Few of its bits are ``read``; the rest stay unknown."""
        width = len(read)
        if (places := number(amount)) is not None:
            return (word[places : places + width] + (0,) * width)[:width]
        if (table := number(word)) is None or None in amount or len(amount) > 16:
            return (None,) * width
        ones = (1 << (1 << len(amount))) - 1
        return tuple(
            self._algebra.function(table >> bit & ones, amount) if read[bit] else None for bit in range(width)
        )

    def call(self, *words: Word) -> Word:
        return Frame(dict(zip(self.inputs.values(), words, strict=True)), None)[self._output]


@dataclass
class _Ram:
    rows: list[Node]
    enable: Node
    address: Node
    data: Node


class Machine(Circuit):
    """The top module, whose registers and memories are all on the rising edge of ``clk``.

    Power-up values are ignored, except in memories that nothing writes.
    """

    def __init__(self, modules: Mapping[str, Module], name: str, algebra: Algebra) -> None:
        self.words = Words()
        self.registers: dict[Node, Node] = {}
        """Each register's output, and its input."""
        self.rams: dict[str, _Ram] = {}
        super().__init__(modules, name, algebra, {})
        self.elements = [*self.registers, *(row for ram in self.rams.values() for row in ram.rows)]
        self.unknown: State = tuple(self.words([None] * node.width) for node in self.elements)

    def _check_clock(self, nets: list[Net], rising: int) -> None:
        if nets != self.module["ports"].get("clk", {}).get("bits") or not rising:
            raise NotProved("a register is not on the rising edge of clk")

    def connect(self, cell: Cell, node: Node) -> None:
        if cell["type"] == "$dff":
            self._check_clock(cell["connections"]["CLK"], parameter(cell, "CLK_POLARITY"))
            self.registers[node] = self.gather(cell["connections"]["D"])
        elif cell["type"] == "$mem_v2":
            self._connect_memory(cell, node)
        else:
            super().connect(cell, node)

    def _connect_memory(self, cell: Cell, node: Node) -> None:
        ports, width, depth = cell["connections"], node.width, parameter(cell, "SIZE")
        plain = {"RD_PORTS": 1, "RD_CLK_ENABLE": 0, "OFFSET": 0, "WIDTH": width}
        if any(parameter(cell, name) != value for name, value in plain.items()):
            raise NotProved("a memory has more than one plain read port")
        address, unknown = self.gather(ports["RD_ADDR"]), (None,) * width
        if not ports["WR_EN"]:
            text = cell["parameters"]["INIT"]
            if set(text) - {"0", "1"} or depth != 1 << address.width:
                raise NotProved("a ROM has rows with no value")
            contents = int(text, 2)
            tables = columns(tuple(contents >> row * width & (1 << width) - 1 for row in range(depth)), width)
            node.inputs = [address]
            node.function = lambda bits: tuple(self._algebra.function(table, bits) for table in tables)
            return
        self._check_clock(
            ports["WR_CLK"], parameter(cell, "WR_CLK_ENABLE") & parameter(cell, "WR_CLK_POLARITY")
        )
        ram = _Ram(
            [Node(width) for _ in range(depth)],
            *(self.gather(ports[f"WR_{port}"]) for port in ("EN", "ADDR", "DATA")),
        )
        self.rams[cell["parameters"]["MEMID"].removeprefix("\\")] = ram
        # With this attribute, synthesis may return anything for a word that is being written.
        collides = "no_rw_check" in cell["attributes"]

        def read(bits: Word, enable: Word, written: Word, *rows: Word) -> Word:
            row = number(bits)
            if (
                row is None
                or row >= depth
                or (collides and number(enable) != 0 and number(written) in (row, None))
            ):
                return unknown
            return rows[row]

        node.inputs, node.function = [address, ram.enable, ram.address, *ram.rows], read

    def net(self, name: str) -> list[Net]:
        """A port, or a signal of the core."""
        names = self.module["netnames"]
        found = self.module["ports"].get(name) or names.get(f"core.{name}")
        if found is None:
            raise NotProved(f"the Verilog has no signal {name}")
        return found["bits"]

    def locate(self, place: Place) -> list[tuple[Node, int]]:
        """Where each bit of a state map's place is."""
        if place.rows is None and all(net in self.drivers for net in self.net(place.name)):
            return [self.drivers[net] for net in self.net(place.name)]
        if place.rows is None or f"core.{place.name}" not in self.rams:
            raise NotProved(f"{place.name} is not where the state map says")
        rows = self.rams[f"core.{place.name}"].rows[place.rows.start : place.rows.stop]
        return [(row, n) for row in rows for n in range(row.width)]

    def cone(self, roots: Iterable[Node], stops: Iterable[Node] = ()) -> set[Node]:
        """Every node that can ever affect ``roots``, other than through ``stops``."""
        found, waiting = set(stops), list(roots)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += [self.registers[node]] if node in self.registers else node.inputs
                waiting += (ram.data for ram in self.rams.values() if node is ram.rows[0])
        return found

    def join(self, a: Word, b: Word) -> Word:
        """What is known of a word that may be either."""
        return a if a is b else self.words(x if x == y else None for x, y in zip(a, b, strict=True))

    def frame(
        self, state: State, inputs: Mapping[str, Word], forced: Mapping[Node, Mapping[int, Bit]] | None = None
    ) -> Frame:
        """Inputs that are not given are unknown."""
        given = dict(zip(self.elements, state, strict=True))
        for name, node in self.inputs.items():
            given[node] = inputs.get(name) or self.words([None] * node.width)
        return Frame(given, self.words, forced)

    def following(self, frame: Frame, live: set[Node] | None = None) -> State:
        """The state after a cycle. Registers and memories that are not ``live`` stay as they are."""
        state = [
            frame[source if live is None or node in live else node] for node, source in self.registers.items()
        ]
        for ram in self.rams.values():
            rows = [frame[row] for row in ram.rows]
            if (live is None or ram.rows[0] in live) and number(enable := frame[ram.enable]) != 0:
                address, data = number(frame[ram.address]), frame[ram.data]
                for n in range(len(rows)) if address is None else range(len(rows))[address : address + 1]:
                    certain = address is not None and set(enable) == {1}
                    rows[n] = data if certain else self.join(rows[n], data)
            state += rows
        return tuple(state)
