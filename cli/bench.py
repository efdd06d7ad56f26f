"""`cipherslice bench`"""

from argparse import ArgumentParser, Namespace

from ..support import tools
from ..support.errors import CiphersliceError
from ..sw_model import bitsliced


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument(
        "subject",
        choices=["software", "mcu"],
        help="software: our kernels beside Debian's libraries; mcu: the cores beside C on a soft core",
    )
    parser.add_argument("algorithms", nargs="*", default=[], metavar="ALGORITHM", help="by default, them all")
    parser.add_argument(
        "--word-bits",
        type=int,
        action="append",
        choices=bitsliced.WORD_BITS,
        help="software: may be repeated; by default the processor's widest, and 256 (AVX2) if it has that",
    )
    parser.add_argument("--seconds", type=float, help="software: the time for each algorithm; by default 2")
    parser.add_argument(
        "--board", action="append", help="mcu: may be repeated; by default icebreaker and ulx3s"
    )
    parser.add_argument(
        "--level", action="append", choices=["0", "s", "2"], help="mcu: -O0, -Os or -O2; by default each"
    )
    parser.add_argument("--json", action="store_true", help="print a list of rows")


def run(args: Namespace) -> int:
    for option in ("board", "level") if args.subject == "software" else ("word_bits", "seconds"):
        if getattr(args, option) is not None:
            raise CiphersliceError(f"bench {args.subject} takes no --{option.replace('_', '-')}")
    if args.subject == "software":
        from . import bench_software

        return bench_software.run(args)
    tools.require_extra("bench mcu")
    from . import bench_mcu

    return bench_mcu.run(args)
