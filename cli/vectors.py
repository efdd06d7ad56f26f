"""`cipherslice vectors`"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from ..support.errors import CiphersliceError
from ..sw_model import vectors
from . import options


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="JSON with a list of cases")
    parser.add_argument("--json", action="store_true", help="print a list of {id, output, tag}")
    options.add_backend(parser)


def run(args: Namespace) -> int:
    cases = vectors.load(args.file, with_modes=True)
    if args.on != "model":
        cases = [vectors.for_hardware(case) for case in cases]
    skipped = [case for case in cases if isinstance(case, vectors.Skipped)]
    if len(skipped) == len(cases):
        raise CiphersliceError(f"no case in {args.file} can run: {skipped[0].reason}")
    notes = sys.stderr if args.json else sys.stdout
    results, counts = [], Counter(passed=0, failed=0)
    with options.open_backend(args.on) as backend:
        for case in tqdm(cases, unit="case", delay=0.5, leave=False, disable=None):
            if isinstance(case, vectors.Skipped):
                results.append({"id": case.id, "output": None, "tag": None, "skipped": case.reason})
                continue
            result, fault = vectors.judge(case, backend)
            results.append({"id": case.id, **result})
            counts["failed" if fault else "passed" if case.judged else "computed"] += 1
            if fault:
                tqdm.write(f"{case.id}: FAILED: {fault}", file=notes)
            elif not case.judged and not args.json:
                shown = (f"{name} {value}" for name, value in result.items() if value is not None)
                tqdm.write(f"{case.id}: {', '.join(shown)}")
    if args.json:
        print(json.dumps(results, indent=2))
    for case in skipped:
        print(f"{case.id}: skipped: {case.reason}", file=notes)
        counts["skipped"] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()), file=notes)
    return counts["failed"] > 0
