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
    cases = vectors.load(args.file)
    skipped = Counter(case.reason for case in cases if isinstance(case, vectors.Skipped))
    if skipped.total() == len(cases):
        raise CiphersliceError(f"no case in {args.file} can run: {'; '.join(skipped)}")
    notes = sys.stderr if args.json else sys.stdout
    results, counts = [], Counter(passed=0, failed=0)
    with options.open_backend(args.on) as backend:
        for case in tqdm(cases, unit="case", delay=0.5, leave=False, disable=None):
            if isinstance(case, vectors.Skipped):
                results.append({"id": case.id, "output": None, "tag": None, "skipped": case.reason})
                continue
            output, fault = vectors.judge(case, backend)
            results.append({"id": case.id, "output": output.hex(), "tag": None})
            counts["failed" if fault else "computed" if case.output is None else "passed"] += 1
            if fault:
                tqdm.write(f"{case.id}: FAILED: {fault}", file=notes)
            elif case.output is None and not args.json:
                tqdm.write(f"{case.id}: {output.hex()}")
    if args.json:
        print(json.dumps(results, indent=2))
    for reason, count in skipped.items():
        print(f"Skipped {count}: {reason}", file=notes)
    counts.update({"skipped": skipped.total()} if skipped else {})
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()), file=notes)
    return counts["failed"] > 0
