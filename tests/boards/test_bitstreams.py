"""Board images: their clocks, their packing, and the iCEBreaker's own bitstream run again."""

import re
import subprocess
import zlib
from contextlib import ExitStack
from pathlib import Path

import pytest
from cipherslice.boards import backend, bitstream, definitions, link, simulated
from cipherslice.boards.firmware import FLASH_OFFSET
from cipherslice.boards.protocol import BAUD, Status
from cipherslice.support import paths, tools
from cipherslice.support.errors import CiphersliceError, DoesNotFit
from cipherslice.sw_model import vectors

CHIP_DATABASE = Path("/usr/share/fpga-icestorm/chipdb/chipdb-5k.txt")
PINS = {
    "uart_0__rx__io": "rx",
    "uart_0__tx__io": "tx",
    "led_g_0__io": "dark[0]",
    "led_r_0__io": "dark[1]",
    **{f"spi_flash_1x_0__{pin}__io": f"flash_{pin}" for pin in ("copi", "cipo")},
    "spi_flash_1x_0__clk__io": "flash_clock",
    "spi_flash_1x_0__cs__io": "deselected",
}


@pytest.mark.parametrize("board", definitions.BOARDS.values(), ids=definitions.BOARDS)
def test_the_clock_is_fast_enough_and_suits_the_uart(board):
    hertz = board.pll.hertz
    assert hertz >= (24e6 if board.family == "ice40" else 50e6)
    assert hertz / round(hertz / BAUD) == pytest.approx(BAUD, rel=0.01)


def test_a_dfu_suffix_checks():
    image = b"bitstream" + bitstream._dfu_suffix(b"bitstream", 0x1209, 0x5AF0)
    assert image[-16:-4] == bytes.fromhex("ffff f05a 0912 0001") + b"UFD\x10"
    assert zlib.crc32(image) == 0xFFFFFFFF


def test_program_calls_the_loader(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CiphersliceError, match="needs openFPGALoader"):
        bitstream.require_loader()
    loader = tmp_path / "openFPGALoader"
    loader.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/words\ntest "$2" = ulx3s\n')
    loader.chmod(0o755)
    bitstream.program(definitions.find("ulx3s"), Path("/an image.bit"))
    assert (tmp_path / "words").read_text() == "--board ulx3s /an image.bit\n"
    with pytest.raises(CiphersliceError, match="could not load ecpix5"):
        bitstream.program(definitions.find("ecpix5"), Path("image.bit"))


@pytest.mark.full
@pytest.mark.parametrize(
    "words",
    [
        *definitions.BOARDS,
        *(
            f"icebreaker --core {algorithm}-compact"
            for algorithm in ("kuznyechik", "strumok-256", "streebog")
        ),
    ],
)
def test_it_builds_with_timing_met(command, words):
    output = command.output("bitstream", *words.split(), "-o", "image").decode()
    clock, reached = map(float, re.search(r"clock: ([\d.]+) MHz.* ([\d.]+)", output).groups())
    assert reached >= clock
    assert (command.folder / "image").stat().st_size > 100_000


@pytest.mark.full
def test_a_system_that_does_not_fit_says_by_how_much():
    with pytest.raises(DoesNotFit, match=r"does not fit the icebreaker: .* too many"):
        bitstream.build(definitions.find("icebreaker", ["kuznyechik-compact", "streebog-compact"]))


@pytest.mark.full
def test_a_system_that_misses_timing_fails(monkeypatch):
    board = definitions.find("icebreaker")
    board.pll.hertz = 48e6
    monkeypatch.setattr(bitstream, "SEEDS", (1,))
    with pytest.raises(CiphersliceError, match=r"misses timing: [\d.]+ MHz at best"):
        bitstream.build(board)


