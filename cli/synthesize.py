"""`cipherslice synth`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..bench import rows, tables, targets
from ..export import pages
from ..rtl import catalog
from ..rtl.common.style import SBOX_STYLES
from ..support import tools
from ..support.errors import CiphersliceError, unknown_name
from ..synth.verilog import Design

TARGETS = ("ecp5", "ice40", "asic")


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("core", metavar="CORE")
    parser.add_argument("--target", required=True, help=", ".join(TARGETS))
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
    tools.require_extra("synth")
    if args.target not in TARGETS:
        raise unknown_name("target", args.target, TARGETS)
    for option, target in (("speed", "ecp5"), ("liberty", "asic")):
        if getattr(args, option) and args.target != target:
            raise CiphersliceError(f"--{option} is for the {target} target only")
    if args.record and not pages.PAGES[0].exists():
        raise CiphersliceError("--record is for a checkout of the project")
    family = None if args.target == "asic" else args.target
    design = Design(args.core, catalog.choose_style(args.core, args.sbox, family))
    speed = (args.speed or 6) if args.target == "ecp5" else None
    seeds = range(1, 1 + (args.seeds or targets.seeds(args.core)))
    if args.record:
        rows.verify(design)
    row = rows.measure(design, args.target, speed, seeds, args.liberty)
    rows.save(row, rows.RECORDED if args.record else rows.OWN)
    if args.record:
        pages.refresh()
    fields = tables.ASIC_COLUMNS if family is None else tables.FPGA_COLUMNS
    print(json.dumps(row, indent=2) if args.json else tables.measured([row], fields, "simple"))
    return 0
