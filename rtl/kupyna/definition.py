"""What Kupyna's profiles share: the sizes, the layers, the constants and the model's state."""

from dataclasses import replace

from amaranth import Cat, Const, Mux, Value

from ...support.errors import CiphersliceError
from ..common import layers
from ..common.core import Core, message
from ..common.style import Style
from ..kalyna import MIX, SBOXES

H, BLOCK, COUNT = 0, 128, 256
"""Byte offsets in the C model's state."""


class KupynaCore(Core):
    """The next message enters after the digest has left. No output depends combinationally on an input."""

    kind = "hash"
    functions = layers.function_names((SBOXES, MIX))

    def __init__(self, digest_bits: int, beat_bits: int, style: Style | None, pick: str) -> None:
        if digest_bits not in range(8, 513, 8):
            raise CiphersliceError(f"Kupyna's digest is a multiple of 8 bits up to 512, not {digest_bits}")
        self.algorithms, self.style = (f"kupyna-{digest_bits}",), replace(style or Style(), pick=pick)
        self.digest_bits = digest_bits
        self.block_bits, self.rounds, last_shift = (512, 10, 7) if digest_bits <= 256 else (1024, 14, 11)
        self.columns = self.block_bits // 64
        self.seed = size = self.block_bits // 8
        shifts = (*range(7), last_shift)
        self.layers = (SBOXES, lambda byte: (byte - 8 * shifts[byte % 8]) % size, MIX)
        super().__init__(i=message(beat_bits), o=message(beat_bits))

    def xored(self, column: Value | int, when: Value, number: Value) -> Value:
        """P's constant for a column, or zero. The round's ``number`` is zero unless ``when``."""
        return Cat(number[:4], Mux(when, column, Const(0, 4))[:4])

    def added(self, column: Value | int, when: Value, number: Value) -> Value:
        """Q's, likewise."""
        return Cat(Mux(when, 0xF0F0F0F0F0F0F3, 0), self.xored(self.columns - 1 ^ column, when, number))
