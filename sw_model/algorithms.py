"""The algorithms by name, with their sizes in bytes."""

from dataclasses import dataclass
from typing import Literal

from ..support.errors import unknown_name


@dataclass(frozen=True)
class Algorithm:
    name: str
    kind: Literal["block", "stream", "hash"]
    block_size: int
    key_size: int = 0
    iv_size: int = 0
    digest_size: int = 0

    @property
    def family(self) -> str:
        """The name of its C file; its C functions start with ``cs_<family>_``."""
        return self.name.partition("-")[0]


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        *(
            Algorithm(f"kalyna-{block}-{key}", "block", block // 8, key_size=key // 8)
            for block, key in ((128, 128), (128, 256), (256, 256), (256, 512), (512, 512))
        ),
        Algorithm("kuznyechik", "block", 16, key_size=32),
        Algorithm("strumok-256", "stream", 8, key_size=32, iv_size=32),
        Algorithm("strumok-512", "stream", 8, key_size=64, iv_size=32),
        Algorithm("streebog-256", "hash", 64, digest_size=32),
        Algorithm("streebog-512", "hash", 64, digest_size=64),
    )
}


def find(name: str) -> Algorithm:
    """An algorithm by name, in either case and with a slash or a hyphen between its sizes."""
    spelling = name.lower().replace("/", "-")
    if spelling not in ALGORITHMS:
        raise unknown_name("algorithm", spelling, ALGORITHMS)
    return ALGORITHMS[spelling]
