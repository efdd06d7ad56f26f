"""The best networks found, by function, basis and pick."""

import os
from functools import cache
from pathlib import Path

from ..support.errors import CiphersliceError, unknown_name
from . import functions, netfile
from .check import slices
from .network import Network, Node, Op

STORED = Path(__file__).with_name("stored")
OVERRIDE_VARIABLE = "CIPHERSLICE_NETWORKS"
BASES = ("gates", "lut4", "ecp5")
PICKS = ("smallest", "shallowest")
SHARED = tuple("+".join(f"{family}{i}" for i in range(4)) for family in ("kalyna-s", "kalyna-inv-s"))
"""Four tables over shared inputs, stored in the gates basis only."""
_NIBBLE_STEPS = 10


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


@cache
def _for_nibbles(name: str, basis: str) -> Network:
    """A LUT for each output, or gates from a short search that always gives the same ones."""
    table = functions.named(name)
    assert isinstance(table, functions.Table)
    if basis == "gates":
        from .search.minimise import Budget, minimise  # Only this needs the C compiler.

        return minimise(table, basis, Budget(steps=_NIBBLE_STEPS))
    luts = (Node(Op.LUT, (0, 1, 2, 3), column) for column in slices(table.entries, 4))
    return Network(4, tuple(luts), (4, 5, 6, 7))


def load(name: str, basis: str = "gates", pick: str = "smallest") -> Network:
    """A stored network, as it is on disk: ``check.check`` is what shows that it is right.

    A 4-bit table needs no stored network.
    """
    file = path(name, basis, pick)
    return _for_nibbles(name, basis) if functions.is_nibbles(name) and not file.exists() else _read(file)
