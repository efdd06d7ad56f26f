"""`cipherslice list`"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from tabulate import tabulate

from ..rtl import catalog


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of objects")


def run(args: Namespace) -> int:
    cores = {name: catalog.build(name) for name in catalog.NAMES}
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
