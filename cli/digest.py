"""`cipherslice hash` and `cipherslice mac`"""

import hmac
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator

from ..support.errors import CiphersliceError
from ..support.files import gather
from ..sw_model import algorithms, job, message
from ..sw_model.modes.refusals import Refusal
from . import options

LIST_LIMIT = 256 << 20
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.set_defaults(keyed=command == "mac")
    parser.add_argument("algorithm", metavar="ALGORITHM", help="such as streebog-256")
    parser.add_argument("files", nargs="*", metavar="FILE", help="by default, standard input")
    parser.add_argument(
        "-c", "--check", action="store_true", help="read digests from the files and check them"
    )
    if command == "mac":
        parser.add_argument("--mode", help="cmac or gmac for Kalyna; the others have only one")
        options.add_key(parser)
    else:
        parser.add_argument(
            "--digest-bytes", type=int, metavar="N", help="SHAKE's output, which has no default"
        )
    options.add_backend(parser)


def _print(before: str, name: str, after: str = "") -> None:
    """A line with a file name, escaped as by sha256sum."""
    escaped = name.translate(str.maketrans(_ESCAPES))
    sys.stdout.buffer.write(os.fsencode("\\" * (escaped != name) + f"{before}{escaped}{after}\n"))
    sys.stdout.buffer.flush()


def _entries(listing: str, work: job.Job) -> Iterator[tuple[bytes, str]]:
    data = gather(options.read_chunks(listing), LIST_LIMIT, listing)
    digits = 2 * (work.tag_size or work.digest_size)
    for number, line in enumerate(re.split("\r\n?|\n", data.decode("utf-8-sig", "surrogateescape")), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        entry = re.fullmatch(rf"\s*(\\?)(?:0[xX])?([0-9a-fA-F]{{{digits}}})[ \t][ *]?(.+)", line)
        if not entry or "\0" in line:
            raise CiphersliceError(
                f"{listing}, line {number}: expected {digits} hex digits for {work.title}, then a file name"
            )
        name = re.sub(r"\\[\\nr]", lambda escape: _UNESCAPES[escape[0]], entry[3]) if entry[1] else entry[3]
        yield bytes.fromhex(entry[2]), name


def _check(listing: str, work: job.Job, digest: Callable[[str], bytes | None]) -> int:
    """The number of failures."""
    entries = list(_entries(listing, work))
    if not entries:
        raise CiphersliceError(f"{listing} lists no digests")
    failures = 0
    for expected, name in entries:
        got = digest(name)
        passed = got is not None and hmac.compare_digest(got, expected)
        _print("", name, ": OK" if passed else ": FAILED" if got else ": FAILED open or read")
        failures += not passed
    if failures:
        print(
            f"cipherslice: {failures} of {len(entries)} files in {listing} failed the check", file=sys.stderr
        )
    return failures


def _job(args: Namespace) -> job.Job:
    algorithm = algorithms.find(args.algorithm)
    if not args.keyed:
        if algorithm.kind != "hash":
            raise CiphersliceError(f"{algorithm.name} is a cipher; use `cipherslice encrypt`")
        if algorithm.extendable and args.digest_bytes is None:
            raise CiphersliceError(f"{algorithm.name} needs --digest-bytes")
        return job.Job(algorithm=algorithm, mode="hash", digest_bytes=args.digest_bytes)
    choices = [mode for mode in job.modes(algorithm) if mode in job.MACS]
    if not choices:
        raise CiphersliceError(f"{algorithm.name} has no MAC")
    mode = options.mode(args, algorithm, choices)
    return job.Job(algorithm=algorithm, mode=mode, key=options.key(args), tag_bytes=args.tag_bytes)


def run(args: Namespace) -> int:
    work = _job(args)
    message.check(work)
    failures = 0
    with options.open_backend(args.on) as backend:

        def digest(name: str) -> bytes | None:
            try:
                return b"".join(message.run(backend, work, options.read_chunks(name)))
            except OSError as error:
                cause = (
                    f"{error.strerror}" + "; the spaces at its end are part of the name" * name[-1:].isspace()
                )
            except Refusal as error:
                cause = error
            print(f"cipherslice: {name!r}: {cause}", file=sys.stderr)
            return None

        for name in args.files or ["-"]:
            if args.check:
                failures += _check(name, work, digest)
            elif value := digest(name):
                _print(f"{value.hex()}  ", name)
            else:
                failures += 1
    return failures > 0
