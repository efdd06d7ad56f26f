"""What Streebog's profiles share: the layers, the model's state and the ports."""

from dataclasses import replace

from ..common import layers
from ..common.core import Core, message
from ..common.style import Style
from .constants import ROUND_CONSTANTS

BITS = 512
LPS = (("pi",), lambda byte: 8 * (byte % 8) + byte // 8, ("streebog-l",))
CONSTANTS = [int.from_bytes(constant, "little") for constant in ROUND_CONSTANTS]
H, LENGTH, TOTAL, BLOCK, SIZE = range(0, 5 * BITS // 8, BITS // 8)
"""Byte offsets in the C model's state."""


class StreebogCore(Core):
    """Both digest sizes: ``variant`` on a message's first beat is 0 for 256 bits and 1 for 512.

    The next message enters after the digest has left. No output depends combinationally on an input.
    """

    kind = "hash"
    algorithms = ("streebog-256", "streebog-512")
    block_bits = BITS
    functions = layers.function_names(LPS)

    def __init__(self, beat_bits: int, style: Style | None, pick: str) -> None:
        self.style = replace(style or Style(), pick=pick)
        super().__init__(i=message(beat_bits) | {"variant": 1}, o=message(beat_bits))
