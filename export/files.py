"""Writing an export's files, and never over one that it did not write."""

import hashlib
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from ..support.errors import CiphersliceError
from ..support.files import whole_output

_COMMENTS = {".v": "// {}", ".c": "/* {} */", ".h": "/* {} */", ".core": "# {}", ".md": "<!-- {} -->"}


def _stamped(name: str, body: bytes) -> bytes:
    """The stamp goes last, because FuseSoC reads a core file's first line."""
    stamp = f"Written by cipherslice; SHA-256 of what comes before: {hashlib.sha256(body).hexdigest()}"
    return body + _COMMENTS[Path(name).suffix].format(stamp).encode() + b"\n"


def _is_ours(path: Path) -> bool:
    text = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
    return text == _stamped(path.name, text[: text.rfind(b"\n", 0, -1) + 1])


def write(files: Mapping[str, str], folder: Path) -> None:
    """All of them or none. Only an earlier export that nobody has edited is overwritten."""
    for path in (folder / name for name in files):
        if (path.exists() or path.is_symlink()) and not _is_ours(path):
            raise CiphersliceError(
                f"{path} was edited or is not an export; move it, or choose another folder"
            )
    with ExitStack() as drafts:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            drafts.enter_context(whole_output(folder / name)).write(_stamped(name, text.encode()))