def large_rams(verilog):
    """icebox_vlog leaves out the SPRAMs. Its comments say which net is on which wire of the chip."""
    nets = {}
    for net, comments in re.findall(r"^(?:wire|reg) (\w+).*;\n((?://.*\n)*)", verilog, re.M):
        nets |= dict.fromkeys(re.findall(r"\((\d+), (\d+), '(.*)'\)", comments), net)
    cells = re.findall(r"^\.extra_cell .* SPRAM\n((?:\w.*\n)+)", CHIP_DATABASE.read_text(), re.M)
    assert len(cells) == 4
    for number, cell in enumerate(cells):
        ports = {}
        for pin, *wire in map(str.split, cell.splitlines()):
            name, _, bit = pin.partition("_")
            if bit != "EN":
                ports.setdefault(name, {})[int(bit or 0)] = nets.get(tuple(wire), "1'b0")
        joined = (
            f".{name}({{{', '.join(bits[n] for n in sorted(bits)[::-1])}}})" for name, bits in ports.items()
        )
        yield f"SB_SPRAM256KA large_ram{number}({', '.join(joined)});\n"


def unpacked(image):
    """As Verilog. The PLL's output is the simulation's clock, once its settings are seen to give 24 MHz."""

    def make(folder):
        (folder / "top.bit").write_bytes(image[:FLASH_OFFSET].rstrip(b"\xff"))
        tools.run(["yowasp-iceunpack", "top.bit", "top.asc"], cwd=folder)
        (folder / "top.pcf").write_text(bitstream._files(definitions.find("icebreaker"), b"")["top.pcf"])
        command = ["icebox_vlog", "-d", "sg48", "-p", "top.pcf", "top.asc"]
        verilog = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
        pll = re.search(r"^SB_PLL40_PAD .*?^\);\n", verilog, re.M | re.S)[0]
        setting = dict(re.findall(r"\.(\w+)\((?:\d'b)?(\w+)\)", pll))
        assert (
            12 * (int(setting["DIVF"], 2) + 1) / (int(setting["DIVR"], 2) + 1) / 2 ** int(setting["DIVQ"], 2)
            == 24
        )
        added = f"assign {setting['PLLOUTGLOBAL']} = clk12_0__io, {setting['LOCK']} = 1;\n" + "".join(
            large_rams(verilog)
        )
        verilog = re.sub(r"^wire \w+__io;\n|^//.*\n", "", verilog.replace(pll, added), flags=re.M)
        pins = ", ".join(f".{pin}({wire})" for pin, wire in PINS.items())
        body = "wire deselected; wire [1:0] dark; assign leds = ~dark, flash_selected = !deselected;\n"
        (folder / "chip.v").write_text(
            verilog + simulated.wrapper(f"{body}chip chip(.clk12_0__io(clk), {pins});")
        )

    return paths.cached_folder("verilog/unpacked", [image, Path(__file__).read_text()], make) / "chip.v"


@pytest.mark.full
def test_the_icebreakers_bitstream_passes_its_self_test():
    image = bitstream.build(definitions.find("icebreaker")).data
    cells = paths.TOOLS / "share/yosys/ice40/cells_sim.v"
    program = simulated.compile_system("unpacked", ["-DNO_ICE40_DEFAULT_ASSIGNMENTS", unpacked(image), cells])

    def power_up(stack, flash):
        port, leds = simulated.power_up(program, stack, flash=flash, bit_cycles=24)
        line = link.Link(port, patience=900)
        stack.callback(line.close)
        return line, line.receive()[1], leds.read_text()

    with ExitStack() as stack:
        line, *verdict = power_up(stack, image)
        assert verdict == [Status.STARTED, "1"]
        case = vectors.load(vectors.EXAMPLES)[0]
        assert vectors.judge(case, backend.BoardBackend(line))[1] is None
    with ExitStack() as stack:
        assert image.count(case.output) == 1
        assert power_up(stack, image.replace(case.output, bytes(16)))[1:] == (Status.SELF_TEST_FAILED, "2")
