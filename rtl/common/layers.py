"""The layers that rounds are made of, and the styles in which they become circuits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory

from ...networks import functions, store
from ...support.errors import CiphersliceError, unknown_name
from .cells import Lookup, Mapping, PlacedLuts, SlicedGates

SBOX_STYLES = ("gates", "luts", "table", "bram")
LUT_BASES = {"ecp5": "ecp5", "ice40": "lut4"}


@dataclass(frozen=True)
class Style:
    """How S-boxes are built, and for which FPGA family, if for one."""

    sbox: str = "gates"
    family: str | None = None

    def __post_init__(self) -> None:
        if self.sbox not in SBOX_STYLES:
            raise unknown_name("S-box style", self.sbox, SBOX_STYLES)
        if self.family not in (None, *LUT_BASES):
            raise unknown_name("FPGA family", str(self.family), LUT_BASES)
        if self.sbox == "luts" and self.family is None:
            raise CiphersliceError(f"the luts style needs an FPGA target: {' or '.join(LUT_BASES)}")

    @staticmethod
    def choose(sbox: str | None, family: str | None) -> "Style":
        """Without ``sbox``, the style that measures best on the family."""
        style = Style(sbox or ("luts" if family else "gates"), family)
        return style if style.vendor_cells else Style(style.sbox)

    @property
    def vendor_cells(self) -> bool:
        return self.family is not None and self.sbox in ("luts", "bram")

    def network(self, name: str) -> tuple[str, str, str]:
        """The stored network for a function: its name, basis and pick."""
        if self.family is not None and self.vendor_cells:
            # A round is one cycle, so depth is speed.
            return name, LUT_BASES[self.family], "shallowest"
        return name, "gates", "smallest"


class Rom(Mapping):
    """A table in block RAM; ``o`` follows ``i`` by a cycle."""

    def __init__(self, entries: Sequence[int], width: int) -> None:
        self._entries = entries
        super().__init__((len(entries) - 1).bit_length(), width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.table = table = Memory(
            shape=len(self.o), depth=len(self._entries), init=self._entries, attrs={"rom_style": "block"}
        )
        port = table.read_port()
        m.d.comb += [port.addr.eq(self.i), self.o.eq(port.data)]
        return m


class Layer(Mapping):
    """Named functions side by side, repeated across a block: byte n of an S-box layer takes ``names[n % len]``."""

    def __init__(self, names: Sequence[str], width: int, style: Style) -> None:
        self._names, self._style = names, style
        super().__init__(width, width)

    def _circuits(self, name: str, copies: int) -> list[Mapping]:
        style, function = self._style, functions.named(name)
        if isinstance(function, functions.Table) and style.sbox in ("table", "bram"):
            kind = Lookup if style.sbox == "table" else Rom
            return [kind(function.entries, function.outputs) for _ in range(copies)]
        network = store.load(*style.network(name))
        if style.family is not None and style.vendor_cells:
            return [PlacedLuts(network, style.family) for _ in range(copies)]
        return [SlicedGates(network, copies)]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        size = functions.named(self._names[0]).inputs
        for first, name in enumerate(self._names):
            places = range(first, len(self.i) // size, len(self._names))
            circuits = self._circuits(name, len(places))
            for number, circuit in enumerate(circuits):
                m.submodules[f"{name.replace('-', '_')}_{number}"] = circuit
            m.d.comb += [
                Cat(circuit.i for circuit in circuits).eq(Cat(self.i.word_select(n, size) for n in places)),
                Cat(self.o.word_select(n, size) for n in places).eq(Cat(circuit.o for circuit in circuits)),
            ]
        return m


Round = Sequence[tuple[str, ...] | Callable[[int], int]]
"""Layers in order. Each is function names, or a map from a byte's place to the place that it comes from."""


def function_names(*rounds: Round) -> tuple[str, ...]:
    return tuple(name for layers in rounds for layer in layers if isinstance(layer, tuple) for name in layer)


def permute_bytes(value: Value, source: Callable[[int], int]) -> Value:
    return Cat(value.word_select(source(byte), 8) for byte in range(len(value) // 8))


def apply(m: Module, name: str, layers: Round, value: Value, style: Style) -> Value:
    """Add the circuits of ``layers`` to ``m``, and return their result for ``value``."""
    for number, layer in enumerate(layers):
        if isinstance(layer, tuple):
            m.submodules[f"{name}_{number}"] = circuit = Layer(layer, len(value), style)
            m.d.comb += circuit.i.eq(value)
            value = circuit.o
        else:
            value = permute_bytes(value, layer)
    return value


class RoundRegister:
    """A register that feeds S-boxes. Pass ``source`` to `apply`, and the result belongs to ``value``.

    Block RAM reads take a cycle, so in that style ``source`` is what the register is about to hold.
    """

    def __init__(self, width: int, name: str, style: Style) -> None:
        # `drive` clears it, so that the block RAMs' outputs are cleared with it.
        self.value = Signal(width, name=name, reset_less=True)
        self._upcoming = Signal(width, name=f"{name}_next")
        self.source = self._upcoming if style.sbox == "bram" else self.value

    def drive(self, m: Module, value: Value, *, enable: Value, clear: Value) -> None:
        m.d.comb += self._upcoming.eq(Mux(clear, 0, Mux(enable, value, self.value)))
        m.d.sync += self.value.eq(self._upcoming)


def combine(selected: Value, vectors: Sequence[int], width: int) -> Value:
    """The XOR of the constant ``vectors`` whose bits are set in ``selected``."""
    return reduce(xor, (Mux(selected[n], Const(vector, width), 0) for n, vector in enumerate(vectors)))
