"""The layers that rounds are made of, as circuits: whole, or with registers inside."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import or_, xor
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ...networks import functions
from ...networks.functions import Table
from ...networks.network import Network, Node, Op
from . import staging, wide_luts
from .cells import Formula, Lookup, Mapping, PlacedLuts, Rom, SlicedGates, connect
from .core import words
from .style import Style

Names = tuple[str, ...]
"""Functions side by side, repeated across a block: byte n of an S-box layer takes ``names[n % len]``."""
Permutation = Callable[[int], int]
"""From a byte's place to the place that it comes from."""
Round = Sequence[Names | Permutation]

_GATED_XORS = {1: 0x78, 2: 0x9F60}
"""The truth tables of `xor_in`, by its number of late inputs."""


class Layer(Mapping):
    """Tables or networks side by side, repeated across ``width`` input bits."""

    def __init__(self, parts: Sequence[Network | Table], width: int, style: Style) -> None:
        self._parts, self._style = parts, style
        self._copies = width // sum(part.inputs for part in parts)
        self._outputs = [part.outputs if isinstance(part, Table) else len(part.outputs) for part in parts]
        super().__init__(width, self._copies * sum(self._outputs))
        self.enable = Signal(init=1)
        """For tables in block RAM."""

    def _circuits(self, part: Network | Table) -> list[Mapping]:
        style, copies = self._style, range(self._copies)
        if isinstance(part, Table):
            return [(Rom if style.sbox == "bram" else Lookup)(part.entries, part.outputs) for _ in copies]
        if style.family is not None and style.vendor_cells:
            return [PlacedLuts(part, style.family) for _ in copies]
        return [SlicedGates(part, self._copies)]

    def _share(self, port: Signal, widths: Sequence[int]) -> list[Value]:
        """Each part's bits of a port."""
        starts = range(0, len(port), sum(widths))
        bounds = pairwise(accumulate(widths, initial=0))
        return [Cat(port[start + low : start + high] for start in starts) for low, high in bounds]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        inputs = self._share(self.i, [part.inputs for part in self._parts])
        outputs = self._share(self.o, self._outputs)
        for number, part in enumerate(self._parts):
            circuits = self._circuits(part)
            for copy, circuit in enumerate(circuits):
                m.submodules[f"part{number}_{copy}"] = circuit
                if isinstance(circuit, Rom):
                    m.d.comb += circuit.enable.eq(self.enable)
            m.d.comb += [
                Cat(circuit.i for circuit in circuits).eq(inputs[number]),
                outputs[number].eq(Cat(circuit.o for circuit in circuits)),
            ]
        return m


def is_substitution(layer: Names | Permutation) -> bool:
    return isinstance(layer, tuple) and isinstance(functions.named(layer[0]), Table)


def function_names(*rounds: Round) -> Names:
    names = (name for layers in rounds for layer in layers if isinstance(layer, tuple) for name in layer)
    return tuple(dict.fromkeys(names))


