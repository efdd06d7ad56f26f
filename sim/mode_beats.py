"""Jobs as the parts of a mode wrapper's messages."""

from collections.abc import Iterable, Iterator

from ..rtl.common.core import Core
from ..rtl.modes import protocol
from ..rtl.modes.protocol import Part
from ..sw_model import modes
from ..sw_model.job import Job

Piece = tuple[bytes, dict[str, int]]
"""Bytes for a stream, and the fields that go with them."""


def section_blocks(job: Job) -> int:
    return modes.section_bytes(job) // job.algorithm.block_size


def in_hardware(job: Job) -> bool:
    """Whether a wrapper runs a block cipher's job. If not, the host sequences it over a bare core."""
    block = job.algorithm.block_size
    return (
        job.mode in protocol.CODES
        and job.segment_bytes in (None, block)
        and len(job.iv) <= block
        and section_blocks(job) < 1 << protocol.SECTION_BITS
        and not job.spare_bits
    )


def whole_beats(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """The same bytes in pieces that are never empty, and of which only the last can end in a short beat."""
    rest = b""
    for chunk in chunks:
        data = rest + chunk
        whole = len(data) - len(data) % size
        rest = data[whole:]
        if whole:
            yield data[:whole]
    if rest:
        yield rest


def pieces(core: Core, job: Job, chunks: Iterable[bytes], *, verify: bool = False) -> Iterator[Piece]:
    """One pass over a message. ``verify`` makes it the first of an authenticated decryption."""
    header = {"part": Part.HEADER, "mode": protocol.CODES[job.mode], "decrypt": job.decrypt, "verify": verify}
    yield job.iv, header | ({"section": section_blocks(job)} if "section" in core.payloads["i"] else {})
    for part, data in ((Part.AAD, [job.aad]), (Part.TEXT, chunks), (Part.TAG, [job.tag])):
        yield from ((piece, {"part": int(part)}) for piece in whole_beats(data, job.algorithm.block_size))
