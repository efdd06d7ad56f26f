"""Kuznyechik (GOST R 34.12-2015): its layers, key schedule and rounds."""

from ...networks import functions
from ..common.cipher import Cipher, Op, Step
from ..common.layers import Stages

_FOUR_STEPS = ("kuznyechik-inv-r4",)


def _reverse(byte: int) -> int:
    return 15 - byte


def _schedule() -> list[Step]:
    """The Feistel halves take turns in the pair of slots where they end up as round keys."""

    def slot(iteration: int) -> int:
        return 2 * ((iteration + 7) // 8) + iteration % 2

    turn = Step(Op.TAKE_KEY, rotate_key=True)
    steps = [turn, turn, turn, Step(Op.TAKE_KEY, rotate_key=True, store=slot(-1)), Step(Op.TAKE_KEY)]
    for n in range(32):
        steps += [Step(Op.XOR, constant=n + 1, store=slot(n)), Step(Op.FORWARD, slot(n - 1))]
    return [*steps, Step(Op.CLEAR, store=slot(32))]


def kuznyechik() -> Cipher:
    linear = functions.named("kuznyechik-l")
    return Cipher(
        name="kuznyechik",
        block_bits=128,
        key_bits=256,
        forward=(("pi",), ("kuznyechik-l",)),
        inverse=(("kuznyechik-inv-l",), ("pi-inv",)),
        # The feedback is a palindrome, so L is its own inverse on the reversed block.
        mirror=_reverse,
        narrow=((("pi",), _reverse, _FOUR_STEPS, _reverse), (_FOUR_STEPS, ("pi-inv",))),
        stages=Stages(substitution=4, linear=2),
        unrolled_stages=(Stages(substitution=3, linear=4, open_end=True), Stages(substitution=4, linear=4)),
        # C_i is L of i in the last byte, so the bits of i select among six vectors.
        constants=[linear(1 << 120 + bit) for bit in range(6)],
        schedule=_schedule(),
        encrypt=[Step(Op.XOR, 0), *(Step(Op.FORWARD, n) for n in range(1, 10))],
        decrypt=[Step(Op.XOR, 9), *(Step(Op.INVERSE, n) for n in range(8, -1, -1))],
    )
