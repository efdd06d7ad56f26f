"""Reading what users typed, and writing outputs whole or not at all."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .errors import CiphersliceError

CHUNK = 1 << 16


def gather(chunks: Iterable[bytes], limit: int, what: str) -> bytes:
    """All of a stream that has to fit in memory."""
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > limit:
            raise CiphersliceError(f"{what} is larger than the limit of {limit:,} bytes")
    return bytes(data)


def read_text(path: Path, *, limit: int) -> str:
    """A user's UTF-8 text file of at most ``limit`` bytes."""
    with path.open("rb") as file:
        data = gather(iter(lambda: file.read(CHUNK), b""), limit, str(path))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CiphersliceError(f"{path} is not UTF-8 text") from None


def parse_hex(text: str, what: str) -> bytes:
    """Bytes from hex in either case, with any spaces, commas, colons and ``0x``. Errors never quote it."""
    groups = [group.removeprefix("0x") for group in re.split(r"[\s,:]+", text.lower())]
    if not all(re.fullmatch("[0-9a-f]*", group) for group in groups):
        raise CiphersliceError(f"{what} is not hex: it has a character other than 0-9 and a-f")
    if any(len(group) % 2 for group in groups):
        raise CiphersliceError(f"{what} has an odd number of hex digits in a group; write two for each byte")
    return bytes.fromhex("".join(groups))


@contextmanager
def whole_output(path: Path | None, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that replaces ``path`` only if the block succeeds; ``None`` is standard output.

    Standard output, pipes and devices cannot be replaced, so they get the bytes as they come.
    A new file is for its owner alone if ``private``; an existing one keeps its permissions.
    """
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise CiphersliceError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(target.parent, os.W_OK):
        raise CiphersliceError(f"cannot write {path}: its folder is read-only")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cipherslice-") as folder:
        draft = Path(folder, target.name)
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