def permute_bytes(value: Value, source: Permutation) -> Value:
    return Cat(value.word_select(source(byte), 8) for byte in range(len(value) // 8))


def apply(m: Module, name: str, layers: Round, value: Value, style: Style) -> Value:
    """Add the circuits of ``layers`` to ``m``, and return their result for ``value``."""
    for number, layer in enumerate(layers):
        if isinstance(layer, tuple):
            circuit = Layer([style.circuit(function) for function in layer], len(value), style)
            value = connect(m, f"{name}_{number}", circuit, value)
        else:
            value = permute_bytes(value, layer)
    return value


def delay(m: Module, name: str, value: Value, cycles: int = 1) -> Value:
    """``value`` through registers that run free. They have no reset, so a core wipes them by flushing."""
    for _ in range(cycles):
        register = Signal(len(value), name=name, reset_less=True)
        m.d.sync += register.eq(value)
        value = register
    return value


@dataclass(frozen=True)
class Stages:
    """The cycles that a pipeline gives to each S-box layer and to each linear one, in any style."""

    substitution: int
    linear: int
    open_end: bool = False
    """The last stage has no register, and shares its cycle with the next key's XOR. Not for a loop."""

    @property
    def cycles(self) -> int:
        return self.substitution + self.linear - self.open_end


def pipeline(m: Module, name: str, layers: Round, value: Value, style: Style, stages: Stages) -> Value:
    """As `apply`, with a register after every stage."""
    for number, layer in enumerate(layers):
        if not isinstance(layer, tuple):
            value = permute_bytes(value, layer)
            continue
        count = stages.substitution if is_substitution(layer) else stages.linear
        registers = count - (stages.open_end and number == len(layers) - 1)
        if isinstance(style.circuit(layer[0]), Table):
            value = apply(m, f"{name}_{number}", [layer], value, style)
            value = delay(m, f"{name}_{number}_q", value, registers - (style.sbox == "bram"))
            continue
        pieces = (staging.split_evenly(style.network(function), count) for function in layer)
        for stage, parts in enumerate(zip(*pieces, strict=True)):
            label = f"{name}_{number}_{stage}"
            value = connect(m, label, Layer(parts, len(value), style), value)
            value = delay(m, f"{label}_q", value, stage < registers)
    return value


def look_up(m: Module, choices: Sequence[Names], select: Value, value: Value, style: Style) -> Value:
    """One of one or two S-box layers, into a register. In block RAM, ``select`` is an address bit."""
    if style.sbox == "bram":
        tables = [[functions.named(name) for name in names] for names in zip(*choices, strict=True)]
        return _block_ram(m, tables, select[: len(choices) - 1], value, Const(1))
    results = [apply(m, f"substitute{n}", [layer], value, style) for n, layer in enumerate(choices)]
    return delay(m, "substituted", choose(select, results))


def _block_ram(
    m: Module, tables: Sequence[Sequence[Callable[[int], int]]], select: Value, value: Value, enable: Value
) -> Value:
    parts = [Table(tuple(table(byte) for table in stack for byte in range(256))) for stack in tables]
    addresses = Cat(Cat(value.word_select(byte, 8), select) for byte in range(len(value) // 8))
    layer = Layer(parts, len(addresses), Style("bram"))
    m.d.comb += layer.enable.eq(enable)
    return connect(m, "substitute", layer, addresses)


def straddle(
    m: Module, layers: Round, value: Value, style: Style, *, enable: Value, clear: Value, urgent: int
) -> Value:
    """S-boxes, any permutations, and a linear layer, with one register a LUT into that layer.

    The result is that for the ``value`` last enabled, or zero after ``clear``.
    On an ECP5, its lowest ``urgent`` bits are only one more LUT from the register.
    """
    *before, mix = layers
    assert isinstance(mix, tuple)
    if style.sbox == "bram":
        return apply(m, "mix", [mix], substitute(m, before, value, style, enable=enable, clear=clear), style)
    value = apply(m, "substitute", before, value, style)
    network = style.network(mix[0])
    if style.wide_multiplexers:
        network = wide_luts.flatten_lowest(network, urgent)
    first, second = staging.split(network, [int(style.vendor_cells)], early=True)
    value = connect(m, "mix_0", Layer([first], len(value), style), value)
    held = Signal(len(value), name="half_mixed", reset_less=True)
    load(m, held, value, enable=enable, clear=clear)
    return connect(m, "mix_1", Layer([second], len(held), style), held)


def substitute(m: Module, layers: Round, value: Value, style: Style, *, enable: Value, clear: Value) -> Value:
    """S-boxes and any permutations, into a register as `load` makes it."""
    sboxes, *permutations = layers
    assert isinstance(sboxes, tuple)
    if style.sbox == "bram":
        tables = [(functions.named(name), lambda byte: 0) for name in sboxes]
        return apply(m, "permute", permutations, _block_ram(m, tables, clear, value, enable | clear), style)
    held = Signal(len(value), name="substituted", reset_less=True)
    load(m, held, apply(m, "substitute", layers, value, style), enable=enable, clear=clear)
    return held


def mix_with(m: Module, mix: Names, value: Value, addend: Value, style: Style) -> Value:
    """A linear layer XORed with ``addend``, which on an ECP5 adds no level."""
    if not style.wide_multiplexers:
        return apply(m, "mix", [mix], value, style) ^ addend
    network = style.network(mix[0])
    pairs = Cat(map(Cat, words(value, network.inputs), words(addend, network.inputs)))
    return connect(m, "mix", Layer([wide_luts.with_addend(network)], len(pairs), style), pairs)


def _wires(m: Module, name: str, values: Sequence[Value]) -> list[Signal]:
    """For values that are taken apart: Amaranth writes a whole expression out again for each bit of it."""
    wires = [Signal(len(value), name=f"{name}_in{n}") for n, value in enumerate(values)]
    m.d.comb += [wire.eq(value) for wire, value in zip(wires, values, strict=True)]
    return wires


def xor_in(m: Module, name: str, early: Value, when: Value, late: Sequence[Value], style: Style) -> Value:
    """``early``, XORed with one or two ``late`` values where ``when``, a flag or a mask, is set.

    On an FPGA this is a LUT of its own, because synthesis cannot see how late a placed cell's output is.
    """
    if not style.vendor_cells:
        both = reduce(xor, late)
        return early ^ (Mux(when, both, 0) if len(when) == 1 else when & both)
    inputs = len(late) + 2
    network = Network(inputs, (Node(Op.LUT, tuple(range(inputs)), _GATED_XORS[len(late)]),), (inputs,))
    operands = _wires(m, name, [*late, when, early])
    bits = Cat(operand[n % len(operand)] for n in range(len(late[0])) for operand in operands)
    return connect(m, f"{name}_xor", Layer([network], len(bits), style), bits)


def bitwise(
    m: Module, name: str, function: Callable[..., Any], operands: Sequence[Value], style: Style
) -> Value:
    """``function`` of operands of one width. On an FPGA, each bit of it is one LUT if it can be."""
    inputs = len(operands)
    if not style.vendor_cells or inputs > 4 + style.wide_multiplexers:
        circuit: Mapping = Formula(function, inputs, len(operands[0]))
        return connect(m, name, circuit, Cat(operands))
    table = sum((function(*(row >> n & 1 for n in range(inputs))) & 1) << row for row in range(1 << inputs))
    network, results = wide_luts.single(table, inputs), []
    # A word at a time, as Verilator refuses the longest lines.
    for number, parts in enumerate(zip(*map(words, _wires(m, name, operands)), strict=True)):
        bits = Cat(part[n] for n in range(len(parts[0])) for part in parts)
        results.append(connect(m, f"{name}{number}", Layer([network], len(bits), style), bits))
    return Cat(results)


def load(m: Module, register: Signal, value: Value, *, enable: Value, clear: Value) -> None:
    """A register in the shape that an FPGA's flip-flop has, so that neither control costs a LUT."""
    with m.If(clear):
        m.d.sync += register.eq(0)
    with m.Elif(enable):
        m.d.sync += register.eq(value)


def choose(select: Value, values: Sequence[Value]) -> Value:
    """``values[select]``, as a tree of multiplexers."""
    if len(values) == 1:
        return values[0]
    pairs = (values[start : start + 2] for start in range(0, len(values), 2))
    return choose(select[1:], [Mux(select[0], pair[1], pair[0]) if pair[1:] else pair[0] for pair in pairs])


def any_of(*choices: tuple[Value, Value]) -> Value:
    """The value whose flag is set, or zero if none is."""
    return reduce(or_, (Mux(flag, value, 0) for flag, value in choices))


def combine(selected: Value, vectors: Sequence[int], width: int) -> Value:
    """The XOR of the constant ``vectors`` whose bits are set in ``selected``."""
    terms = [Mux(selected[n], Const(vector, width), 0) for n, vector in enumerate(vectors)]
    return reduce(xor, terms or [Const(0, width)])


def add(a: Value, b: Value, carry: Value) -> tuple[Value, Value]:
    """The sum and the carry out. The carry enters as a low bit of both terms, so it takes one adder."""
    total = Cat(carry, a) + Cat(carry, b)
    return total[1:-1], total[-1]
