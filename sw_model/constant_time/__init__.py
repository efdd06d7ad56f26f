"""The algorithms that are not bitsliced, with no branch or address that depends on a secret."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ...networks import emit, functions, store
from ...networks.check import check
from ...support import cc
from .. import bitsliced, reference
from ..binding import Implementation

FOLDER = Path(__file__).parent
_FROM_REFERENCE = (
    *("bytes.h", "kalyna.h", "streebog.h", "streebog_tables.c"),
    *(f"{name}.{suffix}" for name in ("kupyna", "magma", "sha3", "strumok") for suffix in "ch"),
)


def _array(name: str, rows: Iterable[Iterable[int]]) -> str:
    words = "".join(f"    {int.from_bytes(bytes(row), 'little'):#x},\n" for row in rows)
    return f"static const uint64_t {name}[] = {{\n{words}}};\n"


def _tables() -> dict[str, str]:
    sboxes = [functions.named(f"kalyna-s{row % 4}") for row in range(8)]
    linear, pi = functions.named("streebog-l"), store.load("pi")
    check(pi, functions.named("pi"), "gates")
    images = [linear(1 << bit) for bit in range(64)]
    diagonals = (
        (0xFF * (images[8 * ((byte + turn) % 8) + source] >> 8 * byte + target & 1) for byte in range(8))
        for source in range(8)
        for turn in range(8)
        for target in range(8)
    )
    return {
        "ct_column_tables.h": _array("kalyna_columns", ([sbox(x) for sbox in sboxes] for x in range(256))),
        "ct_streebog_tables.h": _array("streebog_diagonals", diagonals)
        + emit.c(pi, "ct_pi").replace("void ct_pi", "static void ct_pi"),
    }


def sources() -> dict[str, str]:
    """All the C, by file name."""
    shared = {name: (reference.FOLDER / name).read_text() for name in _FROM_REFERENCE}
    shared["magma.c"] = f"#define CS_CONSTANT_TIME\n{shared['magma.c']}"
    return shared | cc.read_sources(FOLDER) | _tables()


def flags(machine_bits: int) -> list[str]:
    """Compiler flags for a processor whose widest word has ``machine_bits``."""
    vectors = [flag for flag in bitsliced.flags(machine_bits, machine_bits) if flag.startswith("-m")]
    return ["-std=c99", "-O3", *vectors]


@cache
def implementation(family: str) -> Implementation:
    library = cc.load_library("constant-time", sources(), flags(bitsliced.widest_word()))
    return Implementation(library, "cs_ct" if family == "streebog" else "cs")
