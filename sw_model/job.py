"""The job that every back end runs, and the interface behind which they all sit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from ..support.errors import CiphersliceError, unknown_name
from . import padding
from .algorithms import Algorithm
from .binding import check_size

MODES = {"block": ("ecb",), "stream": ("stream",), "hash": ("hash",)}


@dataclass(frozen=True, kw_only=True)
class Job:
    """One message's algorithm, mode and parameters, checked on construction."""

    algorithm: Algorithm
    mode: str
    decrypt: bool = False
    key: bytes = field(default=b"", repr=False)
    iv: bytes = b""
    padding: int | None = None

    def __post_init__(self) -> None:
        algorithm = self.algorithm
        if self.mode not in MODES[algorithm.kind]:
            raise unknown_name(f"{algorithm.name} mode", self.mode, MODES[algorithm.kind])
        check_size(algorithm, "a key", self.key, algorithm.key_size)
        check_size(algorithm, "an IV", self.iv, algorithm.iv_size)
        if self.padding is not None and algorithm.kind != "block":
            raise CiphersliceError(f"{algorithm.name} takes no padding")
        if self.padding not in (None, *padding.PROCEDURES):
            raise CiphersliceError(f"padding must be procedure 1, 2 or 3, not {self.padding!r}")

    @property
    def added_padding(self) -> int | None:
        return None if self.decrypt else self.padding


class Backend(Protocol):
    """The model or a simulated core."""

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The output for one message. For a block cipher, each chunk is whole blocks, already padded."""
        ...

    def close(self) -> None: ...


def run(backend: Backend, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Stream a message, split in any way, through a back end."""
    if job.algorithm.kind != "block":
        return backend.process(job, chunks)
    size = job.algorithm.block_size
    output = backend.process(job, padding.whole_blocks(chunks, size, job.added_padding))
    return padding.strip(output, size) if job.decrypt and job.padding == padding.REMOVABLE else output
