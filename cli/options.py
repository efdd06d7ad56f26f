"""Arguments that several commands share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path

from tqdm import tqdm

from ..support.errors import CiphersliceError, unknown_name
from ..support.files import CHUNK, parse_hex, read_text
from ..sw_model.algorithms import Algorithm
from ..sw_model.job import Backend

KEY_FILE_LIMIT = 1 << 16


def add_key(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key", metavar="HEX", help="other users of this machine can see it; prefer --key-file"
    )
    parser.add_argument("--key-file", type=Path, metavar="FILE", help="a text file with the key in hex")
    parser.add_argument("--tag-bytes", type=int, metavar="N", help="by default, a whole block or digest")


def key(args: Namespace) -> bytes:
    if (args.key is None) == (args.key_file is None):
        raise CiphersliceError("give the key with either --key or --key-file")
    value = parse_hex(
        read_text(args.key_file, limit=KEY_FILE_LIMIT) if args.key_file else args.key, "the key"
    )
    if not value:
        # HMAC would take it, but it is far more likely an unset variable or an empty file.
        raise CiphersliceError("the key is empty")
    return value


def mode(args: Namespace, algorithm: Algorithm, choices: Sequence[str]) -> str:
    """The mode asked for. It may be left out only if there is no choice."""
    if args.mode is None and len(choices) > 1:
        raise CiphersliceError(f"{algorithm.name} needs --mode; choose from {', '.join(choices)}")
    chosen = choices[0] if args.mode is None else args.mode.lower()
    if chosen not in choices:
        raise unknown_name(f"{algorithm.name} mode", chosen, choices)
    return chosen


def add_backend(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--on",
        default="model",
        metavar="WHERE",
        help="model (the default), sim[:PROFILE] (the RTL), soc:BOARD[:CORE,...] or serial:PORT",
    )


def open_backend(where: str) -> closing[Backend]:
    # Each is imported only if chosen: Amaranth alone takes longer to load than most jobs take.
    kind, _, profile = where.partition(":")
    if where == "model":
        from ..sw_model.backend import ModelBackend

        return closing(ModelBackend())
    if kind == "sim":
        from ..sim.backend import SimBackend

        return closing(SimBackend(profile or "iterative"))
    if kind == "serial" and profile:
        from ..boards.backend import on_serial

        return closing(on_serial(profile))
    if kind == "soc" and profile:
        from ..support import tools

        tools.require_extra("--on soc")
        from ..boards import definitions, simulated

        board, _, cores = profile.partition(":")
        return closing(simulated.on_soc(definitions.find(board, cores.split(",") if cores else ())))
    raise unknown_name("back end", where, ("model", "sim", "soc:BOARD", "serial:PORT"))


def known_size(name: str) -> int | None:
    """Pipes, devices and the files under /proc do not tell theirs."""
    return Path(name).stat().st_size or None if name != "-" and Path(name).is_file() else None


def read_chunks(name: str) -> Iterator[bytes]:
    """A file, or standard input for ``-``, with a progress bar on a terminal."""
    with (
        nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file,
        tqdm(
            total=known_size(name), unit="B", unit_scale=True, delay=0.5, leave=False, disable=None
        ) as progress,
    ):
        while chunk := file.read(CHUNK):
            yield chunk
            progress.update(len(chunk))
