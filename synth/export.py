"""Handing a core to a user."""

import hashlib
from pathlib import Path

from ..support.errors import CiphersliceError
from ..support.files import whole_output
from .verilog import Design


def _stamp(body: bytes) -> bytes:
    return f"// Written by cipherslice; SHA-256 of what follows: {hashlib.sha256(body).hexdigest()}".encode()


def write(design: Design, folder: Path) -> Path:
    """Write the core's one Verilog file. Only an earlier export that nobody has edited is overwritten."""
    body, path = design.verilog.read_bytes(), folder / f"{design.top}.v"
    if path.exists():
        first, _, rest = path.read_bytes().partition(b"\n")
        if first != _stamp(rest):
            raise CiphersliceError(
                f"{path} was edited or is not an export; move it, or choose another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    with whole_output(path) as file:
        file.write(_stamp(body) + b"\n" + body)
    return path
