"""Streebog (GOST R 34.11-2012)."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..common import layers
from ..common.cells import Lookup
from ..common.core import MESSAGE, WORD, Core, StateMap, Timing, shift_in, transfers
from ..common.layers import RoundRegister, Style
from ..common.microcode import Microcode, Word
from ..common.padding import Padder
from .constants import ROUND_CONSTANTS

_BITS, _WORDS = 512, 8
_SUBSTITUTE = (("pi",),)
_MIX = (lambda byte: 8 * (byte % 8) + byte // 8, ("streebog-l",))
_TALLY_START = 3
_STEPS = 28


def _compression() -> list[Word]:
    """L yields round key k_i in step 2i - 1 and the data that it is for in step 2i."""
    return [
        {
            "round": n // 2 + 1 if n % 2 == 0 and n < 24 else 0,
            "holds_key": n % 2 == 1 and n < 26,
            "flushes": n == 1 or n >= 26,
            "takes_block": n == 2,
            "updates": n in (2, 27),
            "tally_starts": n == _TALLY_START,
            "tallies": 0 <= n - _TALLY_START < _WORDS,
            "tally_ends": n == _TALLY_START + _WORDS - 1,
            "ends": n == _STEPS - 1,
        }
        for n in range(_STEPS)
    ]


def _serial_sum(m: Module, name: str, word: Any, a: Value, b: Value) -> Value:
    """One word of a 512-bit sum. The carry enters as a low bit of both terms, and none outlives the tally."""
    carry = Signal(name=f"{name}_carry")
    total = Cat(carry, a) + Cat(carry, b)
    m.d.sync += carry.eq(total[WORD + 1] & word.tallies & ~word.tally_ends)
    return total[1 : WORD + 1]


class Streebog(Core):
    """Both digest sizes: ``variant`` on a message's first beat is 0 for 256 bits and 1 for 512.

    One LPS in two stages serves the key and the data in turn, while the next block is gathered.
    The digest leaves as 4 or 8 beats, and the next message enters after it.
    No output depends combinationally on an input.
    """

    kind = "hash"
    algorithms = ("streebog-256", "streebog-512")
    block_bits = _BITS
    functions = layers.function_names(_SUBSTITUTE, _MIX)
    timing = Timing(wipe=1, latency=_WORDS + 4 * (_STEPS + 1), block=_STEPS + 1)
    state_map = StateMap("starts", (("h", None), ("length", None), ("total", None), ("block", None)))

    def __init__(self, *, style: Style | None = None) -> None:
        self.style = style or Style()
        super().__init__(i=MESSAGE | {"variant": 1}, o=MESSAGE)

    def build(self, m: Module) -> None:
        code = Microcode(m, {"idle": [{"idle": 1, "flushes": 1}], "compress": _compression()})
        word = code.word
        h, length, total, block = (Signal(_BITS, name=name) for name in ("h", "length", "total", "block"))
        fresh = Signal(init=1)
        loaded = Signal()  # `block` awaits its compression.
        gathering = Signal(init=1)
        # What follows the block that is being compressed. With none set, more of the message does.
        length_next, total_next, digest_next = Signal(), Signal(), Signal()

        starts = Signal()
        m.d.comb += starts.eq(word.idle & loaded)
        with m.If(word.ends):
            m.d.sync += code.jump("idle")
        with m.Elif(starts | ~word.idle):
            m.d.sync += code.step()
        with m.If(starts):
            m.d.sync += loaded.eq(0)

        padder = Padder(m, self.i, wanted=gathering, words=_WORDS, marker=1)
        with m.If(padder.ends_block):
            m.d.sync += [gathering.eq(0), loaded.eq(1), length_next.eq(padder.ends_message)]

        # Once the rounds have read the block, it and both sums go round a word at a time.
        bits = Mux(word.tally_starts, padder.size.shift_left(3), Const(0, WORD))
        length_word = _serial_sum(m, "length", word, length[:WORD], bits)
        total_word = _serial_sum(m, "total", word, total[:WORD], block[:WORD])
        closing = total_next | digest_next
        with m.If(word.tallies):
            m.d.sync += [
                shift_in(length, Mux(length_next | closing, 0, length_word)),
                shift_in(total, Mux(closing, 0, total_word)),
            ]
        with m.If(word.tallies | padder.strobe):
            m.d.sync += shift_in(
                block, Mux(word.tallies, Mux(closing, total[:WORD], length_word), padder.word)
            )
        finishing = Signal()
        with m.If(word.tally_ends):
            m.d.sync += [
                Cat(length_next, total_next, digest_next, finishing).eq(
                    Cat(0, length_next, total_next, digest_next)
                ),
                loaded.eq(length_next | total_next),
                gathering.eq(~length_next & ~closing),
            ]

        self._compress(m, word, starts, h, length, block)

        digest_word = Signal(range(_WORDS))
        with m.If(fresh & transfers(self.i)):
            short = ~self.i.payload.variant
            # The short digest starts from 01 in every byte, and is the second half of h.
            m.d.sync += [
                fresh.eq(0),
                h[::8].eq(short.replicate(_BITS // 8)),
                digest_word.eq(Cat(0, 0, short)),
            ]
        with m.If(word.ends & finishing):
            m.d.sync += [finishing.eq(0), self.o.valid.eq(1)]
        last = digest_word == _WORDS - 1
        with m.If(self.o.valid):
            beat = self.o.payload
            m.d.comb += [beat.data.eq(h.word_select(digest_word, WORD)), beat.keep.eq(-1), beat.last.eq(last)]
        with m.If(transfers(self.o)):
            m.d.sync += digest_word.eq(digest_word + 1)
            with m.If(last):
                m.d.sync += [self.o.valid.eq(0), h.eq(0), fresh.eq(1), gathering.eq(1)]

    def _compress(
        self, m: Module, word: Any, starts: Signal, h: Signal, length: Signal, block: Signal
    ) -> None:
        """h ^= x ^ k ^ m. The block is XORed in early, which frees its register for the next one."""
        state = RoundRegister(_BITS, "state", self.style)
        substituted, addend = Signal(_BITS), Signal(_BITS)
        constants = [0, *(int.from_bytes(constant, "little") for constant in ROUND_CONSTANTS)]
        m.submodules.constants = constant = Lookup(constants, _BITS)
        mixed = layers.apply(m, "mix", _MIX, substituted, self.style)
        entering = Mux(word.idle, h ^ length, Mux(word.takes_block, block, 0))

        m.d.comb += constant.i.eq(word.round)
        m.d.sync += [
            substituted.eq(
                Mux(word.flushes, 0, layers.apply(m, "substitute", _SUBSTITUTE, state.source, self.style))
            ),
            addend.eq(Mux(word.holds_key, mixed, constant.o)),
        ]
        state.drive(m, mixed ^ addend ^ entering, enable=starts | ~word.idle, clear=self.wiping)
        with m.If(word.updates):
            m.d.sync += h.eq(h ^ Mux(word.takes_block, block, state.value))
