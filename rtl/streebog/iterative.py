"""Streebog with one whole LPS."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..common import layers
from ..common.cells import Lookup, connect
from ..common.core import WORD, Place, StateMap, Timing, flags, shift_in, transfers
from ..common.microcode import Microcode, Word
from ..common.padding import Padder
from ..common.style import Style
from .definition import BITS, BLOCK, CONSTANTS, LENGTH, LPS, SIZE, TOTAL, H, StreebogCore

_WORDS = BITS // WORD
_STEPS = 27
_SHORT_SEED = Const(int.from_bytes(b"\1" * (BITS // 8)), BITS)
_TALLY = range(2, 2 + _WORDS + 1)


def _compression() -> list[Word]:
    """L yields round key k_i in step 2i - 1, and its data in step 2i. Step 0 is the idle word."""
    return [
        {
            "rounds": 1,
            "round": n // 2 + 1 if n < 24 else 0,
            "adds_key": n % 2 == 0,
            "flushes": n == 1,
            "adds_block": n == 1,
            "saves": n == 1,
            "adds_saved": n == _STEPS - 2,
            "tally_next": n == _TALLY[0] - 1,
            "tallies": n in _TALLY,
            "tally_ends": n == _TALLY[-1],
            "ends": n == _STEPS - 1,
        }
        for n in range(1, _STEPS)
    ]


def _serial_sum(m: Module, name: str, word: Any, a: Value, b: Value) -> Value:
    """One word of a 512-bit sum."""
    carry = Signal(name=f"{name}_carry")
    total, carry_out = layers.add(a, b, carry)
    m.d.sync += carry.eq(carry_out & word.tallies)
    return total


class IterativeStreebog(StreebogCore):
    """One LPS in two stages serves the key and the data in turn, while the next block is gathered."""

    timing = Timing(wipe=_WORDS + 4, latency=_WORDS + 4 * _STEPS + 2, block=_STEPS)
    state_map = StateMap(
        "starts",
        (
            Place("state", (H, LENGTH)),
            Place("length", (LENGTH,)),
            Place("total", (TOTAL,)),
            Place("block", (BLOCK,)),
            Place("block_size", (SIZE,)),
        ),
    )

    def __init__(self, *, style: Style | None = None) -> None:
        super().__init__(WORD, style, "shallowest")

    def build(self, m: Module) -> None:
        erase = {"erases": 1, "flushes": 1}
        code = Microcode(
            m,
            {
                "erase": [
                    *[{**erase, "tallies": 1}] * (_WORDS + 1),
                    {**erase, "saves": 1},
                    {"erased": 1, "flushes": 1},
                ],
                "seed": [{"seeds": 1, "flushes": 1, "rounds": 1}],
                "idle": [{"idle": 1, "round": 1}],
                "compress": _compression(),
                "digest": [{"saves": 1}, {"emits": 1}],
            },
        )
        word = code.word
        state, saved, length, total, block = (
            Signal(BITS, name=name, reset_less=True)
            for name in ("state", "saved", "length", "total", "block")
        )
        gathering, fresh, short, arrives, completes = flags("gathering fresh short arrives completes")
        loaded = Signal()  # `block` awaits its compression.
        # What follows the block that is being compressed. With none set, more of the message does.
        length_next, total_next, digest_next, finishing = flags(
            "length_next total_next digest_next finishing"
        )

        starts = Signal()
        digest_word = Signal(range(_WORDS))
        last = digest_word == _WORDS - 1
        m.d.comb += starts.eq(word.idle & loaded)
        with m.If(word.ends & ~finishing):
            code.jump("idle")
        with m.Elif(transfers(self.o) & last):
            code.jump("erase")
        with m.Elif(starts | ~word.idle & ~word.emits & (~word.seeds | completes)):
            code.step()
        with m.If(starts):
            m.d.sync += loaded.eq(0)

        padder = Padder(m, self.i, wanted=gathering, words=_WORDS, marker=1)
        padded = layers.delay(m, "padded", Mux(gathering, padder.word, 0))
        m.d.sync += [arrives.eq(padder.strobe), completes.eq(padder.ends_block)]
        with m.If(padder.ends_block):
            m.d.sync += [gathering.eq(0), length_next.eq(padder.ends_message)]
        with m.If(completes):
            m.d.sync += loaded.eq(1)
        with m.If(word.erased):
            m.d.sync += [gathering.eq(1), fresh.eq(1), finishing.eq(0)]
        with m.If(fresh & transfers(self.i)):
            # The short digest starts from 01 in every byte, and is the second half of h.
            m.d.sync += [fresh.eq(0), short.eq(~self.i.payload.variant)]
            m.d.sync += digest_word.eq(Cat(0, 0, ~self.i.payload.variant))

        # Once the rounds have read the block, it and both sums go round a word at a time.
        # New words come a cycle late, so the first to be shifted in is shifted out again.
        bits = layers.delay(m, "bits", Mux(word.tally_next, padder.size.shift_left(3), Const(0, WORD)))
        closing = total_next | digest_next | word.erases
        length_sum = _serial_sum(m, "length", word, length[:WORD], bits)
        total_sum = _serial_sum(m, "total", word, total[:WORD], block[:WORD])
        length_word = layers.delay(m, "length_word", length_sum)
        kept_length = layers.delay(m, "kept_length", Mux(length_next | closing, 0, length_sum))
        kept_total = layers.delay(m, "kept_total", Mux(closing, 0, total_sum))
        old_total = layers.delay(m, "old_total", total[:WORD])
        with m.If(word.tallies):
            m.d.sync += [shift_in(length, kept_length), shift_in(total, kept_total)]
        with m.If(word.tallies | arrives):
            closing_word = Mux(word.erases, 0, Mux(total_next, old_total, length_word))
            m.d.sync += shift_in(block, Mux(word.tallies, closing_word, padded))
        with m.If(word.tally_ends):
            m.d.sync += [
                Cat(length_next, total_next, digest_next, finishing).eq(
                    Cat(0, length_next, total_next, digest_next)
                ),
                loaded.eq(length_next | total_next),
                gathering.eq(~length_next & ~closing),
            ]

        # Between blocks `state` is h ^ N. `saved` makes that h ^ m ^ the new N, or carries the digest out.
        changed = layers.delay(m, "changed", saved[:WORD] ^ length[:WORD] ^ block[:WORD])
        with m.If(word.saves):
            m.d.sync += saved.eq(state)
        with m.Elif(word.tallies | transfers(self.o)):
            m.d.sync += shift_in(saved, changed ^ kept_length)
        ones = layers.delay(m, "ones", word.seeds & short & ~completes)
        extra = layers.any_of((word.adds_block, block), (word.adds_saved, saved), (ones, _SHORT_SEED))
        self._compress(m, word, state, extra)

        beat = self.o.payload
        with m.If(word.emits):
            digest = Mux(short, saved[BITS // 2 :][:WORD], saved[:WORD])
            m.d.comb += [self.o.valid.eq(1), beat.data.eq(digest), beat.keep.eq(-1), beat.last.eq(last)]
        with m.If(transfers(self.o)):
            m.d.sync += digest_word.eq(digest_word + 1)

    def _compress(self, m: Module, word: Any, state: Signal, extra: Value) -> None:
        """When the data leaves L, ``state`` is its round key XORed with the round's constant."""
        substituted = layers.substitute(m, LPS[:2], state, self.style, enable=Const(1), clear=word.flushes)
        constant = connect(m, "constants", Lookup([0, *CONSTANTS], BITS), word.round)
        addend = layers.delay(m, "known", constant ^ extra) ^ Mux(word.adds_key, state, 0)
        mixed = layers.mix_with(m, LPS[2], substituted, addend, self.style)
        layers.load(m, state, mixed, enable=word.rounds, clear=word.erases)
