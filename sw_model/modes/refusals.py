"""The C modes' statuses, as lines for users."""

from enum import IntEnum, auto

from ...support.errors import CiphersliceError
from ..job import Job, standard


class Status(IntEnum):
    """``cs_status``"""

    BAD_CIPHER = auto()
    BAD_IV_SIZE = auto()
    BAD_NONCE = auto()
    BAD_TAG_SIZE = auto()
    BAD_SEGMENT = auto()
    BAD_SECTION = auto()
    BAD_NB = auto()
    BAD_ORDER = auto()
    PARTIAL_BLOCK = auto()
    TOO_SHORT = auto()
    TOO_LONG = auto()
    WRONG_LENGTH = auto()
    BAD_TAG = auto()
    BAD_WRAP = auto()
    BAD_PADDING = auto()
    UNVERIFIED = auto()
    CIPHER_FAILED = auto()


class Refusal(CiphersliceError):
    """A mode will not take this message or these parameters."""


def _iv(job: Job) -> str:
    block, gost = job.algorithm.block_size, standard(job.algorithm) == "gost"
    if job.mode in ("ecb", "cmac", "gmac", "kw"):
        return "no IV"
    if gost and job.mode in ("cbc", "ofb", "cfb"):
        return f"an IV of {block} to 256 bytes" + f", in whole blocks of {block}" * (job.mode != "cfb")
    size = block // 2 if gost and job.mode != "mgm" else block
    return f"an IV of {size} bytes ({2 * size} hex digits)"


def _choices(sizes: tuple[int, ...], block: int) -> str:
    *others, last = (size for size in sizes if size <= block)
    return f"{', '.join(map(str, others))} or {last}"


def _rule(job: Job, status: Status) -> str:
    block, dstu = job.algorithm.block_size, standard(job.algorithm) == "dstu"
    match status:
        case Status.BAD_IV_SIZE:
            return f"takes {_iv(job)}, but got {f'{len(job.iv)} bytes' if job.iv else 'none'}"
        case Status.BAD_NONCE:
            return "takes an IV whose first bit is 0: a first byte from 00 to 7f"
        case Status.BAD_TAG_SIZE:
            sizes = f"{8 if dstu else 4 if job.mode == 'mgm' else 1} to {block}"
            sizes = _choices((8, 16, 32, 48, 64), block) if job.mode == "ccm" else sizes
            return f"has tags of {sizes} bytes, not {job.tag_size}"
        case Status.BAD_SEGMENT:
            sizes = _choices((1, 8, 16, 32, 64), block) if dstu else f"1 to {block}"
            return f"has segments of {sizes} bytes, not {job.segment_bytes}"
        case Status.BAD_SECTION:
            return f"has sections of whole blocks of {block} bytes, not of {job.section_bytes} bytes"
        case Status.BAD_NB:
            return f"has length fields of 1 to 8 bytes, not {job.nb}"
        case Status.PARTIAL_BLOCK:
            hint = "" if job.mode == "kw" else " (encrypt other lengths with --padding 2)"
            return f"takes whole blocks of {block} bytes, but the input ends in a partial block{hint}"
        case Status.TOO_SHORT if job.mode in ("xts", "kw"):
            return f"needs at least {block * (1 + (job.mode == 'kw' and job.decrypt))} bytes of input"
        case Status.TOO_SHORT:
            return "forbids an empty message" + " with no associated data" * (job.mode in ("gcm", "mgm"))
        case Status.TOO_LONG:
            return "cannot take so long a message" + "; raise --nb" * (job.mode == "ccm")
        case Status.WRONG_LENGTH:
            return "was told another length than it got: the input changed while it was read"
        case _:
            return f"was misused: {status.name.lower().replace('_', ' ')}"


def refusal(job: Job, status: Status) -> Refusal:
    verdicts = {
        Status.BAD_TAG: "bad tag: the key, the IV or the associated data is wrong, or the input is damaged",
        Status.BAD_WRAP: "bad wrap check: the key or --padding is wrong, or the input is damaged",
        Status.BAD_PADDING: "bad padding: the key is wrong, or the input is damaged or was not padded",
    }
    return Refusal(verdicts.get(status) or f"{job.title} {_rule(job, status)}")
