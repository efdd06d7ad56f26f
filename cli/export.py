"""`cipherslice export`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..export import block, files
from ..synth.shell import RESETS
from ..synth.verilog import Design
from . import designs


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("core", metavar="CORE")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--modes", nargs="+", default=[], metavar="MODE", help="the same as CORE+MODE+MODE")
    designs.add_style(parser)
    parser.add_argument("--reset", default=Design.reset, help=f"{', '.join(RESETS)}; by default %(default)s")
    parser.add_argument(
        "--prefix", default=Design.prefix, help="of each module's name; by default %(default)s"
    )


def run(args: Namespace) -> int:
    name = "+".join([args.core, *args.modes]).replace(",", "+")
    texts = block.files(replace(designs.design(name, args), reset=args.reset, prefix=args.prefix))
    files.write(texts, args.output)
    print(args.output / next(iter(texts)))
    return 0
