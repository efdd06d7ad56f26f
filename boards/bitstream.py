"""A board's image: synthesis, routing and packing, and loading it."""

import re
import shutil
import struct
import subprocess
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..rtl import catalog
from ..support import tools
from ..support.errors import CiphersliceError
from ..support.paths import cached_folder
from ..synth import fpga
from ..synth.verilog import Design
from . import firmware, protocol
from .definitions import Board
from .gateware.memories import BlockRam, Spram
from .gateware.soc import Soc
from .gateware.top import Top

SEEDS = (1, 2, 3)
"""Tried in turn until one meets timing."""


@dataclass(frozen=True)
class Image:
    data: bytes
    suffix: str
    fmax_mhz: float
    usage: dict[str, dict[str, int]]


def _files(board: Board, image: bytes) -> dict[str, str]:
    """The design and its pins. The processor's and the cores' Verilog go in as they are."""
    cores = [
        Design(name, catalog.choose_style(name, None, board.family), bus="wishbone") for name in board.cores
    ]
    ram = Spram() if board.boots_from_flash else BlockRam(board.ram_bytes, image)
    bit_cycles = round(board.pll.hertz / protocol.BAUD)
    soc = Soc(board.cpu, ram, cores, bit_cycles=bit_cycles, boot_rom=firmware.boot_rom(board))
    plan = board.platform().prepare(
        Top(soc, board.pll, board.leds, flash=board.boots_from_flash), emit_src=False
    )
    files = {name: text for name, text in plan.files.items() if name.endswith((".il", ".pcf", ".lpf"))}
    files |= {f"core{n}.v": core.verilog.read_text() for n, core in enumerate(cores)}
    return files | {
        "cpu.v": board.cpu.verilog.read_text(),
        "flags": re.findall(r"--log top.tim (.*?) --json", plan.files["build_top.sh"])[0],
    }


def _synthesise(board: Board, image: bytes) -> Path:
    files = _files(board, image)
    command = "synth_ecp5 -nowidelut" if board.family == "ecp5" else "synth_ice40 -device u"
    script = (
        f"read_verilog *.v; read_rtlil top.il; {fpga.MAP_FOR_DEPTH}; {command} -top top -json netlist.json"
    )

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        tools.run(["yosys", "-q", "-l", "yosys.log", "-p", script], cwd=folder)

    return cached_folder(f"synth/board-{board.name}", [repr(files), script, *tools.CONDA_PACKAGES], make)


def _route(board: Board, netlist: Path) -> tuple[Path, dict[str, Any]]:
    pins, result = ("pcf", "asc") if board.family == "ice40" else ("lpf", "textcfg")
    needed, reached = board.pll.hertz / 1e6, dict[Path, float]()
    flags = f"{(netlist / 'flags').read_text()} --{pins} ../{netlist.name}/top.{pins} --{result} routed.txt"
    for seed in SEEDS:
        folder, report = fpga.route(
            netlist,
            board.family,
            f"{flags} --freq {needed} --timing-allow-fail",
            seed,
            f"the system does not fit the {board.name}",
        )
        reached[folder] = fpga.fmax(report)
        if reached[folder] >= needed:
            return folder, report
    best = max(reached, key=reached.__getitem__)
    raise CiphersliceError(
        f"{board.name} misses timing: {reached[best]:g} MHz at best in {len(SEEDS)} tries, "
        f"and its clock is {needed:g}. The critical path is in {best / 'nextpnr.log'}"
    )


def _dfu_suffix(data: bytes, vendor: int, product: int) -> bytes:
    """USB DFU 1.1, appendix B."""
    suffix = struct.pack("<4H3sB", 0xFFFF, product, vendor, 0x0100, b"UFD", 16)
    return suffix + (zlib.crc32(data + suffix) ^ 0xFFFFFFFF).to_bytes(4, "little")


def build(board: Board) -> Image:
    """For an iCE40, a whole flash image: the bitstream, and then the firmware."""
    image = firmware.image(board)
    routed, report = _route(board, _synthesise(board, image))
    packer = ["yowasp-icepack"] if board.family == "ice40" else ["yowasp-ecppack", "--compress"]

    def make(folder: Path) -> None:
        tools.run([*packer, f"../{routed.name}/routed.txt", "top.bit"], cwd=folder)

    inputs = [*packer, version(f"yowasp-nextpnr-{board.family}")]
    data, suffix = (
        (cached_folder(f"synth/{routed.name}-packed", inputs, make) / "top.bit").read_bytes(),
        ".bit",
    )
    if board.boots_from_flash:
        data, suffix = data.ljust(firmware.FLASH_OFFSET, b"\xff") + firmware.in_flash(image), ".bin"
    if board.dfu:
        data, suffix = data + _dfu_suffix(data, *board.dfu), ".dfu"
    return Image(data, suffix, fpga.fmax(report), report["utilization"])


def require_loader() -> None:
    if not shutil.which("openFPGALoader"):
        raise CiphersliceError("--program needs openFPGALoader; on Debian, install openfpgaloader")


def program(board: Board, file: Path) -> None:
    if subprocess.run(["openFPGALoader", *board.loader.split(), file]).returncode:
        raise CiphersliceError(f"openFPGALoader could not load {board.name}; is it plugged in?")
