"""Kalyna (DSTU 7624:2014): its layers, key schedule and rounds."""

from ...support.errors import CiphersliceError
from ..common.cipher import Cipher, Op, Step
from ..common.layers import Stages

SIZES = ((128, 128), (128, 256), (256, 256), (256, 512), (512, 512))
SBOXES = tuple(f"kalyna-s{row}" for row in range(4))
INVERSE_SBOXES = tuple(f"kalyna-inv-s{row}" for row in range(4))
MIX = ("kalyna-mds",)

_SEED = 1  # The first of the cipher's constants; even key i adds constant 1 + i/2.


def _schedule(columns: int, key_words: int, rounds: int) -> list[Step]:
    """Even round key i goes to slot i/2. Odd keys are turns of these, so they are not stored."""
    even_keys = rounds // 2 + 1
    kt, q = even_keys, even_keys + 1
    first_half, second_half = 0, 1  # Borrowed until KT is known.
    position = 0

    def take(offset: int, *, store: int | None = None) -> list[Step]:
        """Load the block at key word ``offset``, in two steps at least, to let ``store`` land."""
        nonlocal position
        turns, position = (offset - position) % key_words, offset
        steps = range(max(turns, 1) + 1)
        return [Step(Op.TAKE_KEY, store=None if n else store, rotate_key=n < turns) for n in steps]

    steps = [
        *take(0),
        *take(key_words - columns, store=first_half),
        Step(Op.CLEAR, store=second_half),
        Step(Op.ADD, constant=_SEED),
        Step(Op.ADD, first_half),
        Step(Op.FORWARD, second_half),
        Step(Op.FORWARD),
        Step(Op.ADD, first_half),
        Step(Op.FORWARD),
        Step(Op.CLEAR, store=kt),
    ]
    for n in range(even_keys):
        steps += [
            Step(Op.ADD, constant=2 << n),
            Step(Op.ADD, kt),
            *take(n if key_words == columns else n // 2 + n % 2 * columns, store=q),
            Step(Op.ADD, q),
            Step(Op.FORWARD, q),
            Step(Op.FORWARD),
            Step(Op.ADD, q),
            Step(Op.CLEAR, store=n),
        ]
    return steps


def kalyna(block_bits: int, key_bits: int) -> Cipher:
    if (block_bits, key_bits) not in SIZES:
        raise CiphersliceError(f"Kalyna has no {block_bits}-bit block with a {key_bits}-bit key")
    size, columns, key_words = block_bits // 8, block_bits // 64, key_bits // 64
    rounds = {128: 10, 256: 14, 512: 18}[key_bits]

    def row_shift(byte: int) -> int:
        return 8 * (byte % 8 * columns // 8)

    def program(outer: Op, inner: Op, keys: range) -> list[Step]:
        middle = [Step(inner, n // 2, turned=n % 2 == 1) for n in keys[1:-1]]
        return [Step(outer, keys[0] // 2), *middle, Step(inner), Step(outer, keys[-1] // 2)]

    ones = int.from_bytes(b"\1\0" * (size // 2), "little")
    return Cipher(
        name=f"kalyna-{block_bits}-{key_bits}",
        block_bits=block_bits,
        key_bits=key_bits,
        forward=(SBOXES, lambda byte: (byte - row_shift(byte)) % size, MIX),
        inverse=(("kalyna-inv-mds",), lambda byte: (byte + row_shift(byte)) % size, INVERSE_SBOXES),
        stages=Stages(substitution=2, linear=2),
        constants=[columns + key_words + 1, *(ones << n for n in range(rounds // 2 + 1))],
        turn_bytes=2 * columns + 3,
        schedule=_schedule(columns, key_words, rounds),
        encrypt=program(Op.ADD, Op.FORWARD, range(rounds + 1)),
        decrypt=program(Op.SUBTRACT, Op.INVERSE, range(rounds, -1, -1)),
    )
