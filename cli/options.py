"""Arguments that several commands share."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path

from tqdm import tqdm

from ..support.errors import unknown_name
from ..sw_model.job import Backend

CHUNK = 1 << 16


def add_backend(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--on",
        default="model",
        metavar="WHERE",
        help="model (the default), or sim[:PROFILE] for the RTL under Verilator",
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
    raise unknown_name("back end", where, ("model", "sim"))


def read_chunks(name: str) -> Iterator[bytes]:
    """A file, or standard input for ``-``, with a progress bar on a terminal."""
    size = None if name == "-" else Path(name).stat().st_size or None
    with (
        nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file,
        tqdm(total=size, unit="B", unit_scale=True, delay=0.5, leave=False, disable=None) as progress,
    ):
        while chunk := file.read(CHUNK):
            yield chunk
            progress.update(len(chunk))
