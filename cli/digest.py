"""`cipherslice hash`"""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator

from ..support.errors import CiphersliceError
from ..sw_model import algorithms, job
from . import options

LIST_LIMIT = 256 << 20
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.add_argument("algorithm", metavar="ALGORITHM", help="streebog-256 or streebog-512")
    parser.add_argument("files", nargs="*", metavar="FILE", help="by default, standard input")
    parser.add_argument(
        "-c", "--check", action="store_true", help="read digests from the files and check them"
    )
    options.add_backend(parser)


def _print(before: str, name: str, after: str = "") -> None:
    """A line with a file name, escaped as by sha256sum."""
    escaped = name.translate(str.maketrans(_ESCAPES))
    sys.stdout.buffer.write(os.fsencode("\\" * (escaped != name) + f"{before}{escaped}{after}\n"))
    sys.stdout.buffer.flush()


def _entries(listing: str, algorithm: algorithms.Algorithm) -> Iterator[tuple[bytes, str]]:
    data = bytearray()
    for chunk in options.read_chunks(listing):
        data += chunk
        if len(data) > LIST_LIMIT:
            raise CiphersliceError(f"{listing} is larger than the limit of {LIST_LIMIT:,} bytes")
    digits = 2 * algorithm.digest_size
    for number, line in enumerate(re.split("\r\n?|\n", data.decode("utf-8-sig", "surrogateescape")), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        entry = re.fullmatch(rf"\s*(\\?)(?:0[xX])?([0-9a-fA-F]{{{digits}}})[ \t][ *]?(.+)", line)
        if not entry or "\0" in line:
            raise CiphersliceError(
                f"{listing}, line {number}: expected a {algorithm.name} digest ({digits} hex digits) and a file name"
            )
        name = re.sub(r"\\[\\nr]", lambda escape: _UNESCAPES[escape[0]], entry[3]) if entry[1] else entry[3]
        yield bytes.fromhex(entry[2]), name


def _check(listing: str, algorithm: algorithms.Algorithm, digest: Callable[[str], bytes | None]) -> int:
    """The number of failures."""
    entries = list(_entries(listing, algorithm))
    if not entries:
        raise CiphersliceError(f"{listing} lists no digests")
    failures = 0
    for expected, name in entries:
        got = digest(name)
        _print("", name, ": OK" if got == expected else ": FAILED" if got else ": FAILED open or read")
        failures += got != expected
    if failures:
        print(
            f"cipherslice: {failures} of {len(entries)} files in {listing} failed the check", file=sys.stderr
        )
    return failures


def run(args: Namespace) -> int:
    algorithm = algorithms.find(args.algorithm)
    if algorithm.kind != "hash":
        raise CiphersliceError(f"{algorithm.name} is a cipher; use `cipherslice encrypt`")
    work = job.Job(algorithm=algorithm, mode="hash")
    failures = 0
    with options.open_backend(args.on) as backend:

        def digest(name: str) -> bytes | None:
            try:
                return b"".join(job.run(backend, work, options.read_chunks(name)))
            except OSError as error:
                print(f"cipherslice: {name!r}: {error.strerror}", file=sys.stderr)
                return None

        for name in args.files or ["-"]:
            if args.check:
                failures += _check(name, algorithm, digest)
            elif value := digest(name):
                _print(f"{value.hex()}  ", name)
            else:
                failures += 1
    return failures > 0
