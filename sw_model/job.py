"""The job that every back end runs, and the interface behind which they all sit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from ..support.errors import CiphersliceError, unknown_name
from .algorithms import Algorithm
from .binding import check_size

MODES = {"block": ("ecb",), "stream": ("stream",), "hash": ("hash",)}
"""What a bare core of each kind does."""

MACS = ("cmac", "gmac", "hmac")
AUTHENTICATED = ("gcm", "ccm", "mgm")
REMOVABLE_PADDING = 2

# Each standard's modes, and the parameters that each one has.
_OPTIONS = {
    "dstu": {
        "ecb": ("padding",),
        "ctr": (),
        "cfb": ("segment_bytes",),
        "cmac": ("tag_bytes", "spare_bits"),
        "cbc": ("padding",),
        "ofb": (),
        "gcm": ("tag_bytes", "aad"),
        "gmac": ("tag_bytes", "spare_bits"),
        "ccm": ("tag_bytes", "aad", "nb"),
        "xts": (),
        "kw": ("padding", "spare_bits"),
    },
    "gost": {
        "ecb": ("padding",),
        "ctr": ("segment_bytes", "skip_blocks"),
        "ofb": ("segment_bytes",),
        "cbc": ("padding",),
        "cfb": ("segment_bytes",),
        "cmac": ("tag_bytes",),
        "ctr-acpkm": ("section_bytes", "skip_blocks"),
        "mgm": ("tag_bytes", "aad"),
    },
    "stream": {"stream": ()},
    "hash": {"hash": (), "hmac": ("tag_bytes",)},
}
_NUMBERS = ("padding", "tag_bytes", "segment_bytes", "section_bytes", "nb", "skip_blocks", "spare_bits")
_STANDARDS = {"kalyna": "dstu", "kuznyechik": "gost"}


def standard(algorithm: Algorithm) -> str:
    """Whose modes a block cipher takes; for the others, their kind."""
    return _STANDARDS[algorithm.family] if algorithm.kind == "block" else algorithm.kind


def modes(algorithm: Algorithm) -> tuple[str, ...]:
    return tuple(_OPTIONS[standard(algorithm)])


@dataclass(frozen=True, kw_only=True)
class Job:
    """One message's algorithm, mode and parameters. `message.check` has the rules of each mode."""

    algorithm: Algorithm
    mode: str
    decrypt: bool = False
    key: bytes = field(default=b"", repr=False)
    iv: bytes = b""
    aad: bytes = b""
    padding: int | None = None
    tag_bytes: int | None = None
    segment_bytes: int | None = None
    section_bytes: int | None = None
    nb: int | None = None
    skip_blocks: int | None = None
    """Start as if so many blocks had gone before."""
    spare_bits: int | None = None
    """Low bits of the last byte that are not message."""
    size: int | None = None
    """The input's length, if it is known first; CCM must know."""
    tag: bytes = b""
    """What an authenticated decryption must find. `message.run` takes it off the end of the input."""

    def __post_init__(self) -> None:
        algorithm = self.algorithm
        if self.mode not in modes(algorithm):
            raise unknown_name(f"{algorithm.name} mode", self.mode, modes(algorithm))
        if self.mode != "hmac":
            check_size(algorithm, "a key", self.key, algorithm.key_size)
        if algorithm.kind != "block":
            check_size(algorithm, "an IV", self.iv, algorithm.iv_size)
        numbers = {name: getattr(self, name) for name in _NUMBERS if getattr(self, name) is not None}
        for name in [*numbers, *["aad"] * bool(self.aad)]:
            if name not in _OPTIONS[standard(algorithm)][self.mode]:
                raise CiphersliceError(f"{self.title} takes no {name.replace('_', '-')}")
        for name, value in numbers.items():
            if not 0 < value < 1 << 64:
                raise CiphersliceError(f"{name.replace('_', '-')} must be from 1 to 2^64 - 1, not {value}")
        if self.padding not in (None, REMOVABLE_PADDING, *((1, 3) if self.mode != "kw" else ())):
            procedures = "2" if self.mode == "kw" else "1, 2 or 3"
            raise CiphersliceError(f"{self.title} pads by procedure {procedures}, not {self.padding}")
        if self.mode == "hmac" and self.tag_size > algorithm.digest_size:
            raise CiphersliceError(f"{self.title} has tags of at most {algorithm.digest_size} bytes")

    @property
    def title(self) -> str:
        bare = self.mode in ("stream", "hash")
        return self.algorithm.name if bare else f"{self.algorithm.name} {self.mode.upper()}"

    @property
    def tag_size(self) -> int:
        if self.mode not in MACS + AUTHENTICATED:
            return 0
        return self.tag_bytes or self.algorithm.digest_size or self.algorithm.block_size

    @property
    def verifies(self) -> bool:
        return self.decrypt and self.mode in AUTHENTICATED


class Backend(Protocol):
    """The model or a simulated core."""

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The output for one checked and padded message, then any tag.

        If the job ``verifies``, ``chunks`` is read twice, and nothing is given unless the tag is right.
        """
        ...

    def close(self) -> None: ...
