"""Padding a message to whole blocks."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from .core import byte_mask, kept_bytes, transfers


class Padder:
    """Turns a message stream into blocks of words: the message, a marker byte, then zeros.

    While ``wanted`` is high, ``strobe`` says that ``word`` is the block's next word.
    ``ends_block`` comes with the last word of a block, and ``ends_message`` with that of the last block.
    ``size`` is the number of message bytes in the block, until the next one starts.
    """

    def __init__(self, m: Module, port: Any, *, wanted: Value, words: int, marker: int) -> None:
        size = len(port.payload.keep)
        index = Signal(range(words), name="word_index")
        padding = Signal(name="padding")
        marker_due = Signal(name="marker_due")
        self.size = Signal(range(words * size + 1), name="block_size")

        kept = Mux(padding, 0, kept_bytes(port.payload))
        marker_at = Cat(~padding | marker_due, kept[:-1]) & ~kept
        markers = Const(int.from_bytes(bytes([marker]) * size), 8 * size)
        self.word = port.payload.data & byte_mask(kept) | markers & byte_mask(marker_at)

        m.d.comb += port.ready.eq(wanted & ~padding)
        self.strobe = wanted & (padding | port.valid)
        self.ends_block = self.strobe & (index == words - 1)
        self.ends_message = self.ends_block & ~kept[-1]

        with m.If(self.strobe):
            m.d.sync += [index.eq(Mux(self.ends_block, 0, index + 1)), marker_due.eq(kept[-1])]
            with m.If(~padding | marker_due):
                # `marker_at` is one-hot, or zero when the whole word counts.
                bits = range((size - 1).bit_length())
                offset = Cat(Cat(marker_at[n] for n in range(size) if n >> bit & 1).any() for bit in bits)
                m.d.sync += self.size.eq(Cat(offset, Mux(kept[-1], index + 1, index)))
        with m.If(self.ends_message):
            m.d.sync += padding.eq(0)
        with m.Elif(transfers(port) & port.payload.last):
            m.d.sync += padding.eq(1)
