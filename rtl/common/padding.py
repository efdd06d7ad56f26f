"""Padding a message to whole blocks."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from . import layers
from .core import byte_mask, kept_bytes, transfers


class Padder:
    """Turns a message stream into blocks of words: the message, a marker byte, then zeros.

    While ``wanted`` is high, ``strobe`` says that ``word`` is the block's next word.
    ``ends_block`` comes with the last word of a block, and ``ends_message`` with that of the last block.
    ``size`` is the number of message bytes in the block, until the next one starts.
    """

    def __init__(self, m: Module, port: Any, *, wanted: Value, words: int, marker: int) -> None:
        size = len(port.payload.keep)
        self._index = index = Signal(range(words), name="word_index")
        padding = Signal(name="padding")
        marker_due = Signal(name="marker_due")
        self.size = Signal(range(words * size + 1), name="block_size")

        self._kept = kept = Mux(padding, 0, kept_bytes(port.payload))
        marker_at = Cat(~padding | marker_due, kept[:-1]) & ~kept
        markers = Const(int.from_bytes(bytes([marker]) * size), 8 * size)
        self.word = port.payload.data & byte_mask(kept) | markers & byte_mask(marker_at)

        m.d.comb += port.ready.eq(wanted & ~padding)
        self.available = padding | port.valid
        self.strobe = wanted & self.available
        self.ends_block = self.strobe & (index == words - 1)
        self.ends_message = self.ends_block & self._closes()

        with m.If(self.strobe):
            m.d.sync += [index.eq(Mux(self.ends_block, 0, index + 1)), marker_due.eq(kept[-1])]
            self._measures = ~padding | marker_due
            with m.If(self._measures):
                # `marker_at` is one-hot, or zero when the whole word counts.
                bits = range((size - 1).bit_length())
                offset = Cat(Cat(marker_at[n] for n in range(size) if n >> bit & 1).any() for bit in bits)
                self._measured = Cat(offset, Mux(kept[-1], index + 1, index))
                m.d.sync += self.size.eq(self._measured)
        with m.If(self.ends_message):
            m.d.sync += padding.eq(0)
        with m.Elif(transfers(port) & port.payload.last):
            m.d.sync += padding.eq(1)

    def _closes(self) -> Value:
        """In a block's last word, whether it is the message's last block."""
        return ~self._kept[-1]


class LengthPadder(Padder):
    """Kupyna's padding: the last block ends with the length in bits, and may be one more block for that.

    ``counts`` is a pulse after each block and before the next, and ``clear`` forgets the length.
    """

    LENGTH_BYTES = 12
    _PART_BITS = 22

    def __init__(
        self, m: Module, port: Any, *, wanted: Value, words: int, counts: Value, clear: Value
    ) -> None:
        self._fits, whole = Signal(name="length_fits"), Signal(name="whole_block")
        super().__init__(m, port, wanted=wanted, words=words, marker=0x80)
        size, index, kept = len(port.payload.keep), self._index, self._kept
        start = words * size - self.LENGTH_BYTES
        last_word, last_byte = divmod(start - 1, size)  # The last place for the marker.
        fits_now = (index == last_word) & ~kept[last_byte]
        with m.If(self.strobe):
            m.d.sync += [self._fits.eq(~self.ends_block & (self._fits | fits_now)), whole.eq(kept[-1])]

        # The carry takes a cycle for each part, and is done long before the length is needed.
        blocks, carry = Signal(8 * (self.LENGTH_BYTES - 1), name="blocks", reset_less=True), counts & whole
        for part in (blocks[low : low + self._PART_BITS] for low in range(0, len(blocks), self._PART_BITS)):
            total = part + carry
            m.d.sync += part.eq(Mux(clear, 0, total[:-1]))
            carry = layers.delay(m, "blocks_carry", total[-1] & ~clear)

        bits = (words * size - 1).bit_length()
        rest = Mux(self._measures, self._measured, self.size) if start % size else self.size
        trailer = Cat(Const(0, 8 * start + 3), rest[:bits], blocks)
        chosen = (
            (fits_now if n == last_word else self._fits & (index == n), trailer.word_select(n, 8 * size))
            for n in range(start // size, words)
        )
        self.word |= layers.any_of(*chosen)

    def _closes(self) -> Value:
        return self._fits
