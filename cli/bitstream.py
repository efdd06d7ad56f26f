"""`cipherslice bitstream`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..boards import bitstream, definitions
from ..support.files import whole_output
from ..support.paths import BUILD
from ..synth import fpga


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("board", metavar="BOARD", help=", ".join(definitions.BOARDS))
    parser.add_argument(
        "--core", action="extend", nargs="+", default=[], metavar="CORE", help="in place of the board's own"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="by default, under build/bitstream/"
    )
    parser.add_argument("--program", action="store_true", help="then load it with openFPGALoader")


def run(args: Namespace) -> int:
    board = definitions.find(args.board, args.core)
    if args.program:
        bitstream.require_loader()
    image = bitstream.build(board)
    file = args.output or BUILD / "bitstream" / f"{board.name}{image.suffix}"
    file.parent.mkdir(parents=True, exist_ok=True)
    with whole_output(file) as output:
        output.write(image.data)
    chip = fpga.CHIPS[board.family]
    print(f"{board.name}: {board.cpu.name} with {', '.join(board.cores)}")
    for what, cell in (("logic cells", chip.lut), ("block RAMs", chip.bram)):
        print(f"{what}: {image.usage[cell]['used']:,} of {image.usage[cell]['available']:,}")
    print(f"clock: {board.pll.hertz / 1e6:g} MHz; timing is met up to {image.fmax_mhz:g}\n{file}", flush=True)
    if args.program:
        bitstream.program(board, file)
    return 0
