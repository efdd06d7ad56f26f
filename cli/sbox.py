"""``cipherslice sbox``: print a stored network, or search for one."""

import argparse
import math
import os
import shlex
from pathlib import Path

from tabulate import tabulate
from tqdm import tqdm

from ..networks import emit, functions, netfile, store, tablefile
from ..networks.check import check
from ..networks.functions import Function
from ..networks.network import Network
from ..networks.search.minimise import Budget, minimise
from ..support.errors import CiphersliceError, unknown_name
from ..support.files import whole_output

DEFAULT_SECONDS = 10
MAX_TABLES = 4
MAX_JOBS = 256
_FROM_STORE = "stored"


def add_arguments(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="NAME-or-FILE",
        help=f"a stored function or a table file, or up to {MAX_TABLES} tables over shared inputs; "
        "none lists the store",
    )
    parser.add_argument("--basis", choices=store.BASES, default="gates", help="default: gates")
    parser.add_argument(
        "--pick", choices=store.PICKS, default="smallest", help="which stored network (default: smallest)"
    )
    parser.add_argument("--format", choices=[*emit.FORMATS, "net"], default="blif", help="default: blif")
    parser.add_argument("--radix", type=int, choices=(10, 16), help="of a table's numbers that have no 0x")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="default: standard output")
    search = parser.add_argument_group(
        "search", "A table file is always searched for, and a name if any of these is given."
    )
    budget = search.add_mutually_exclusive_group()
    budget.add_argument("--search", type=float, metavar="SECONDS", help=f"default: {DEFAULT_SECONDS}")
    budget.add_argument(
        "--steps", type=int, metavar="N", help="a fixed amount of work for each job, to be repeatable"
    )
    search.add_argument("--seed", type=int, metavar="N", help="default: 1")
    search.add_argument("--depth", type=int, metavar="LEVELS", help="the most levels allowed")
    search.add_argument("--jobs", type=int, metavar="N", help="default: one for each core")
    search.add_argument(
        "--resume", metavar="NET", help=f"start from this network file, or from `{_FROM_STORE}`"
    )


def _print_store() -> None:
    def cell(name: str, basis: str) -> str:
        if not store.path(name, basis).exists():
            return ""
        networks = (store.load(name, basis, pick) for pick in store.PICKS)
        return ", ".join(dict.fromkeys(f"{network.size} ({network.depth})" for network in networks))

    print("Size (depth) of the smallest network, then of the shallowest if that is another.\n")
    rows = [
        [name, *(cell(name, basis) for basis in store.BASES)] for name in (*functions.NAMES, *store.SHARED)
    ]
    print(tabulate(rows, ["function", *store.BASES], tablefmt="github"))


def _is_name(source: str) -> bool:
    return all(part in functions.NAMES or functions.is_nibbles(part) for part in source.split("+"))


def _function(source: str, radix: int | None) -> Function:
    if _is_name(source):
        return functions.named(source)
    if not Path(source).exists() and not {".", os.sep} & set(source):
        raise unknown_name("function or file", source, functions.NAMES)
    return tablefile.read(Path(source), radix)


def _search_options(args: argparse.Namespace) -> dict[str, float]:
    """The numeric options of the search, with the defaults filled in, as the network file records them."""
    budget = {"steps": args.steps} if args.steps is not None else {"search": args.search}
    given = budget | {"seed": args.seed, "depth": args.depth, "jobs": args.jobs}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    defaults = {"search": DEFAULT_SECONDS, "seed": 1, "jobs": min(cores, MAX_JOBS)}
    filled = {name: defaults.get(name) if value is None else value for name, value in given.items()}
    options: dict[str, float] = {name: value for name, value in filled.items() if value is not None}
    for name, value in options.items():
        if name != "seed" and not 0 < value < math.inf:
            raise CiphersliceError(f"--{name} must be a number above 0, not {value}")
    if options["jobs"] > MAX_JOBS:
        raise CiphersliceError(f"--jobs can be at most {MAX_JOBS}, not {options['jobs']}")
    return options


def _search(args: argparse.Namespace, function: Function, stored: Path | None) -> tuple[Network, list[str]]:
    options = _search_options(args)
    words = ["cipherslice", "sbox", *args.sources, "--basis", args.basis]
    words += [word for name, value in options.items() for word in (f"--{name}", str(value))]
    words += ["--radix", str(args.radix)] if args.radix else []
    start, commands = None, []
    if args.resume:
        origin = stored if args.resume == _FROM_STORE else Path(args.resume)
        if origin is None:
            raise CiphersliceError(f"there is no stored {args.basis} network to resume from")
        start, commands = netfile.read(origin)
        words += ["--resume", args.resume]
    with tqdm(
        total=1,
        miniters=0,
        disable=None,
        leave=False,
        bar_format="{percentage:3.0f}%|{bar}| {elapsed} {desc}",
    ) as bar:

        def progress(share: float, best: Network | None) -> None:
            bar.n = max(bar.n, share)
            bar.set_description_str(f"size {best.size}, depth {best.depth}" if best else "planning", False)
            bar.update(0)

        network = minimise(
            function,
            args.basis,
            Budget(options.get("search", 0), args.steps or 0),
            seed=int(options["seed"]),
            depth=args.depth,
            workers=int(options["jobs"]),
            start=start,
            progress=progress,
        )
    return network, [*commands, shlex.join(words)]


def run(args: argparse.Namespace) -> int:
    wants_search = any(
        getattr(args, option) is not None for option in ("search", "steps", "seed", "depth", "jobs", "resume")
    )
    if not args.sources:
        if wants_search or args.output:
            raise CiphersliceError("give a name or a table file; `cipherslice sbox` alone lists the names")
        _print_store()
        return 0
    sources = [
        part for source in args.sources for part in (source.split("+") if _is_name(source) else [source])
    ]
    if len(sources) > MAX_TABLES:
        raise CiphersliceError(f"at most {MAX_TABLES} tables can share their inputs, not {len(sources)}")
    function = functions.side_by_side([_function(source, args.radix) for source in sources])
    name, stored = "+".join(sources), None
    if not all(map(_is_name, sources)):
        # The prefix keeps a file's name from being a keyword.
        name = "_".join(["sbox", *(Path(source).stem for source in sources)])
    elif (file := store.path(name, args.basis, args.pick)).exists():
        stored = file
    if args.pick != "smallest" and (wants_search or not stored) and args.resume != _FROM_STORE:
        raise CiphersliceError("--pick chooses among stored networks; limit a search with --depth")
    # Opened first, so that a bad path is not found out after a long search.
    with whole_output(args.output) as output:
        if stored and not wants_search:
            network, commands = netfile.read(stored)
            check(network, function, args.basis)
        else:
            network, commands = _search(args, function, stored)
        text = (
            netfile.dumps(network, commands)
            if args.format == "net"
            else emit.FORMATS[args.format](network, name)
        )
        output.write(text.encode())
    return 0
