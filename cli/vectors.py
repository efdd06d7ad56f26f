"""`cipherslice vectors`"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from ..support.errors import CiphersliceError
from ..sw_model import vectors
from ..sw_model.job import Backend, Unavailable
from . import options


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="JSON with a list of cases")
    parser.add_argument("--json", action="store_true", help="print a list of {id, output, tag}")
    options.add_backend(parser)


def _outcome(
    case: vectors.Case | vectors.Skipped, backend: Backend
) -> tuple[dict[str, str | None], str | None, bool] | vectors.Skipped:
    try:
        return case if isinstance(case, vectors.Skipped) else (*vectors.judge(case, backend), case.judged)
    except Unavailable as error:
        return vectors.Skipped(case.id, str(error))


def run(args: Namespace) -> int:
    cases = vectors.load(args.file, with_modes=True)
    if args.on != "model":
        cases = [vectors.for_hardware(case) for case in cases]
    skipped: list[vectors.Skipped] = []
    notes = sys.stderr if args.json else sys.stdout
    results, counts = [], Counter(passed=0, failed=0)
    with options.open_backend(args.on) as backend:
        for case in tqdm(cases, unit="case", delay=0.5, leave=False, disable=None):
            outcome = _outcome(case, backend)
            if isinstance(outcome, vectors.Skipped):
                skipped.append(outcome)
                results.append({"id": case.id, "output": None, "tag": None, "skipped": outcome.reason})
                continue
            result, fault, judged = outcome
            results.append({"id": case.id, **result})
            counts["failed" if fault else "passed" if judged else "computed"] += 1
            if fault:
                tqdm.write(f"{case.id}: FAILED: {fault}", file=notes)
            elif not judged and not args.json:
                shown = (f"{name} {value}" for name, value in result.items() if value is not None)
                tqdm.write(f"{case.id}: {', '.join(shown)}")
    if len(skipped) == len(cases):
        raise CiphersliceError(f"no case in {args.file} can run: {skipped[0].reason}")
    if args.json:
        print(json.dumps(results, indent=2))
    for case in skipped:
        print(f"{case.id}: skipped: {case.reason}", file=notes)
        counts["skipped"] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()), file=notes)
    return counts["failed"] > 0
