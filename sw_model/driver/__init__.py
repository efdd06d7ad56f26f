"""The C driver of the memory-mapped peripheral."""

from pathlib import Path

from ...support import cc
from .. import modes


def sources() -> dict[str, str]:
    """The driver and the mode layer. They also need ``registers.h``, which is made from the register map."""
    return modes.sources() | cc.read_sources(Path(__file__).parent)
