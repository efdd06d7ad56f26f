"""`cipherslice export`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..synth import export
from . import designs


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("core", metavar="CORE")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--modes", nargs="+", default=[], metavar="MODE", help="the same as CORE+MODE+MODE")
    designs.add_style(parser)


def run(args: Namespace) -> int:
    args.core = "+".join([args.core, *args.modes]).replace(",", "+")
    print(export.write(designs.design(args.core, args), args.output))
    return 0
