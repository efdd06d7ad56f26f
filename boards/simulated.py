"""A board's system under Verilator, behind a pseudo-terminal."""

import os
import subprocess
import tempfile
import tty
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from amaranth.back import rtlil

from ..rtl.common.style import Style
from ..sim import verilator
from ..support import tools
from ..support.paths import cached_folder
from ..synth import verilog
from . import firmware
from .backend import BoardBackend
from .definitions import Board
from .gateware.memories import BlockRam, as_words
from .gateware.soc import Soc
from .link import Link

BIT_CYCLES = 8
"""Far fewer than on a board, where the UART would take nearly all the simulated time."""
PATIENCE = 300.0
_PINS = {
    "input": ("clk", "rst", "rx", "flash_cipo"),
    "output": ("tx", "flash_selected", "flash_clock", "flash_copi"),
}


def wrapper(body: str) -> str:
    """The module that ``harness.cpp`` drives."""
    pins = ", ".join(f"{direction} {pin}" for direction, names in _PINS.items() for pin in names)
    return f"module board({pins}, output [1:0] leds);\n{body}\nendmodule\n"


def compile_system(name: str, sources: Sequence[Path | str]) -> Path:
    arguments = [*sources, Path(__file__).with_name("harness.cpp"), "-O3", "--x-assign", "fast"]
    return verilator.compile_model(f"board-{name}", "board", "board", arguments, optimise="-O2")


def _simulator(board: Board) -> Path:
    """S-boxes are tables here, which take the same cycles as networks and simulate much faster."""
    cores = [verilog.Design(name, Style("bram"), bus="wishbone") for name in board.cores]
    boot_rom = firmware.boot_rom(board)
    pins = ", ".join(f".{pin}({pin})" for pin in (*_PINS["input"], *_PINS["output"], "leds"))
    preload = '  initial $readmemh("ram.hex", soc.ram.words);' * (not board.boots_from_flash)
    top = wrapper(f"  soc soc({pins});\n{preload}")

    def make(folder: Path) -> None:
        soc = Soc(board.cpu, BlockRam(board.ram_bytes), cores, bit_cycles=BIT_CYCLES, boot_rom=boot_rom)
        text = rtlil.convert(soc, name="soc", emit_src=False)
        (folder / "soc.v").write_text(verilog.from_rtlil(text, folder) + top)

    # Elaborating the RAM takes longer than a short message does, so the sources name the folder.
    sources = [Path(__file__), *sorted(Path(__file__).with_name("gateware").glob("*.py"))]
    settings = repr((board.cpu.name, board.ram_bytes, cores, boot_rom, top))
    inputs = [settings, verilog.generator(), *map(Path.read_text, sources)]
    folder = cached_folder(f"verilog/board-{board.name}", inputs, make)
    return compile_system(
        board.name, [folder / "soc.v", board.cpu.verilog, *(core.verilog for core in cores)]
    )


def power_up(
    program: Path, stack: ExitStack, *, flash: bytes, ram: bytes = b"", bit_cycles: int = BIT_CYCLES
) -> tuple[str, Path]:
    """Start a simulator. Returns its serial port, and a file that holds the state of its LEDs."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / "flash.bin").write_bytes(flash)
    (folder / "ram.hex").write_text("".join(f"{word:x}\n" for word in as_words(ram)))
    board_end, host_end = os.openpty()
    stack.callback(os.close, host_end)
    # A new terminal would echo the board's first frame back to it.
    tty.setraw(host_end)
    command = [program, str(bit_cycles)]
    process = subprocess.Popen(
        command,
        stdin=board_end,
        stdout=board_end,
        cwd=folder,
        env=tools.environment(),
        start_new_session=True,
    )
    os.close(board_end)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return os.ttyname(host_end), folder / "leds"


def start(board: Board, stack: ExitStack, image: bytes | None = None) -> tuple[str, Path]:
    """As `power_up`, with the board's own firmware unless another is given."""
    image = image or firmware.image(board)
    flash = bytes(firmware.FLASH_OFFSET) + firmware.in_flash(image)
    return power_up(_simulator(board), stack, flash=flash, ram=image)


def on_soc(board: Board, image: bytes | None = None) -> BoardBackend:
    with ExitStack() as stack:
        port, _ = start(board, stack, image)
        link = Link(port, patience=PATIENCE, name=f"the simulated {board.name}")
        return BoardBackend(link, stack.pop_all())
