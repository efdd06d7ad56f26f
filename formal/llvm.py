"""Reading the unoptimised LLVM IR of C sources. Optimisation would regroup sums, and they would not match."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from ..support import tools
from ..support.paths import cached_folder
from .algebra import NotProved

_FLAGS = "cc -target x86_64-linux-musl -std=c99 -O0 -g0 -fno-sanitize=all -fno-stack-protector -S -emit-llvm"
_ANNOTATIONS = re.compile(
    r",? (?:align \d+|![\w.]+ !\d+)|\b(?:noundef|zeroext|signext|inbounds|nuw|nsw|volatile) "
)


@dataclass
class Function:
    unit: "Unit"
    parameters: list[str]
    blocks: dict[str, list[str]]
    """Instructions by label; the first block is the entry."""


@dataclass
class Unit:
    """One C file."""

    structs: dict[str, list[str]] = field(default_factory=dict)
    constants: dict[str, bytes] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)

    def layout(self, kind: str) -> tuple[int, int, list[int]]:
        """A type's size, its alignment and, for a structure, its fields' offsets."""
        if array := re.fullmatch(r"\[(\d+) x (.*)\]", kind):
            size, alignment, _ = self.layout(array[2])
            return int(array[1]) * size, alignment, []
        if kind in self.structs:
            size, widest, offsets = 0, 1, []
            for member, alignment, _ in map(self.layout, self.structs[kind]):
                offsets.append(size + -size % alignment)
                size, widest = offsets[-1] + member, max(widest, alignment)
            return size + -size % widest, widest, offsets
        size = -(-bits(kind) // 8)
        return size, size, []


def bits(kind: str) -> int:
    if not re.fullmatch(r"ptr|i\d+", kind):
        raise NotProved(f"the C model uses the type {kind}")
    return 64 if kind == "ptr" else int(kind[1:])


def _initial_bytes(text: str) -> bytes:
    """The strings and integers of an initialiser, in order."""
    data = b""
    for string, width, value in re.findall(r'c"([^"]*)"|\bi(\d+) (-?\d+)', text):
        if width:
            data += (int(value) % (1 << int(width))).to_bytes(int(width) // 8, "little")
        else:
            escapes = re.findall(r"\\\\|\\..|.", string)
            data += bytes(int(item[1:], 16) if len(item) == 3 else ord(item[0]) for item in escapes)
    return data


def _parse(text: str) -> Unit:
    unit = Unit()
    text = _ANNOTATIONS.sub("", text)
    for name, members in re.findall(r"^(%\S+) = type \{ (.*) \}$", text, re.M):
        unit.structs[name] = members.split(", ")
    for name, kind, value in re.findall(
        r'^(@\S+) = (?!external).*?constant (i\d+|\[.*?\]) (c".*|\[.*|\d+)$', text, re.M
    ):
        unit.constants[name] = _initial_bytes(f"{kind} {value}" if value.isdigit() else value)
        if len(unit.constants[name]) != unit.layout(kind)[0]:
            raise NotProved(f"the C model's constant {name} is not plain integers")
    for name, parameters, body in re.findall(
        r"^define .*?(@[\w.]+)\((.*?)\).*?\{\n(.*?)^\}", text, re.M | re.S
    ):
        names = re.findall(r"%\d+", parameters)
        _, *parts = re.split(r"^(\d+):.*\n", f"{len(names)}:\n{body}", flags=re.M)
        blocks = {
            f"%{label}": [line.strip() for line in lines.splitlines() if line.strip()]
            for label, lines in zip(parts[::2], parts[1::2], strict=True)
        }
        unit.functions[name] = Function(unit, names, blocks)
    return unit


def compile_units(sources: Mapping[str, str]) -> dict[str, Unit]:
    """Each ``.c`` file among ``sources`` (file name to text), by its stem."""
    stems = [name.removesuffix(".c") for name in sources if name.endswith(".c")]

    def make(folder: Path) -> None:
        for name, text in sources.items():
            (folder / name).write_text(text)
        for stem in stems:
            command = [sys.executable, "-m", "ziglang", *_FLAGS.split(), f"{stem}.c", "-o", f"{stem}.ll"]
            tools.run(command, cwd=folder, native=False)

    folder = cached_folder("formal/llvm", [_FLAGS, version("ziglang"), *sources, *sources.values()], make)
    return {stem: _parse((folder / f"{stem}.ll").read_text()) for stem in stems}
