"""Building our C into shared libraries, on first use."""

import ctypes
import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import tools
from .paths import cached_folder

CC = shlex.split(os.environ.get("CC", "cc"))
WARNINGS = ("-Wall", "-Wextra", "-Werror")


def read_sources(folder: Path) -> dict[str, str]:
    """The C sources and headers of a folder, by file name."""
    return {path.name: path.read_text() for path in sorted(folder.glob("*.[ch]"))}


def build(name: str, sources: Mapping[str, str], flags: Sequence[str]) -> Path:
    """Compile and link the ``.c`` files among ``sources`` (file name to text); cached by content."""
    command = [*CC, *WARNINGS, *(file for file in sources if file.endswith(".c")), *flags, "-o", name]

    def make(folder: Path) -> None:
        for file, text in sources.items():
            (folder / file).write_text(text)
        tools.run(command, cwd=folder, native=False)

    return cached_folder(f"c/{name}", [*command, *sources.values()], make) / name


def load_library(name: str, sources: Mapping[str, str], flags: Sequence[str]) -> ctypes.CDLL:
    return ctypes.CDLL(str(build(f"{name}.so", sources, [*flags, "-shared", "-fPIC"])))
