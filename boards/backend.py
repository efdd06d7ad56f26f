"""The back end of ``--on serial`` and ``--on soc``: jobs on a board, through its firmware."""

import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from ..support.errors import CiphersliceError
from ..support.files import gather
from ..sw_model import modes
from ..sw_model.job import AUTHENTICATED, Job, Unavailable
from ..sw_model.modes import refusals
from . import protocol
from .link import Link
from .protocol import PAYLOAD_LIMIT, Op

SERIAL_PATIENCE = 3.0
"""Seconds. A reply that takes up to twice as long is still heard, after a retry."""


@dataclass(frozen=True)
class Figures:
    cycles: int
    checksum: int
    code_bytes: int
    ram_bytes: int


def _pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield from (chunk[start : start + PAYLOAD_LIMIT] for start in range(0, len(chunk), PAYLOAD_LIMIT))


class BoardBackend:
    """Closing it wipes the board, and then closes ``resources``."""

    def __init__(self, link: Link, resources: ExitStack | None = None) -> None:
        self.link = link
        with resources or ExitStack() as stack:
            stack.callback(link.close)
            self.about = json.loads(self._call(None, Op.ABOUT))
            if self.about["protocol"] != protocol.VERSION:
                raise CiphersliceError("the board's firmware is of another release; load a new bitstream")
            self._resources = stack.pop_all()

    def _call(self, job: Job | None, op: Op, payload: bytes = b"") -> bytes:
        status, reply = self.link.call(op, payload)
        if not status:
            return reply
        if job and status == refusals.Status.BAD_CIPHER:
            raise CiphersliceError(f"the board's core cannot run {job.title}: it was built with -enc")
        if status in (refusals.Status.BAD_ORDER, protocol.Status.NO_KEY):
            raise CiphersliceError("the board lost the message: it was reset")
        if job and status < refusals.Status.CIPHER_FAILED:
            raise refusals.refusal(job, refusals.Status(status))
        raise CiphersliceError(f"the board failed a {op.name} request, with status {status:#x}")

    def _prepare(self, job: Job) -> bytes:
        """Send the key, and return what starts the message."""
        names = self.about["algorithms"]
        if job.algorithm.name not in names:
            raise Unavailable(f"the board has no {job.algorithm.name}, only {', '.join(names)}")
        if len(job.key) > protocol.KEY_LIMIT:
            raise CiphersliceError(f"a board takes keys of at most {protocol.KEY_LIMIT:,} bytes")
        if job.mode != "hash":
            self._call(job, Op.KEY, job.key)
        return protocol.start(names.index(job.algorithm.name), job)

    def _one_pass(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for piece in _pieces([job.aad] * (job.mode in AUTHENTICATED)):
            self._call(job, Op.AAD, piece)
        yield from (self._call(job, Op.UPDATE, piece) for piece in _pieces(chunks))
        yield self._call(job, Op.FINAL, job.tag)

    def _digest(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        yield b"".join(self._one_pass(job, chunks))[: job.tag_size or job.digest_size]
        for size, more in job.further_blocks():
            yield self._call(job, Op.FINAL, bytes([more]))[:size]

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        self._call(job, Op.START, self._prepare(job))
        if job.algorithm.kind == "hash":
            yield from self._digest(job, chunks)
        elif job.mode == "kw":
            # Whatever a board wraps, it can unwrap.
            limit = PAYLOAD_LIMIT - 2 * job.algorithm.block_size * (not job.decrypt)
            data = gather(chunks, limit, "key wrap's input on a board")
            modes.check_wrap(job, len(data))
            yield self._call(job, Op.FINAL, data)
        else:
            yield from self._one_pass(job, chunks)
            if job.verifies:
                self._call(job, Op.SECOND_PASS)
                yield from self._one_pass(job, chunks)

    def benchmark(self, job: Job, size: int) -> Figures:
        """Of a message whose byte n is ``n + n // 256``."""
        reply = self._call(job, Op.BENCHMARK, size.to_bytes(4, "little") + self._prepare(job))
        return Figures(*struct.unpack("<4I", reply))

    def close(self) -> None:
        with self._resources:
            if not self.link.broken:
                self._call(None, Op.ZEROIZE)


def on_serial(port: str) -> BoardBackend:
    return BoardBackend(Link(port, patience=SERIAL_PATIENCE))
