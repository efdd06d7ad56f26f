"""The algorithms by name, with their sizes in bytes."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ..support.errors import CiphersliceError, unknown_name
from . import sbox_sets


@dataclass(frozen=True)
class Algorithm:
    name: str
    kind: Literal["block", "stream", "hash"]
    block_size: int
    key_size: int = 0
    iv_size: int = 0
    digest_size: int = 0
    """For SHAKE, a block: what it gives at a time."""
    sbox_rows: bytes = field(default=b"", repr=False)

    @property
    def extendable(self) -> bool:
        return self.name.startswith("shake")

    @property
    def family(self) -> str:
        """Its C functions start with ``cs_<family>_``."""
        return "sha3" if self.extendable else self.name.partition("-")[0]


_GOST28147 = Algorithm("gost28147", "block", 8, key_size=32)


def _with_set(text: str) -> Algorithm:
    name, rows = sbox_sets.find(text)
    return replace(_GOST28147, name=f"{_GOST28147.name}-{name}", sbox_rows=rows)


def _kupyna(bits: int) -> Algorithm:
    return Algorithm(f"kupyna-{bits}", "hash", 64 if bits <= 256 else 128, digest_size=bits // 8)


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        *(
            Algorithm(f"kalyna-{block}-{key}", "block", block // 8, key_size=key // 8)
            for block, key in ((128, 128), (128, 256), (256, 256), (256, 512), (512, 512))
        ),
        Algorithm("kuznyechik", "block", 16, key_size=32),
        Algorithm("magma", "block", 8, key_size=32),
        *map(_with_set, sbox_sets.NAMED),
        Algorithm("strumok-256", "stream", 8, key_size=32, iv_size=32),
        Algorithm("strumok-512", "stream", 8, key_size=64, iv_size=32),
        Algorithm("streebog-256", "hash", 64, digest_size=32),
        Algorithm("streebog-512", "hash", 64, digest_size=64),
        *map(_kupyna, (256, 384, 512)),
        *(
            Algorithm(f"sha3-{8 * size}", "hash", 200 - 2 * size, digest_size=size)
            for size in (28, 32, 48, 64)
        ),
        Algorithm("shake128", "hash", 168, digest_size=168),
        Algorithm("shake256", "hash", 136, digest_size=136),
    )
}
"""`find` also knows Kupyna's other digest sizes, and custom S-box sets."""
_KNOWN = ALGORITHMS | {algorithm.name: algorithm for algorithm in map(_kupyna, range(8, 513, 8))}


def find(name: str, sbox_set: str | None = None) -> Algorithm:
    """An algorithm by name, in either case and with a slash or a hyphen between its sizes.

    GOST 28147-89 has its S-box set in ``sbox_set``, or after a hyphen.
    """
    spelling = name.lower().replace("/", "-")
    family, _, suffix = spelling.partition("-")
    if family == _GOST28147.name and bool(suffix) != (sbox_set is not None):
        return _with_set(suffix or str(sbox_set))
    if spelling == _GOST28147.name:
        names = ", ".join(sbox_sets.NAMED)
        raise CiphersliceError(f"{family} has no default S-box set; give 128 hex digits or one of {names}")
    if sbox_set is not None:
        raise CiphersliceError(f"only plain {_GOST28147.name} takes an S-box set")
    if spelling not in _KNOWN:
        if family == "kupyna":
            raise CiphersliceError("kupyna-N has a digest of N bits: a multiple of 8 from 8 to 512")
        raise unknown_name("algorithm", spelling, ALGORITHMS)
    return _KNOWN[spelling]
