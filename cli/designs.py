"""The arguments that choose a core's style."""

from argparse import ArgumentParser, Namespace

from ..rtl.common.layers import LUT_BASES, SBOX_STYLES, Style


def add_style(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sbox",
        metavar="STYLE",
        help=f"{', '.join(SBOX_STYLES)}; the default is the target's best, or gates",
    )
    parser.add_argument("--target", help=f"{' or '.join(LUT_BASES)}; the default is vendor-neutral")


def style(args: Namespace) -> Style:
    return Style.choose(args.sbox, args.target)


def style_flags(style: Style) -> str:
    """The options that ask for ``style`` again."""
    return f" --sbox {style.sbox}" * (style != Style()) + f" --target {style.family}" * (
        style.family is not None
    )
