"""`cipherslice report`"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..bench import rows
from ..support.errors import CiphersliceError
from ..support.files import whole_output
from ..support.paths import BUILD


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=BUILD / "report", metavar="DIR", help="by default, build/report"
    )
    parser.add_argument(
        "--own", action="store_true", help="your own measurements, in place of the recorded ones"
    )


def run(args: Namespace) -> int:
    from ..bench import report  # The plotting library is slow to load, and help does not need it.

    chosen = rows.load(rows.OWN if args.own else rows.RECORDED)
    if not chosen:
        raise CiphersliceError(
            "there are no rows yet; `cipherslice synth` and `cipherslice sweep` measure them"
        )
    marked = report.marked(chosen)
    files = report.files(marked)
    args.output.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        with whole_output(args.output / name) as file:
            file.write(text.encode())
    for row in marked:
        if row["stale"]:
            print(f"cipherslice: stale: {rows.Build.of(row)}", file=sys.stderr)
    print(args.output / next(iter(files)))
    return 0
