"""The arguments that choose a core's style and bus."""

from argparse import ArgumentParser, Namespace

from ..rtl import catalog
from ..rtl.bus import BUSES
from ..rtl.common.style import LUT_BASES, SBOX_STYLES
from ..synth.verilog import Design


def add_style(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sbox",
        metavar="STYLE",
        help=f"{', '.join(SBOX_STYLES)}; the default is the target's best, or gates",
    )
    parser.add_argument("--target", help=f"{' or '.join(LUT_BASES)}; the default is vendor-neutral")
    parser.add_argument("--speed", type=int, choices=(6, 7, 8), help="the ECP5's speed grade; by default 6")
    parser.add_argument("--bus", help=f"{', '.join(BUSES)}; the default is the core's own streams")


def design(name: str, args: Namespace) -> Design:
    return Design(name, catalog.choose_style(name, args.sbox, args.target, args.speed), bus=args.bus)
