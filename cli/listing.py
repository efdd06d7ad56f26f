"""`cipherslice list`"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from tabulate import tabulate

from ..rtl import catalog
from ..support.errors import CiphersliceError, unknown_name

_ORDERS = {"speed": ("mbps", -1), "efficiency": ("mbps_per_kcell", -1), "area": ("cells", 1)}


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="only cores with each of these in their name"
    )
    parser.add_argument("--target", help="list the recorded rows for ecp5, ice40 or asic, best first")
    parser.add_argument("--speed", type=int, choices=(6, 7, 8), help="the ECP5's speed grade; by default 6")
    parser.add_argument("--max-luts", type=_count, metavar="N", help="no more LUTs than this")
    parser.add_argument("--min-mbps", type=_count, metavar="N", help="at least so many Mbit/s")
    parser.add_argument("--sort", choices=_ORDERS, help="by default, speed")
    parser.add_argument("--json", action="store_true", help="print a list of objects")


def _count(text: str) -> int:
    return int(text.replace(",", ""))


def _named(names: Iterable[str], words: Sequence[str]) -> list[str]:
    spellings = [word.lower().replace("/", "-") for word in words]
    chosen = [name for name in names if all(word in name for word in spellings)]
    if not chosen:
        raise unknown_name("core", "-".join(spellings), catalog.NAMES)
    return chosen


def _measured(args: Namespace) -> int:
    from ..bench import rows, tables  # Slow to load, and the plain catalogue does not need them.

    like = rows.Build.choose(catalog.NAMES[0], args.target, args.speed)
    if args.target == "asic" and args.max_luts is not None:
        raise CiphersliceError("--max-luts is for an FPGA target")
    recorded = [row for row in rows.load() if (row["target"], row["speed"]) == (like.target, like.speed)]
    names = _named([*catalog.NAMES, *(row["core"] for row in recorded)], args.words)
    found = [
        row
        for row in recorded
        if row["core"] in names
        and (args.max_luts is None or row["luts"] <= args.max_luts)
        and row["mbps"] >= (args.min_mbps or 0)
    ]
    field, sign = _ORDERS[args.sort or "speed"]
    found.sort(key=lambda row: sign * row[field])
    if not found:
        print("cipherslice: no recorded row meets those limits", file=sys.stderr)
    columns = tables.ASIC_COLUMNS if args.target == "asic" else tables.FPGA_COLUMNS
    if found or args.json:
        print(json.dumps(found, indent=2) if args.json else tables.measured(found, columns, "simple"))
    return not found


def run(args: Namespace) -> int:
    if args.target:
        return _measured(args)
    for option in ("speed", "max_luts", "min_mbps", "sort"):
        if getattr(args, option) is not None:
            raise CiphersliceError(f"--{option.replace('_', '-')} needs --target")
    cores = {name: catalog.build(name) for name in _named(catalog.NAMES, args.words)}
    if args.json:
        facts = ("kind", "algorithms", "block_bits", "key_bits")
        entries = [
            {"name": name, **{fact: getattr(core, fact) for fact in facts}, "cycles": asdict(core.timing)}
            for name, core in cores.items()
        ]
        print(json.dumps(entries, indent=2))
        return 0
    rows = [
        [name, core.kind, core.block_bits, core.key_bits or None, core.timing.block, core.timing.latency]
        for name, core in cores.items()
    ]
    print(tabulate(rows, headers=["core", "kind", "block", "key", "cycles/block", "latency"], missingval="-"))
    return 0
