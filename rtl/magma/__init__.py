"""Magma (GOST R 34.12-2015) and GOST 28147-89: the round, and the order of the key's words."""

import re

from ...networks import functions
from ...networks.constants import GOST_SBOX_SETS
from ...support.errors import unknown_name
from ..common.cipher import Cipher, Op, Step
from ..common.feistel import Feistel
from ..common.layers import Stages

_FORWARD = list(range(8))
_ORDER = 3 * _FORWARD + _FORWARD[::-1]


def _cipher(name: str, rows: str, *, big_endian: bool) -> Cipher:
    def program(order: list[int]) -> list[Step]:
        """A slot holds two of the key's words, and a turn brings the second to the bottom."""
        return [Step(Op.XOR), *(Step(Op.FORWARD, word // 2, turned=word % 2 == 1) for word in order)]

    sboxes = functions.nibbles(rows)
    moves = (Step(Op.TAKE_KEY, rotate_key=True, store=slot) for slot in (None, 0, 1, 2))
    return Cipher(
        name=name,
        block_bits=64,
        key_bits=256,
        forward=(sboxes,),
        inverse=(sboxes,),
        feistel=Feistel(sboxes, rotation=11, big_endian=big_endian),
        stages=Stages(substitution=0, linear=0),
        constants=(),
        turn_bytes=4,
        schedule=[*moves, Step(Op.CLEAR, store=3)],
        encrypt=program(_ORDER),
        decrypt=program(_ORDER[::-1]),
    )


def magma() -> Cipher:
    return _cipher("magma", GOST_SBOX_SETS["tc26-z"], big_endian=True)


def gost28147(sbox_set: str) -> Cipher:
    """With a named set, or with the 128 hex digits of any other."""
    rows = GOST_SBOX_SETS.get(sbox_set, sbox_set)
    if not re.fullmatch("[0-9a-f]{128}", rows):
        raise unknown_name("S-box set", sbox_set, [*GOST_SBOX_SETS, "128 lower-case hex digits"])
    return _cipher(f"gost28147-{sbox_set}", rows, big_endian=False)
