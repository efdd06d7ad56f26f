"""`cipherslice sweep`"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import product

from tqdm import tqdm

from ..bench import rows, sweep, targets
from ..export import pages
from ..rtl import catalog
from ..rtl.common.style import SBOX_STYLES
from ..support.errors import CiphersliceError
from ..support.parallel import processes


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("cores", nargs="*", metavar="CORE", help="by default, the whole catalogue")
    parser.add_argument(
        "--target", action="append", choices=rows.TARGETS, help="may be repeated; by default each"
    )
    parser.add_argument(
        "--speed", action="append", type=int, choices=(6, 7, 8), help="likewise; by default 6 and a target's"
    )
    parser.add_argument(
        "--sbox", action="append", choices=SBOX_STYLES, help="likewise; by default the target's best"
    )
    parser.add_argument(
        "--seeds", type=int, choices=range(1, 10), metavar="N", help="route with seeds 1 to N"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler; by default, local processes")
    parser.add_argument(
        "--record", action="store_true", help="simulate and prove too, and write synth/results.json"
    )


@contextmanager
def _executor(address: str | None) -> Iterator[Executor]:
    if address is None:
        with processes() as pool:
            yield pool
        return
    if find_spec("distributed") is None:
        raise CiphersliceError("--cluster needs Dask; install the package as cipherslice[cluster]")
    from distributed import Client

    with Client(address, timeout=10) as client:
        yield client.get_executor(pure=False)


def _builds(args: Namespace) -> list[rows.Build]:
    chosen_targets = args.target or rows.TARGETS
    choices = (
        (core, *choice)
        for core in catalog.select(args.cores, catalog.NAMES)
        for choice in product(chosen_targets, args.speed or targets.speeds(core), args.sbox or [None])
    )
    # An ASIC has no LUTs, which is an error only if nothing else was asked for.
    legal = [choice for choice in choices if (choice[1], choice[3]) != ("asic", "luts")]
    builds = [rows.Build.choose(*choice) for choice in legal]
    if not builds:
        raise CiphersliceError("the luts style needs an FPGA target")
    if args.record and not (args.cores or args.speed or args.sbox):
        # Or the rows of modes and of other styles would go stale.
        builds += [build for build in sweep.resumable(rows.RECORDED) if build.target in chosen_targets]
    return list(dict.fromkeys(builds))


def run(args: Namespace) -> int:
    if args.record:
        pages.require_checkout()
    builds = _builds(args)
    path, counts = rows.RECORDED if args.record else rows.OWN, Counter[str]()
    with _executor(args.cluster) as executor:
        outcomes = sweep.run(builds, executor, path, seeds=args.seeds)
        for outcome in tqdm(outcomes, total=len(builds), unit="row", leave=False, disable=None):
            counts[outcome.verdict] += 1
            row = outcome.row
            detail = f"{row['cells']:,} cells, {row['mbps']:,.0f} Mbit/s" if row else outcome.cause
            tqdm.write(f"[{counts.total()}/{len(builds)}] {outcome.build}: {outcome.verdict}: {detail}")
    if args.record:
        pages.refresh()
    print(f"{', '.join(f'{count} {verdict}' for verdict, count in counts.items())}; the rows are in {path}")
    return counts["failed"] > 0
