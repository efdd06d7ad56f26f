"""The awkward messages of a block cipher's modes: those that break a rule, and counters about to wrap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from ..rtl.modes.block import BlockModes
from ..rtl.modes.protocol import CODES, Part
from ..sw_model.binding import BlockCipher
from ..sw_model.job import AUTHENTICATED, MACS, Job, standard
from . import mode_beats
from .beats import Beat, words
from .mode_beats import Piece
from .mode_scripts import decrypted, model, refused, stream

Case = tuple[str, list[Beat]]


def wrapping(job: Job, rng: Random) -> Iterator[Job]:
    """The job, and the same with IVs that set a counter just short of a long carry."""
    yield job
    cipher, half = BlockCipher(job.algorithm, job.key), job.algorithm.block_size // 2
    for ones in (8 * half, 4 * half + 4):
        number = (1 << ones) - 3
        if job.mode in ("ctr", "gcm") and standard(job.algorithm) == "dstu":
            yield replace(job, iv=cipher.decrypt(number.to_bytes(half, "little") + rng.randbytes(half)))
        for first_bit in (0, 0x80) if job.mode == "mgm" else ():
            nonce = bytes([0x80 ^ first_bit])
            while nonce[0] & 0x80 != first_bit:
                halves = rng.randbytes(half), number.to_bytes(half)
                nonce = cipher.decrypt(b"".join(reversed(halves) if first_bit else halves))
            yield replace(job, iv=bytes([nonce[0] & 0x7F]) + nonce[1:])


def _malformed(core: BlockModes, job: Job, rng: Random) -> Iterator[tuple[str, list[Piece], int]]:
    """Each with the number of its text's bytes that come out before the error."""
    block, mode = job.algorithm.block_size, job.mode
    (iv, header), *aad = mode_beats.pieces(core, job, [])
    start = [(iv, header), *aad]

    def part(kind: Part, size: int) -> Piece:
        return bytes(size), {"part": kind}

    text, shown = part(Part.TEXT, 2 * block), 0 if mode in MACS else block if mode == "xts" else 2 * block
    for size in {0, block // 2, block, rng.randrange(1, block // 2)} - {len(iv)}:
        yield f"an IV of {size} bytes", [(bytes(size), header), text], 0
    yield "no header", [(iv, header | {"part": Part.TEXT}), text], 0
    for name, late in (("header", Part.HEADER), ("associated data", Part.AAD), ("tag", Part.TAG)):
        yield f"{name} after the text", [*start, text, part(late, block)], shown
    yield "an empty beat", [*start, text, part(Part.TEXT, 0)], shown
    if mode not in AUTHENTICATED:
        yield "associated data", [*start, part(Part.AAD, block), text], 0
        yield "a first pass", [(iv, header | {"verify": 1}), text], 0
    if mode in MACS or (mode in ("ecb", "cbc", "xts") and not core.inverts):
        yield "decryption", [(iv, header | {"decrypt": 1}), text], 0
    if mode in ("ecb", "cbc"):
        yield "a partial block", [*start, part(Part.TEXT, 2 * block + 5)], shown
    else:
        more = 0 if mode in (*MACS, "xts") else 5
        yield "text after a short beat", [*start, part(Part.TEXT, 2 * block + 5), text], shown + more
    if mode in ("xts", "gmac", *AUTHENTICATED) or (mode == "cmac" and standard(job.algorithm) == "dstu"):
        yield "the empty message", start[:1], 0
    if mode == "xts":
        yield "less than a block", [*start, part(Part.TEXT, block - 1)], 0
    if mode == "ctr-acpkm":
        yield "a section of no blocks", [(iv, header | {"section": 0}), text], 0
    if mode == "mgm":
        yield "a nonce with its first bit set", [(b"\x80" + iv[1:], header), text], 0
    if mode in AUTHENTICATED:
        verify = (iv, header | {"verify": 1})
        yield "associated data after a short beat", [*start, part(Part.AAD, block), text], 0
        yield "a tag alone", [verify, part(Part.TAG, block)], 0
        yield "no tag", [verify, text], 0
        yield "a short tag", [verify, text, part(Part.TAG, 7 if mode == "gcm" else 3)], 0
        yield "two tags", [verify, text, part(Part.TAG, 2 * block)], 0


def _passes(core: BlockModes, job: Job, rng: Random) -> Iterator[Case]:
    plain = rng.randbytes(job.algorithm.block_size + 1)

    def first(*, damage: bool = False) -> list[Beat]:
        return decrypted(core, job, plain, rng, verify=True, damage=damage)

    def second(job: Job = job, *, damage: bool = False) -> list[Beat]:
        return decrypted(core, job, plain, rng, verify=False, damage=damage)

    yield "a bad tag in the second pass", first() + second(damage=True)
    if core.one_pass:
        yield "a bad tag in the first pass", first(damage=True)
        return
    other = replace(job, iv=job.iv[:-1] + bytes([job.iv[-1] ^ 1 << rng.randrange(8)]))
    yield "no first pass", refused(second(), core)
    yield "a failed first pass", first(damage=True) + refused(second(), core)
    yield "a pass and then a failure", first() + first(damage=True) + refused(second(), core)
    yield "another IV", first() + refused(second(other), core)
    yield "a third pass", first() + second() + refused(second(), core)
    yield "a key between the passes", first() + words(core, "key", job.key) + refused(second(), core)


def cases(core: BlockModes, jobs: Sequence[Job], rng: Random) -> Iterator[Case]:
    """``jobs`` has a good one for each mode, under the current key."""
    block = core.block_bits // 8
    for code in set(range(16)) - {CODES[mode] for mode in core.modes}:
        header = {"part": Part.HEADER, "mode": code, "decrypt": 0, "verify": 0}
        pieces: list[Piece] = [
            (bytes(rng.choice((0, block // 2, block))), header),
            (bytes(block), {"part": Part.TEXT}),
        ]
        yield f"mode {code}, which is not built", refused(stream(core, "i", pieces, rng), core)
    for job in jobs:
        for label, pieces, shown in _malformed(core, job, rng):
            # A short beat's keystream can depend on its length, so the model gets that of the real text.
            text = bytes(shown if shown % block else 2 * block)
            yield (
                f"{job.mode}, {label}",
                refused(stream(core, "i", pieces, rng), core, model(job, text)[:shown]),
            )
        if job.mode in AUTHENTICATED:
            yield from ((f"{job.mode}, {label}", script) for label, script in _passes(core, job, rng))
