"""The firmware and the boot ROM: their sources, and building them."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ...rtl import catalog
from ...rtl.bus import header
from ...support import cc, tools
from ...support.errors import CiphersliceError, DoesNotFit
from ...support.paths import cached_folder
from ...sw_model import algorithms, driver
from .. import protocol
from ..definitions import Board
from ..gateware import soc
from . import units

FOLDER = Path(__file__).parent
FLASH_OFFSET = 0x20000
"""Just past a UP5K's bitstream."""


@dataclass(frozen=True)
class Software:
    """An algorithm in C with the reference's interface, which stands in for the cores in a benchmark."""

    algorithm: algorithms.Algorithm
    prefix: str
    header: str
    sources: Mapping[str, str]
    flags: Sequence[str]


def _compile(board: Board, name: str, files: Mapping[str, str], steps: Sequence[Sequence[str]]) -> bytes:
    """Each step is the compiler's arguments. The last one links."""
    zig = [sys.executable, "-m", "ziglang"]
    common = [
        *("cc", "-target", "riscv32-freestanding-none", f"-mcpu={board.cpu.features}", *cc.WARNINGS),
        *("-ffreestanding", "-g0", "-fno-sanitize=all", "-fno-stack-protector", "-fomit-frame-pointer"),
        *("-ffunction-sections", "-fdata-sections", "-fno-unwind-tables"),
    ]

    def make(folder: Path) -> None:
        for file, text in files.items():
            (folder / file).write_text(text)
        for step in steps:
            tools.run([*zig, *common, *step], cwd=folder, native=False)
        tools.run([*zig, "objcopy", "-O", "binary", "image.elf", "image.bin"], cwd=folder, native=False)

    inputs = [version("ziglang"), repr((common, steps, files))]
    return (cached_folder(f"firmware/{name}", inputs, make) / "image.bin").read_bytes()


def _own(*names: str) -> dict[str, str]:
    return {name: (FOLDER / name).read_text() for name in names}


def boot_rom(board: Board) -> bytes:
    """Empty if the board's RAM is preloaded."""
    if not board.boots_from_flash:
        return b""
    script = f"SECTIONS {{ . = {soc.BOOT_ROM:#x}; .text : {{ *(.text*) }} }}"
    defines = [f"-DFLASH={soc.DEVICES + soc.DEVICE_SPAN:#x}", f"-DOFFSET={FLASH_OFFSET:#x}"]
    files = _own("boot.S") | {"link.ld": script}
    return _compile(board, "boot", files, [["boot.S", *defines, "-Wl,-T,link.ld", "-o", "image.elf"]])


def sources(board: Board, software: Software | None = None) -> dict[str, str]:
    """The firmware's own C, with the driver and the generated headers."""
    if software:
        chosen = [(0, 0, software.algorithm)]
    else:
        chosen = [
            (device, variant, algorithms.find(name))
            for device, core in enumerate(board.cores)
            for variant, name in enumerate(catalog.build(core).algorithms)
        ]
    about = {
        "protocol": protocol.VERSION,
        "board": board.name,
        "cpu": board.cpu.name,
        "hertz": board.pll.hertz,
    }
    about["algorithms"] = [algorithm.name for *_, algorithm in chosen]
    generated = {
        "registers.h": header.text(),
        "protocol.h": protocol.header(),
        "board.h": units.header(chosen, json.dumps(about)),
    }
    unused = "hardware.c" if software else "software.c"
    own = {name: text for name, text in cc.read_sources(FOLDER).items() if name != unused}
    return driver.sources() | own | generated


def image(board: Board, software: Software | None = None, files: Mapping[str, str] | None = None) -> bytes:
    """What goes at the start of RAM. ``files``, if given, stand in for the `sources`."""
    files = dict(files or sources(board, software))
    names = [name for name in files if name.endswith(".c")]
    files |= _own("start.S", "link.ld")
    files["link.ld"] = files["link.ld"].replace("RAM_BYTES", str(board.ram_bytes))
    steps, defines = (
        [],
        ["-DCS_BATCH=256", f"-DDEVICES={soc.DEVICES:#x}u", f"-DDEVICE_SPAN={soc.DEVICE_SPAN}"],
    )
    if software:
        files |= software.sources
        defines += [f"-DFORM={software.prefix}", f'-DFORM_HEADER="{software.header}"']
        defines += [flag for flag in software.flags if flag.startswith("-D")]
        for name in (name for name in software.sources if name.endswith(".c")):
            names.append(f"form_{name[:-2]}.o")
            steps.append(["-c", name, *software.flags, "-o", names[-1]])
    steps.append(
        [*names, "start.S", "-O2", *defines, "-Wl,-T,link.ld", "-Wl,--gc-sections", "-o", "image.elf"]
    )
    try:
        data = _compile(board, board.name, files, steps)
    except CiphersliceError as error:
        if "out of RAM" in str(error):
            raise DoesNotFit(
                f"the firmware does not fit the {board.ram_bytes >> 10} kB of {board.name}"
            ) from None
        raise
    return data + bytes(-len(data) % 4)


def in_flash(data: bytes) -> bytes:
    """A firmware image as the boot ROM wants it, at `FLASH_OFFSET`."""
    return len(data).to_bytes(4, "little") + data
