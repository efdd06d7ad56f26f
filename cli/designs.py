"""The arguments that choose a core's style."""

from argparse import ArgumentParser, Namespace

from ..rtl import catalog
from ..rtl.common.style import LUT_BASES, SBOX_STYLES, Style
from ..synth.verilog import Design


def add_style(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sbox",
        metavar="STYLE",
        help=f"{', '.join(SBOX_STYLES)}; the default is the target's best, or gates",
    )
    parser.add_argument("--target", help=f"{' or '.join(LUT_BASES)}; the default is vendor-neutral")


def design(name: str, args: Namespace) -> Design:
    return Design(name, catalog.choose_style(name, args.sbox, args.target))


def style_flags(style: Style) -> str:
    """The options that ask for ``style`` again."""
    sbox = f" --sbox {style.sbox}" if style != Style() else ""
    return sbox + (f" --target {style.family}" if style.family else "")
