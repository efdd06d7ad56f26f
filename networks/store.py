"""The best networks found, by function, basis and pick."""

import os
from functools import cache
from pathlib import Path

from ..support.errors import CiphersliceError, unknown_name
from . import functions, netfile
from .network import Network

STORED = Path(__file__).with_name("stored")
OVERRIDE_VARIABLE = "CIPHERSLICE_NETWORKS"
BASES = ("gates", "lut4", "ecp5")
PICKS = ("smallest", "shallowest")
SHARED = tuple("+".join(f"{family}{i}" for i in range(4)) for family in ("kalyna-s", "kalyna-inv-s"))
"""Four tables over shared inputs, stored in the gates basis only."""


def path(name: str, basis: str = "gates", pick: str = "smallest") -> Path:
    """The file that ``load`` reads: ``NAME.BASIS.net``, or ``NAME.BASIS.shallowest.net`` if there is one.

    A file in the folder that ``CIPHERSLICE_NETWORKS`` names replaces the stored one of the same name.
    """
    for what, value, known in (("basis", basis, BASES), ("pick", pick, PICKS)):
        if value not in known:
            raise unknown_name(what, value, known)
    if isinstance(functions.named(name), functions.Matrix) and basis == "ecp5":
        basis = "lut4"
    folders = [STORED]
    if override := os.environ.get(OVERRIDE_VARIABLE):
        if not Path(override).is_dir():
            raise CiphersliceError(f"{OVERRIDE_VARIABLE} names {override}, which is not a folder")
        folders.insert(0, Path(override))
    files = (f"{name}.{basis}.{pick}.net", f"{name}.{basis}.net")
    candidates = [folder / file for file in files for folder in folders]
    return next((file for file in candidates if file.exists()), candidates[-1])


@cache
def _read(file: Path) -> Network:
    return netfile.read(file)[0]


def load(name: str, basis: str = "gates", pick: str = "smallest") -> Network:
    """A stored network, as it is on disk: ``check.check`` is what shows that it is right."""
    return _read(path(name, basis, pick))
