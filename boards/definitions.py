"""The boards, and the system that each one gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from amaranth.build import Attrs
from amaranth_boards.colorlight_5a75b_r7_0 import Colorlight_5A75B_R70Platform
from amaranth_boards.ecpix5 import ECPIX585Platform
from amaranth_boards.icebreaker import ICEBreakerPlatform
from amaranth_boards.orangecrab_r0_2 import OrangeCrabR0_2_25FPlatform
from amaranth_boards.resources import UARTResource
from amaranth_boards.ulx3s import ULX3S_85F_Platform

from ..rtl import catalog
from ..support.errors import CiphersliceError, unknown_name
from .gateware.cpus import PICORV32, VEXRISCV, Cpu
from .gateware.soc import MOST_CORES
from .gateware.top import Ecp5Pll, Ice40Pll


@dataclass(frozen=True, kw_only=True)
class Board:
    name: str
    platform_type: Callable[[], Any]
    cores: Sequence[str]
    loader: str
    """openFPGALoader's options."""
    leds: Sequence[tuple[str, int]]
    ram_bytes: int = 128 << 10
    uart: tuple[str, str] | None = None
    """The pins that receive and send, if the board has no USB serial port."""
    dfu: tuple[int, int] | None = None
    """The vendor and product that its boot loader wants at the end of an image."""

    def platform(self) -> Any:
        platform = self.platform_type()
        if self.uart:
            platform.resources.pop(("uart", 0), None)
            attrs = Attrs(IO_TYPE="LVCMOS33", PULLMODE="UP")
            platform.add_resources([UARTResource(0, rx=self.uart[0], tx=self.uart[1], attrs=attrs)])
        return platform

    @cached_property
    def family(self) -> str:
        return "ice40" if self.platform().device.startswith("iCE40") else "ecp5"

    @property
    def boots_from_flash(self) -> bool:
        return self.family == "ice40"

    @property
    def cpu(self) -> Cpu:
        return PICORV32 if self.family == "ice40" else VEXRISCV

    @cached_property
    def pll(self) -> Ice40Pll | Ecp5Pll:
        return (Ice40Pll if self.family == "ice40" else Ecp5Pll)(self.platform().default_clk_frequency)


# The processors cannot feed a cipher much faster than the compact ones run.
_CIPHERS = ("kalyna-128-128-compact", "kuznyechik-compact", "strumok-256-compact")
_ALL_FOUR = (*_CIPHERS, "streebog-iterative")

BOARDS = {
    board.name: board
    for board in (
        Board(
            name="icebreaker",
            platform_type=ICEBreakerPlatform,
            cores=_CIPHERS[:1],
            loader="--board ice40_generic",
            leds=[("led_g", 0), ("led_r", 0)],
        ),
        Board(
            name="ulx3s",
            platform_type=ULX3S_85F_Platform,
            cores=_ALL_FOUR,
            loader="--board ulx3s",
            leds=[("led", 2), ("led", 0)],
        ),
        Board(
            name="orangecrab",
            platform_type=OrangeCrabR0_2_25FPlatform,
            cores=("kalyna-128-128-compact", "strumok-256-compact"),
            loader="--board orangeCrab",
            leds=[("rgb_led", 0)],
            ram_bytes=64 << 10,
            uart=("N17", "M18"),
            dfu=(0x1209, 0x5AF0),
        ),
        Board(
            name="colorlight",
            platform_type=Colorlight_5A75B_R70Platform,
            cores=("kuznyechik-compact", "streebog-compact"),
            loader="--board colorlight --cable ft232",
            leds=[("led", 0)],
            ram_bytes=64 << 10,
            uart=("M13", "F3"),
        ),
        Board(
            name="ecpix5",
            platform_type=ECPIX585Platform,
            cores=_ALL_FOUR,
            loader="--board ecpix5",
            leds=[("rgb_led", 0)],
        ),
    )
}


def find(name: str, cores: Sequence[str] = ()) -> Board:
    """A board with these cores, or with its own."""
    if name.lower() not in BOARDS:
        raise unknown_name("board", name, BOARDS)
    board = BOARDS[name.lower()]
    chosen = catalog.select(cores, board.cores)
    if len(chosen) > MOST_CORES:
        raise CiphersliceError(f"a board takes at most {MOST_CORES} cores, not {len(chosen)}")
    owners: dict[str, str] = {}
    for core in chosen:
        if "+" in core:
            raise CiphersliceError(
                f"a board's firmware runs the modes, so it takes {core.partition('+')[0]} bare"
            )
        for algorithm in catalog.build(core).algorithms:
            if owners.setdefault(algorithm, core) != core:
                raise CiphersliceError(f"{owners[algorithm]} and {core} both run {algorithm}; choose one")
    return replace(board, cores=tuple(chosen))
