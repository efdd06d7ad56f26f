"""Between a bus's 32-bit words and a core's beats."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ..common.core import NARROW, transfers
from ..modes.protocol import Part

ENTRY = data.StructLayout({"data": NARROW, "keep": 4, "part": 2, "last": 1})
"""Up to four bytes of a message."""


class Staging(wiring.Component):
    """Write-only words that arrive in any order. ``send`` streams them all out in order and forgets them.

    A word that was not written goes out with no bytes. ``scrub`` overwrites a word a cycle with ``data``.
    """

    o: Any
    write: Signal
    index: Signal
    data: Signal
    send: Signal
    scrub: Signal
    written: Signal
    busy: Signal

    def __init__(self, words: int) -> None:
        inputs = {
            "write": In(1),
            "index": In(range(words)),
            "data": In(NARROW),
            "send": In(1),
            "scrub": In(1),
        }
        super().__init__(inputs | {"written": Out(words), "busy": Out(1), "o": Out(stream.Signature(ENTRY))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Memory(shape=NARROW, depth=1 << len(self.index), init=[])
        writer, reader = ram.write_port(), ram.read_port()
        position, entry = Signal.like(self.index), self.o.payload
        m.d.comb += [
            writer.en.eq(self.write | self.scrub),
            writer.addr.eq(Mux(self.scrub, position, self.index)),
            writer.data.eq(self.data),
            reader.addr.eq(position),
            entry.data.eq(Mux(self.written[0], reader.data, 0)),
            entry.keep.eq(self.written[0].replicate(4)),
            entry.part.eq(Part.HEADER),
            entry.last.eq(position == len(self.written) - 1),
        ]
        with m.If(self.write):
            m.d.sync += self.written.eq(self.written | 1 << self.index)
        with m.If(self.send):
            m.d.sync += [self.busy.eq(1), position.eq(0)]
        with m.If(self.scrub | transfers(self.o)):
            m.d.sync += position.eq(position + 1)
        # The RAM takes a cycle for each word.
        m.d.sync += self.o.valid.eq(self.busy & ~transfers(self.o))
        with m.If(transfers(self.o)):
            m.d.sync += [self.written.eq(self.written[1:]), self.busy.eq(~entry.last)]
        return m


class Packer(wiring.Component):
    """Gathers entries into beats. A beat leaves when it is full or ends a message.

    With ``parts``, no beat but a header may be empty, so each waits until the next entry shows that it ends.
    """

    i: Any
    o: Any

    def __init__(self, bits: int, *, parts: bool = False) -> None:
        self._words, self._parts = bits // NARROW, parts
        beat = data.StructLayout({"data": bits, "keep": bits // 8, "part": 2, "last": 1})
        super().__init__({"i": In(stream.Signature(ENTRY)), "o": Out(stream.Signature(beat))})
        self.held = Signal()
        """A beat has begun."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        entry, beat = self.i.payload, self.o.payload
        place = Signal(self._words, init=1)  # One-hot, and zero once no more bytes can join.
        has_bytes = entry.keep[0]
        joins = ~has_bytes | ~self.held | place.any() & (entry.part == beat.part) if self._parts else Const(1)
        m.d.comb += self.i.ready.eq(~self.o.valid & joins)

        with m.If(transfers(self.i)):
            m.d.sync += beat.last.eq(entry.last)
            with m.If(has_bytes | ~self.held & (entry.part == Part.HEADER) & ~entry.last):
                m.d.sync += [self.held.eq(1), beat.part.eq(entry.part)]
            with m.If(has_bytes):
                m.d.sync += place.eq(Mux(entry.keep[-1], place.shift_left(1), 0))
            for word in range(self._words):
                with m.If(place[word]):
                    m.d.sync += beat.data.word_select(word, NARROW).eq(entry.data)
                    m.d.sync += beat.keep.word_select(word, 4).eq(entry.keep)
            m.d.sync += self.o.valid.eq(entry.last | (0 if self._parts else place[-1] & has_bytes))
        with m.Elif(self.i.valid & ~joins):
            m.d.sync += self.o.valid.eq(1)
        with m.If(transfers(self.o)):
            m.d.sync += [self.o.valid.eq(0), self.held.eq(0), place.eq(1), beat.keep.eq(0)]
        return m


def unpack(m: Module, port: Any, fields: dict[str, int], sink: Any) -> None:
    """Give ``sink`` each word of a core's results that has bytes in it."""
    words = fields["data"] // NARROW
    index = Signal(range(words), name="out_word")
    kept: Value = Cat(port.payload.keep[::4], 0) if "keep" in fields else Const((1 << words) - 1, words + 1)
    m.d.comb += [
        sink.valid.eq(port.valid & kept[0]),
        sink.payload.eq(port.payload.data.word_select(index, NARROW)),
        port.ready.eq(sink.ready & ~kept[1:].bit_select(index, 1)),
    ]
    with m.If(port.valid & sink.ready):
        m.d.sync += index.eq(Mux(port.ready, 0, index + 1))
