"""The job that every back end runs, and the interface behind which they all sit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from ..support.errors import CiphersliceError, unknown_name
from .algorithms import Algorithm
from .binding import check_size

MODES = {"block": ("ecb",), "stream": ("stream",), "hash": ("hash",)}
"""What a bare core of each kind does."""

MACS = ("cmac", "gmac", "hmac", "kmac")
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
    # Its own counter mode and MAC are not those of GOST R 34.13, so it gets neither.
    "gost28147": {"ecb": ("padding",), "cbc": ("padding",), "cfb": ()},
    "strumok": {"stream": ()},
    "streebog": {"hash": (), "hmac": ("tag_bytes",)},
    "kupyna": {"hash": ("spare_bits",), "kmac": ("tag_bytes", "spare_bits")},
    "sha3": {"hash": ("digest_bytes",)},
}
_NUMBERS = (
    *("padding", "tag_bytes", "segment_bytes", "section_bytes", "nb"),
    *("digest_bytes", "skip_blocks", "spare_bits"),
)
_STANDARDS = {"kalyna": "dstu", "kuznyechik": "gost", "magma": "gost"}
_KMAC_SIZES = (32, 48, 64)
DIGEST_LIMIT = 256 << 20


def standard(algorithm: Algorithm) -> str:
    """Whose modes it takes."""
    return _STANDARDS.get(algorithm.family, algorithm.family)


def modes(algorithm: Algorithm) -> tuple[str, ...]:
    defined = algorithm.digest_size in _KMAC_SIZES
    return tuple(mode for mode in _OPTIONS[standard(algorithm)] if defined or mode != "kmac")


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
    digest_bytes: int | None = None
    """SHAKE's output."""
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
            check_size(
                algorithm,
                "a key",
                self.key,
                algorithm.digest_size if self.mode == "kmac" else algorithm.key_size,
            )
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
        if algorithm.kind == "hash" and self.tag_size > algorithm.digest_size:
            raise CiphersliceError(f"{self.title} has tags of at most {algorithm.digest_size} bytes")
        if self.digest_bytes and not algorithm.extendable:
            raise CiphersliceError(f"{self.title} takes no digest-bytes; only SHAKE does")
        if self.digest_size > DIGEST_LIMIT:
            raise CiphersliceError(f"digest-bytes can be at most {DIGEST_LIMIT:,}")

    @property
    def title(self) -> str:
        bare = self.mode in ("stream", "hash")
        return self.algorithm.name if bare else f"{self.algorithm.name} {self.mode.upper()}"

    @property
    def digest_size(self) -> int:
        return self.digest_bytes or self.algorithm.digest_size

    @property
    def tag_size(self) -> int:
        if self.mode not in MACS + AUTHENTICATED:
            return 0
        return self.tag_bytes or self.algorithm.digest_size or self.algorithm.block_size

    @property
    def verifies(self) -> bool:
        return self.decrypt and self.mode in AUTHENTICATED

    def further_blocks(self) -> Iterator[tuple[int, int]]:
        """Of each block of SHAKE's output after the first: the bytes wanted, and 1 if another follows."""
        block = self.algorithm.block_size
        return ((min(left, block), int(left > block)) for left in range(self.digest_size - block, 0, -block))


class Unavailable(CiphersliceError):
    """This back end does not have the job's algorithm."""


class Backend(Protocol):
    """The model, a simulated core or a board."""

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The output for one checked and padded message, then any tag.

        If the job ``verifies``, ``chunks`` is read twice, and nothing is given unless the tag is right.
        """
        ...

    def close(self) -> None: ...
