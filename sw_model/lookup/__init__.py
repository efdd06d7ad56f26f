"""Table-driven C for 32-bit processors: what the cores are timed against. It is not constant-time.

Each algorithm has a small form and, with ``CS_TABLES`` defined, one with large tables. The block ciphers only
encrypt, and take their key schedules from the reference.
"""

import ctypes
from collections.abc import Iterable
from pathlib import Path

from ...networks import constants, functions
from ...support import cc
from .. import reference

FOLDER = Path(__file__).parent
_FROM_REFERENCE = {
    "kalyna": ("kalyna.c", "kalyna_tables.c"),
    "kuznyechik": ("kuznyechik.c", "kuznyechik_tables.c"),
    "strumok": ("strumok.c", "kalyna.c", "kalyna_tables.c"),
    "streebog": ("kuznyechik_tables.c",),
}
FAMILIES = tuple(_FROM_REFERENCE)
_ALPHA, _ALPHA_INVERSE = 0xD73F04125E000004, 0x47FCC6018A990000
"""DSTU 8845:2019: what a byte that leaves a word is multiplied by."""


def _array(name: str, rows: Iterable[Iterable[int]], bits: int = 64) -> str:
    texts = ["{" + ",".join(map(hex, row)) + "}" for row in rows]
    return (
        f"static const uint{bits}_t {name}[][{texts[0].count(',') + 1}] = {{\n" + ",\n".join(texts) + "};\n"
    )


def _scaled(factor: int, word: int) -> int:
    products = (functions.gf256_multiply(factor, byte, constants.KALYNA_FIELD) for byte in word.to_bytes(8))
    return int.from_bytes(bytes(products))


def _tables(family: str, large: bool) -> str:
    named, every, pi = functions.named, range(256), functions.named("pi")
    if family == "streebog":
        # The reference's are bytes, which need not be aligned.
        words = (ctypes.c_uint64 * 8 * 12).in_dll(reference.library(), "cs_streebog_constants")
        text = _array("constants", words)
        if large:
            return text + _array(
                "lps", ([named("streebog-l")(pi(x) << 8 * n) for x in every] for n in range(8))
            )
        return text + _array(
            "linear", ([named("streebog-l")(x << 4 * n) for x in range(16)] for n in range(16))
        )
    if family == "kuznyechik":
        if large:
            images = (named("kuznyechik-l")(pi(x) << 8 * n) for n in range(16) for x in every)
            return _array("ls", ([image >> 32 * n & 0xFFFFFFFF for n in range(4)] for image in images), 32)
        factors, field = constants.KUZNYECHIK_FEEDBACK[:8], constants.KUZNYECHIK_FIELD
        return _array(
            "products", ([functions.gf256_multiply(x, k, field) for x in every] for k in factors), 8
        )
    columns = (
        [named("kalyna-mds")(named(f"kalyna-s{row}")(x) << 8 * row) for x in every] for row in range(4)
    )
    text = _array("columns", columns) if large else ""
    if family == "strumok":
        indices = every if large else [*range(16), *range(0, 256, 16)]
        text += _array("alphas", ([_scaled(x, word) for x in indices] for word in (_ALPHA, _ALPHA_INVERSE)))
    return text


def sources(family: str, *, large: bool) -> dict[str, str]:
    """All the C of one form, by file name. Its functions start with ``cs_lu_<family>_``."""
    own, shared = cc.read_sources(FOLDER), cc.read_sources(reference.FOLDER)
    wanted = (*_FROM_REFERENCE[family], f"lu_{family}.c")
    files = {name: text for name, text in (own | shared).items() if name in wanted or name.endswith(".h")}
    return files | {"lu_tables.h": "#define CS_TABLES\n" * large + _tables(family, large)}
