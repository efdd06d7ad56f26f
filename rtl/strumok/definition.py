"""What Strumok's profiles share: the standard's constants and linear maps, and the ports."""

from dataclasses import dataclass, replace

from amaranth import Module, Value

from ...networks.constants import KALYNA_FIELD
from ...networks.functions import gf256_multiply
from ...support.errors import CiphersliceError
from ..common import layers
from ..common.core import WORD, Core, byte_mask, kept_bytes, message, offer, transfers
from ..common.style import Style
from ..kalyna import MIX, SBOXES

INIT_STEPS = 32
R1, R2 = 128, 136
"""Byte offsets in the C model's state, after the sixteen words of the shift register."""

# The key words of s0 to s15; "~" inverts one and "v" XORs the next IV word into it.
_LOAD = {
    256: "3v 2 1v 0v 3 2v ~1 ~0 3 2 ~1 0 3 ~2 1 ~0",
    512: "7v 6 5 4v 3 2v 1 ~0 4v ~6 5 ~7 3 2 ~1 0",
}


@dataclass(frozen=True)
class Load:
    key_word: int
    invert: bool
    iv: bool


def _scale(factor: Value, word: int) -> Value:
    """Each byte of a constant ``word`` multiplied by the byte ``factor``."""
    products = (
        bytes(gf256_multiply(byte, 1 << bit, KALYNA_FIELD) for byte in word.to_bytes(8)) for bit in range(8)
    )
    return layers.combine(factor, [int.from_bytes(product) for product in products], WORD)


def times_alpha(word: Value) -> Value:
    return word.shift_left(8)[:WORD] ^ _scale(word[-8:], 0xD73F04125E000004)


def over_alpha(word: Value) -> Value:
    return word[8:] ^ _scale(word[:8], 0x47FCC6018A990000)


class StrumokCore(Core):
    """Each message starts with 256 bits on ``iv``, and a key stays for any number of messages.

    A key is taken between messages, and goes first if it is offered together with an IV.
    ``o`` repeats each beat's ``last`` and says in ``keep`` which bytes count; the others are zero.
    ``i.ready`` depends combinationally on ``o.ready``.
    """

    kind = "stream"
    block_bits = WORD
    functions = (*SBOXES, *MIX)

    def __init__(self, key_bits: int, beat_bits: int, style: Style | None, pick: str) -> None:
        if key_bits not in _LOAD:
            raise CiphersliceError(f"a Strumok key has 256 or 512 bits, not {key_bits!r}")
        self.algorithms = (f"strumok-{key_bits}",)
        self.key_bits, self.style = key_bits, replace(style or Style(), pick=pick)
        self._loads = [
            Load(int(text.strip("~v")), "~" in text, "v" in text) for text in _LOAD[key_bits].split()
        ]
        beat = {"data": beat_bits}
        super().__init__(key=beat, iv=beat, i=message(beat_bits), o=message(beat_bits))

    def _encrypt(self, m: Module, early: Value, *late: Value, wanted: Value) -> None:
        """The keystream is the XOR of ``early`` and ``late``."""
        beat = self.i.payload
        keep = kept_bytes(beat)
        m.d.comb += self.i.ready.eq(wanted & (~self.o.valid | self.o.ready))
        data = (beat.data ^ early) & byte_mask(keep)
        if late:
            data = layers.xor_in(m, "output", data, byte_mask(keep), late, self.style)
        offer(m, self.o, transfers(self.i), data=data, keep=keep, last=beat.last)
