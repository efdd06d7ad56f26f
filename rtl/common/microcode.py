"""Sequencing from a table of control words. No control signal can depend on data."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data

from .cells import Lookup, Rom, connect
from .layers import choose, delay

Word = Mapping[str, int]
"""Control fields by name; those left out are zero."""
Routines = Mapping[str, Sequence[Word]]
"""Reset starts the first, and each runs on into the next."""


class _Program:
    def __init__(
        self, m: Module, routines: Routines, fields: Collection[str] = (), *, reset_less: bool = False
    ) -> None:
        self._m = m
        words = [word for routine in routines.values() for word in routine]
        names = dict.fromkeys([*(name for word in words for name in word), *fields])
        self._layout = data.StructLayout(
            {name: max(1, *(int(word.get(name, 0)).bit_length() for word in words)) for name in names}
        )
        self._codes = [self._layout.const(word).as_bits() for word in words]
        self._starts = dict(zip(routines, accumulate(map(len, routines.values()), initial=0), strict=False))
        self.word: Any = Signal(self._layout, name="word", init=words[0], reset_less=reset_less)


class Microcode(_Program):
    """A word a cycle, in a register."""

    def __init__(self, m: Module, routines: Routines) -> None:
        super().__init__(m, routines)
        self._address = Signal(range(len(self._codes)), name="address")
        table = Lookup([*self._codes[1:], 0], self._layout.size)
        self._following = connect(m, "microcode", table, self._address)

    def step(self) -> None:
        self._m.d.sync += [self.word.eq(self._following), self._address.eq(self._address + 1)]

    def jump(self, routine: str) -> None:
        start = self._starts[routine]
        self._m.d.sync += [self.word.eq(self._codes[start]), self._address.eq(start)]


class PacedMicrocode(_Program):
    """For clocks too fast to read a table in one cycle: a word lasts ``SHORTEST`` cycles plus its ``wait``.

    A word with ``idle`` lasts until ``resume``, and the last word leads back to the routine ``idle``.
    ``due`` is high in a word's last cycle but one. It obeys ``reset``, and not the domain's.
    """

    SHORTEST = 4
    LONGEST = SHORTEST + 15

    def __init__(self, m: Module, routines: Routines, *, resume: Value, reset: Value) -> None:
        *_, last = routines
        looping = {**routines, last: [*routines[last][:-1], {**routines[last][-1], "loops": 1}]}
        super().__init__(m, looping, ["wait"], reset_less=True)
        self._reset = reset
        word, size = self.word, self._layout.size
        address = Signal(range(len(self._codes)), name="address", init=1, reset_less=True)  # The next word's.
        # Reading takes all the time that it has, as its stages may be far apart.
        row, page_number = delay(m, "row", address[:4]), delay(m, "page_number", address[4:], 2)
        pages = [self._codes[start : start + 16] for start in range(0, len(self._codes), 16)]
        read = [
            delay(m, "page", connect(m, f"microcode{n}", Lookup([*page, *[0] * 16][:16], size), row))
            for n, page in enumerate(pages)
        ]
        following: Any = self._layout(delay(m, "following", choose(page_number, read)))

        self.due, ends = (Signal(name=name, reset_less=True) for name in ("due", "ends"))
        first_wait = routines[next(iter(routines))][0].get("wait", 0)
        timer = Signal(len(word.wait) + 1, init=first_wait, reset_less=True)
        expired = timer[-1]
        m.d.sync += [self.due.eq(expired & ~self.due & ~ends & (~word.idle | resume)), ends.eq(self.due)]
        with m.If(ends):
            m.d.sync += [
                word.eq(following),
                timer.eq(following.wait),
                address.eq(Mux(following.loops, self._starts["idle"], address + 1)),
            ]
        with m.Elif(~expired):
            m.d.sync += timer.eq(timer - 1)
        with m.If(reset):
            m.d.sync += [each.eq(each.init) for each in (word.as_value(), address, timer, self.due, ends)]

    def at_end(self, field: str) -> Signal:
        """A register that is high in the last cycle of each word that has ``field`` set."""
        return delay(self._m, f"{field}_pulse", self.due & self.word[field] & ~self._reset)

    @classmethod
    def lasting(cls, cycles: int, word: Word) -> list[Word]:
        """Copies of a word that last ``cycles`` at least."""
        spans = (min(cycles - start, cls.LONGEST) for start in range(0, cycles, cls.LONGEST))
        return [{**word, "wait": max(span - cls.SHORTEST, 0)} for span in spans]

    @classmethod
    def cycles(cls, words: Sequence[Word]) -> int:
        return sum(cls.SHORTEST + word.get("wait", 0) for word in words)


class RomMicrocode(_Program):
    """Long programs, in block RAM. A word runs ``1 + repeats`` times; nothing moves while ``go`` is low.

    ``ahead`` and ``index_ahead`` are a cycle early, in time to address other block RAMs and to jump.
    A word's bits beyond ``ram_bits`` come from logic.
    """

    def __init__(
        self,
        m: Module,
        routines: Routines,
        fields: Collection[str] = (),
        *,
        go: Value,
        reset: Value,
        ram_bits: int | None = None,
    ) -> None:
        super().__init__(m, routines, ["repeats", *fields])
        address = Signal(range(len(self._codes)), name="address")
        self._target = Signal.like(address, name="target")
        self.index_ahead = Signal(len(self.word.repeats), name="index_ahead")
        self.index = Signal.like(self.index_ahead, name="index")

        upcoming = Signal.like(address)
        width = min(self._layout.size, ram_bits or self._layout.size)
        rom = Rom([code % (1 << width) for code in self._codes], width)
        bits: Value = connect(m, "microcode", rom, Mux(reset, Const(0), upcoming))
        if spare := self._layout.size - width:
            rest = Lookup([code >> width for code in self._codes], spare)
            bits = Cat(bits, connect(m, "microcode_rest", rest, address))
        self.ahead: Any = self._layout(bits)
        ends = self.index_ahead == self.ahead.repeats
        m.d.comb += [self._target.eq(address + 1), upcoming.eq(Mux(go & ends, self._target, address))]
        m.d.sync += address.eq(upcoming)
        with m.If(go):
            m.d.sync += [
                self.index_ahead.eq(Mux(ends, 0, self.index_ahead + 1)),
                self.index.eq(self.index_ahead),
                self.word.eq(self.ahead),
            ]

    def jump(self, routine: str) -> None:
        """Go to a routine after the word that is ``ahead``."""
        self._m.d.comb += self._target.eq(self._starts[routine])

    @staticmethod
    def cycles(words: Sequence[Word]) -> int:
        return sum(1 + word.get("repeats", 0) for word in words)
