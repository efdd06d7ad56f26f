"""Strumok (DSTU 8845:2019)."""

from amaranth import Module, Mux, Signal, Value

from ...networks.constants import KALYNA_FIELD
from ...networks.functions import gf256_multiply
from ...support.errors import CiphersliceError
from ..common import layers
from ..common.core import (
    MESSAGE,
    WORD,
    Core,
    StateMap,
    Timing,
    byte_mask,
    kept_bytes,
    offer,
    shift_in,
    transfers,
)
from ..common.keys import KeyRegister
from ..common.layers import RoundRegister, Style
from ..common.microcode import Microcode, Word
from ..kalyna import MIX, SBOXES

# The key words of s0 to s15; "~" inverts one and "v" XORs the next IV word into it.
_LOAD = {
    256: "3v 2 1v 0v 3 2v ~1 ~0 3 2 ~1 0 3 ~2 1 ~0",
    512: "7v 6 5 4v 3 2v 1 ~0 4v ~6 5 ~7 3 2 ~1 0",
}
_ALPHA = 0xD73F04125E000004
_ALPHA_INVERSE = 0x47FCC6018A990000
_INIT_STEPS = 32


def _scale(factor: Value, word: int) -> Value:
    """Each byte of a constant ``word`` multiplied by the byte ``factor``."""
    products = (
        bytes(gf256_multiply(byte, 1 << bit, KALYNA_FIELD) for byte in word.to_bytes(8)) for bit in range(8)
    )
    return layers.combine(factor, [int.from_bytes(product) for product in products], WORD)


class Strumok(Core):
    """A word a cycle. Each message starts with four beats on ``iv``, and a key stays for any number of messages.

    A key is taken between messages, and goes first if it is offered together with an IV.
    ``o`` repeats each beat's ``last`` and says in ``keep`` which bytes count; the others are zero.
    ``i.ready`` depends combinationally on ``o.ready``, and ``iv.ready`` on ``key.valid``.
    """

    kind = "stream"
    block_bits = WORD
    functions = (*SBOXES, *MIX)
    timing = Timing(wipe=1, key_setup=1, iv_setup=16 + _INIT_STEPS + 1, latency=1, block=1)
    state_map = StateMap("steps", (("lfsr", None), ("r1", None), ("r2_unmixed", "kalyna-inv-mds")))

    def __init__(self, key_bits: int, *, style: Style | None = None) -> None:
        if key_bits not in _LOAD:
            raise CiphersliceError(f"a Strumok key has 256 or 512 bits, not {key_bits!r}")
        self.algorithms = (f"strumok-{key_bits}",)
        self.key_bits, self.style = key_bits, style or Style()
        super().__init__(key={"data": WORD}, iv={"data": WORD}, i=MESSAGE, o=MESSAGE)

    def _program(self) -> dict[str, list[Word]]:
        load = [
            {
                "load": 1,
                "idle": n == 0,
                "key_word": int(text.strip("~v")),
                "invert": "~" in text,
                "iv": "v" in text,
            }
            for n, text in enumerate(_LOAD[self.key_bits].split())
        ]
        return {"load": [*load, *[{"init": 1}] * _INIT_STEPS, {}, {"run": 1}]}

    def build(self, m: Module) -> None:
        code = Microcode(m, self._program())
        word, beat = code.word, self.i.payload
        key = KeyRegister(m, self.key, self.key_bits)

        m.d.comb += [
            self.key.ready.eq(word.idle),
            self.iv.ready.eq(word.iv & key.complete & ~transfers(self.key)),
            self.i.ready.eq(word.run & (~self.o.valid | self.o.ready)),
        ]
        sets_up = ~word.run & (~word.iv | transfers(self.iv))
        shifts = sets_up | transfers(self.i)
        steps = Signal()
        m.d.comb += steps.eq(shifts & ~word.load)
        with m.If(sets_up):
            m.d.sync += code.step()
        with m.If(transfers(self.i) & beat.last):
            m.d.sync += code.jump("load")

        lfsr = Signal(16 * WORD)
        s = [lfsr.word_select(n, WORD) for n in range(16)]
        r1 = RoundRegister(WORD, "r1", self.style)
        # The register sits between T's S-boxes and its mixing, which evens out the two halves of the loop.
        r2_unmixed = Signal(WORD)
        substituted = layers.apply(m, "substitute", [SBOXES], r1.source, self.style)
        r2 = layers.apply(m, "mix", [MIX], r2_unmixed, self.style)
        f = (s[15] + r1.value)[:WORD] ^ r2

        feedback = s[0].shift_left(8)[:WORD] ^ _scale(s[0][-8:], _ALPHA) ^ s[13]
        feedback ^= s[11][8:] ^ _scale(s[11][:8], _ALPHA_INVERSE)
        loaded = key.value.word_select(word.key_word, WORD) ^ word.invert.replicate(WORD)
        loaded ^= Mux(word.iv, self.iv.payload.data, 0)
        with m.If(shifts):
            m.d.sync += shift_in(lfsr, Mux(word.load, loaded, feedback) ^ Mux(word.init, f, 0))
        r1.drive(m, (r2 + s[13])[:WORD], enable=steps, clear=self.wiping | word.load & shifts)
        with m.If(word.load & shifts):
            m.d.sync += r2_unmixed.eq(0)
        with m.Elif(steps):
            m.d.sync += r2_unmixed.eq(substituted)

        keep = kept_bytes(beat)
        output = (beat.data ^ s[0] ^ f) & byte_mask(keep)
        offer(m, self.o, transfers(self.i), data=output, keep=keep, last=beat.last)
