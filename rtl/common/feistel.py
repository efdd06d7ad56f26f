"""The round of a cipher whose key enters inside it, so that decryption is the same circuit."""

from dataclasses import dataclass, replace

from amaranth import Cat, Module, Value

from . import layers, wide_luts
from .cells import connect
from .core import words
from .layers import Layer, Names
from .style import Style


@dataclass(frozen=True)
class Feistel:
    """``(low, high)`` becomes ``(high ^ rotate(substitute(low + key)), low)``."""

    sboxes: Names
    rotation: int
    big_endian: bool

    def _number(self, data: Value) -> Value:
        return Cat(words(data, 8)[::-1]) if self.big_endian else data

    def enter(self, block: Value) -> Value:
        return self._number(block)

    def leave(self, x: Value) -> Value:
        """The last round's exchange is undone."""
        return self._number(x.rotate_left(len(x) // 2))

    def round(self, m: Module, name: str, x: Value, key: Value, style: Style) -> Value:
        """Only the lowest half block of ``key`` counts."""
        low, high = words(x, len(x) // 2)
        total = (low + self._number(key[: len(low)]))[:-1]
        addend = high.rotate_right(self.rotation)
        if style.sbox == "bram":  # The tables are far too small for one.
            style = replace(style, sbox="luts" if style.family else "table")
        if style.wide_multiplexers:
            parts = [wide_luts.with_free_addend(style.network(sbox)) for sbox in self.sboxes]
            size = len(low) // len(parts)
            pairs = Cat(map(Cat, words(total, size), words(addend, size)))
            mixed = connect(m, name, Layer(parts, len(pairs), style), pairs)
        else:
            mixed = layers.apply(m, name, [self.sboxes], total, style) ^ addend
        return Cat(mixed.rotate_left(self.rotation), low)
