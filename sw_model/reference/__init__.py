"""The plain C reference, which benches and proofs compare the cores with."""

import ctypes
from functools import cache
from pathlib import Path

from ...support import cc

FOLDER = Path(__file__).parent


@cache
def library() -> ctypes.CDLL:
    return cc.load_library("reference", cc.read_sources(FOLDER), ["-std=c99", "-O3"])
