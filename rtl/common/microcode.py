"""Sequencing from a table of control words."""

from collections.abc import Mapping, Sequence
from typing import Any

from amaranth import Module, Signal
from amaranth.lib import data

from .cells import Lookup

Word = Mapping[str, int]
"""A cycle's control fields by name; those left out are zero."""


class Microcode:
    """A register ``word`` that steps through routines. Reset starts the first; each runs on into the next.

    Every control signal comes straight from a register, and none can depend on data.
    """

    def __init__(self, m: Module, routines: Mapping[str, Sequence[Word]]) -> None:
        words = [word for routine in routines.values() for word in routine]
        fields = dict.fromkeys(name for word in words for name in word)
        layout = data.StructLayout(
            {name: max(1, *(int(word.get(name, 0)).bit_length() for word in words)) for name in fields}
        )
        self._codes = [layout.const(word).as_bits() for word in words]
        self._starts: dict[str, int] = {}
        start = 0
        for name, routine in routines.items():
            self._starts[name], start = start, start + len(routine)

        self.word: Any = Signal(layout, name="word", init=words[0])
        self._address = Signal(range(len(words)), name="address")
        m.submodules.microcode = self._following = Lookup([*self._codes[1:], 0], layout.size)
        m.d.comb += self._following.i.eq(self._address)

    def step(self) -> list[Any]:
        """The statements that go on to the next word."""
        return [self.word.eq(self._following.o), self._address.eq(self._address + 1)]

    def jump(self, routine: str) -> list[Any]:
        """The statements that go to a routine's first word."""
        start = self._starts[routine]
        return [self.word.eq(self._codes[start]), self._address.eq(start)]
