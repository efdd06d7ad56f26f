"""Strumok at a word a cycle."""

from amaranth import Module, Mux, Signal

from ..common import layers
from ..common.core import WORD, Place, StateMap, Timing, shift_in, transfers, words
from ..common.keys import KeyRegister
from ..common.microcode import Microcode, Word
from ..common.style import Style
from ..kalyna import MIX, SBOXES
from .definition import INIT_STEPS, R1, R2, StrumokCore, over_alpha, times_alpha


class IterativeStrumok(StrumokCore):
    """A word a cycle. ``iv.ready`` depends combinationally on ``key.valid``."""

    timing = Timing(wipe=17, key_setup=1, iv_setup=16 + INIT_STEPS + 1, latency=1, block=1)
    state_map = StateMap("steps", (Place("lfsr", (0,)), Place("r1", (R1,)), Place("r2", (R2,))))

    def __init__(self, key_bits: int, *, style: Style | None = None) -> None:
        super().__init__(key_bits, WORD, style, "shallowest")

    def _program(self) -> dict[str, list[Word]]:
        load: list[Word] = [
            {"load": 1, "idle": n == 0, "key_word": 1 << load.key_word, "invert": load.invert, "iv": load.iv}
            for n, load in enumerate(self._loads)
        ]
        # Shifting zeros in clears the register, with no reset to reach every bit of it.
        wipe: list[Word] = [{"load": 1}] * len(load)
        return {"wipe": wipe, "load": [*load, *[{"init": 1}] * INIT_STEPS, {}, {"run": 1}]}

    def build(self, m: Module) -> None:
        code = Microcode(m, self._program())
        word = code.word
        key = KeyRegister(m, self.key, self.key_bits, clear=self.wiping)
        m.d.comb += [
            self.key.ready.eq(word.idle),
            self.iv.ready.eq(word.iv & key.complete & ~transfers(self.key)),
        ]
        sets_up = ~word.run & (~word.iv | transfers(self.iv))
        shifts = sets_up | transfers(self.i)
        steps = Signal()
        m.d.comb += steps.eq(shifts & ~word.load)
        with m.If(sets_up):
            code.step()
        with m.If(transfers(self.i) & self.i.payload.last):
            code.jump("load")

        lfsr = Signal(16 * WORD, reset_less=True)
        r1 = Signal(WORD, reset_less=True)
        r2 = Signal(WORD)
        s = words(lfsr)
        # The register sits inside T, which evens out the two halves of the loop through r1 and r2.
        # The low bits of r2 have the longest way to go through the adder.
        controls = {"enable": steps, "clear": word.load}
        m.d.comb += r2.eq(layers.straddle(m, [SBOXES, MIX], r1, self.style, urgent=16, **controls))
        layers.load(m, r1, (r2 + s[13])[:WORD], **controls)
        total = (s[15] + r1)[:WORD]

        feedback = times_alpha(s[0]) ^ over_alpha(s[11]) ^ s[13]
        loaded = layers.any_of(*zip(word.key_word, words(key.value), strict=True))
        early = Mux(word.iv, self.iv.payload.data, 0) ^ word.invert.replicate(WORD)
        early ^= Mux(word.load, 0, feedback)
        newest = layers.xor_in(m, "newest", loaded ^ early, word.init, [r2, total], self.style)
        with m.If(shifts):
            m.d.sync += shift_in(lfsr, newest)
        self._encrypt(m, s[0], r2, total, wanted=word.run)
