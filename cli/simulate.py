"""`cipherslice sim`"""

import secrets
from argparse import ArgumentParser, Namespace
from functools import partial

from tabulate import tabulate

from ..rtl import catalog
from ..sim import runner
from ..support.parallel import in_parallel
from . import designs


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("cores", nargs="*", metavar="CORE", help="names, or all; by default one of each kind")
    parser.add_argument("--seed", type=int, help="for the random cases; by default a new one")
    parser.add_argument("--only", metavar="SCENARIO", help="run just this scenario")
    parser.add_argument("--waves", action="store_true", help="write a trace under build/waves/")
    designs.add_style(parser)


def run(args: Namespace) -> int:
    chosen = [designs.design(name, args) for name in catalog.select(args.cores, catalog.SAMPLE)]
    seed = secrets.randbelow(1 << 31) if args.seed is None else args.seed
    print(f"Seed {seed}", flush=True)
    work = partial(runner.run, seed=seed, only=args.only, waves=args.waves)
    reports = list(in_parallel(work, chosen, "core"))

    rows = []
    for design, report in zip(chosen, reports, strict=True):
        for scenario, failure in report.failures.items():
            print(f"{design.name}, {scenario}: {failure}")
            only = f" --only {scenario}" * (scenario != "all")
            print(f"  repeat: cipherslice sim {design.arguments} --seed {seed}{only}")
        if args.waves:
            print(f"Trace: {runner.waves_file(design)}")
        rows.append(
            [
                design.name,
                report.cases,
                report.cycles_per_block or None,
                "FAIL" if report.failures else "pass",
            ]
        )
    print(tabulate(rows, headers=["core", "cases", "cycles/block", "verdict"], missingval="-"))
    return any(report.failures for report in reports)
