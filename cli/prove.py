"""`cipherslice prove`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from ..formal.claims import Claim, claims
from ..rtl import catalog
from ..sim import runner
from ..support.errors import CiphersliceError
from ..support.parallel import in_parallel
from ..synth.verilog import Design
from . import designs


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("cores", nargs="*", metavar="CORE", help="by default, the whole catalogue")
    parser.add_argument("--verilog", type=Path, metavar="FILE", help="check this export, edited or not")
    parser.add_argument("--evidence", action="store_true", help="also list each proof's cover trace")
    designs.add_style(parser)


def _counterexample(design: Design) -> str:
    """The checker works on symbols, so concrete inputs have to come from simulation."""
    failures = runner.run(design, seed=1).failures
    return next((f"{scenario}: {failure}" for scenario, failure in failures.items()), "none was found")


def run(args: Namespace) -> int:
    chosen = [designs.design(name, args) for name in catalog.select(args.cores, catalog.NAMES)]
    if args.verilog:
        if len(chosen) > 1:
            raise CiphersliceError("--verilog needs the name of the one core that the file holds")
        chosen = [replace(chosen[0], file=args.verilog)]
    work = [claim for design in chosen for claim in claims(design)]
    verdicts = list(in_parallel(Claim.check, work, "claim"))

    rows = []
    for claim, verdict in zip(work, verdicts, strict=True):
        if args.evidence or not verdict.proved:
            print(f"{claim.design.name}, {claim.name}: {verdict.note}")
        word = "proved" if verdict.proved else "NOT PROVED"
        rows.append([claim.design.name, claim.name, claim.engine, word, verdict.seconds])
    for design in dict.fromkeys(
        claim.design for claim, verdict in zip(work, verdicts, strict=True) if not verdict.proved
    ):
        print(f"{design.name}, a failing input in simulation: {_counterexample(design)}", flush=True)
    print(tabulate(rows, headers=["core", "claim", "engine", "verdict", "seconds"], floatfmt=".1f"))
    return not all(verdict.proved for verdict in verdicts)
