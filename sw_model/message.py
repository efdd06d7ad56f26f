"""What surrounds a message on every back end: the checks, the padding and the spooling."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from ..support.errors import CiphersliceError
from ..support.files import CHUNK, gather
from . import modes
from .job import REMOVABLE_PADDING, Backend, Job

CCM_MEMORY_LIMIT = 64 << 20
"""For plaintext of unknown length, which is never written to a file."""


def _pads(job: Job) -> bool:
    return job.padding is not None and job.mode != "kw"


def padding(job: Job, length: int) -> bytes:
    """What follows ``length`` bytes of input into the mode."""
    if job.decrypt or job.padding is None or not _pads(job):
        return b""
    return modes.padding(length, job.algorithm.block_size, job.padding)


def check(job: Job, length: int | None = None) -> None:
    """Refuse parameters that the mode forbids and, if it is given, such a length of input."""
    if job.algorithm.kind != "block":
        return
    if length is not None:
        length += len(padding(job, length)) - job.tag_size * job.verifies
        if length < 0:
            raise CiphersliceError(f"the input is shorter than its tag of {job.tag_size} bytes")
    modes.rehearse(job, length)


def _padded(job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    length = 0
    for chunk in chunks:
        length += len(chunk)
        yield chunk
    check(job, length)
    yield padding(job, length)


def _unpadded(job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    size, last = job.algorithm.block_size, b""
    for chunk in chunks:
        data = last + chunk
        last = data[-size:]
        yield data[:-size]
    yield modes.unpad(job, last)


class _Start:
    """The first ``size`` bytes of a file, as often as they are asked for."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return (self._file.read(min(CHUNK, left)) for left in range(self._size, 0, -CHUNK))


def _verified(backend: Backend, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    # A private copy with no name: nobody can change the ciphertext between the passes.
    with tempfile.TemporaryFile() as spool:
        spool.writelines(chunks)
        check(job, spool.tell())
        size = spool.seek(spool.tell() - job.tag_size)
        yield from backend.process(replace(job, size=size, tag=spool.read()), _Start(spool, size))


def run(backend: Backend, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Stream a message, split in any way, through a back end. A ciphertext ends with its tag."""
    check(job, job.size)
    if job.verifies:
        return _verified(backend, job, chunks)
    if job.mode == "ccm" and job.size is None:
        chunks = [gather(chunks, CCM_MEMORY_LIMIT, "CCM input of unknown length (name a file instead)")]
        job = replace(job, size=len(chunks[0]))
    output = backend.process(job, _padded(job, chunks))
    strips = job.decrypt and _pads(job) and job.padding == REMOVABLE_PADDING
    return _unpadded(job, output) if strips else output
