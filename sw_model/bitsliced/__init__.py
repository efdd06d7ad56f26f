"""Constant-time Kalyna and Kuznyechik. Each is built on first use, and only for the word size in use."""

from functools import cache
from pathlib import Path

from ...support import cc
from ...support.errors import unknown_name
from ..binding import Implementation
from . import generate

FOLDER = Path(__file__).parent
FAMILIES = tuple(generate.NETWORKS)
WORD_BITS = (32, 64, 128, 256, 512)
_X86_FLAGS = {256: ["-mavx2"], 512: ["-mavx512f"]}


@cache
def widest_word() -> int:
    sources = {"processor.c": (FOLDER / "processor.c").read_text()}
    return cc.load_library("processor", sources, []).cs_bs_widest_word()


def _spare_registers(word_bits: int) -> int:
    """Two of the processor's vector registers are left for a gate's own operands."""
    return (32 if word_bits == 512 else 16) - 2


def sources(family: str, word_bits: int) -> dict[str, str]:
    """All the C of one cipher, by file name."""
    if family not in FAMILIES:
        raise unknown_name("bitsliced cipher", family, FAMILIES)
    others = tuple(f"bs_{other}." for other in FAMILIES if other != family)
    files = cc.read_sources(FOLDER).items()
    written = {name: text for name, text in files if name.startswith("bs_") and not name.startswith(others)}
    return written | {f"bs_{family}_networks.h": generate.header(family, _spare_registers(word_bits))}


def flags(word_bits: int, machine_bits: int) -> list[str]:
    """Compiler flags; a word that is wider than ``machine_bits`` is lowered to several of that width."""
    if word_bits not in WORD_BITS:
        raise unknown_name("word size", str(word_bits), [str(bits) for bits in WORD_BITS])
    # No vector crosses a public function, so the warning about how they are passed does not apply.
    common = ["-std=c99", "-O2", "-ffreestanding", "-Wno-psabi", f"-DCS_WORD_BITS={word_bits}"]
    return common + _X86_FLAGS.get(min(word_bits, machine_bits), [])


@cache
def implementation(family: str, word_bits: int | None = None) -> Implementation:
    """A cipher for ``binding.BlockCipher``; by default with the widest word that the processor has."""
    bits = word_bits or widest_word()
    library = cc.load_library(f"{family}-{bits}", sources(family, bits), flags(bits, widest_word()))
    return Implementation(library, "cs_bs")
