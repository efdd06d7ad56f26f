"""`cipherslice synth`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..bench import rows, tables
from ..export import pages
from ..rtl.common.style import SBOX_STYLES
from ..support.errors import CiphersliceError


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("core", metavar="CORE")
    parser.add_argument("--target", required=True, help=", ".join(rows.TARGETS))
    parser.add_argument("--speed", type=int, choices=(6, 7, 8), help="the ECP5's speed grade; by default 6")
    parser.add_argument(
        "--sbox", metavar="STYLE", help=f"{', '.join(SBOX_STYLES)}; by default the target's best"
    )
    parser.add_argument(
        "--seeds", type=int, choices=range(1, 10), metavar="N", help="route with seeds 1 to N"
    )
    parser.add_argument("--liberty", type=Path, metavar="FILE", help="the cell library for asic")
    parser.add_argument("--json", action="store_true", help="print the whole row as an object")
    parser.add_argument(
        "--record", action="store_true", help="simulate and prove too, and write synth/results.json"
    )


def run(args: Namespace) -> int:
    build = rows.Build.choose(args.core, args.target, args.speed, args.sbox)
    for option, target in (("speed", "ecp5"), ("liberty", "asic")):
        if getattr(args, option) and args.target != target:
            raise CiphersliceError(f"--{option} is for the {target} target only")
    if args.record:
        pages.require_checkout()
        rows.verify(build.design)
    row = rows.measure(build, args.seeds, args.liberty)
    rows.save(row, rows.RECORDED if args.record else rows.OWN)
    if args.record:
        pages.refresh()
    fields = tables.ASIC_COLUMNS if args.target == "asic" else tables.FPGA_COLUMNS
    print(json.dumps(row, indent=2) if args.json else tables.measured([row], fields, "simple"))
    return 0
