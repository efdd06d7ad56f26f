"""`cipherslice encrypt` and `cipherslice decrypt`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..support.errors import CiphersliceError
from ..support.files import parse_hex, read_text, whole_output
from ..sw_model import algorithms, job, message, modes, sbox_sets
from . import options

_NUMBERS = {
    "padding": "ecb, cbc, kw: procedure 1, 2 or 3 of GOST R 34.13; only 2 comes off on decryption",
    "segment_bytes": "cfb, and GOST's ctr and ofb: by default, a block",
    "section_bytes": "ctr-acpkm: how much each key encrypts; by default 4096, or 1024 for Magma",
    "nb": f"ccm: bytes in each length field; by default {modes.DEFAULT_NB}",
}


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.set_defaults(decrypt=command == "decrypt")
    parser.add_argument(
        "algorithm", metavar="ALGORITHM", help="such as kalyna-128/256, kuznyechik or strumok-256"
    )
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="by default, standard input")
    parser.add_argument("--mode", help="for a block cipher; gcm, ccm and mgm also detect changes")
    options.add_key(parser)
    parser.add_argument("--iv", default="", metavar="HEX", help="never use one twice with a key")
    parser.add_argument("--aad", default="", metavar="HEX", help="gcm, ccm, mgm: associated data")
    for name, text in _NUMBERS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=text)
    parser.add_argument(
        "--sbox-set", metavar="SET", help="gost28147: a set's name, or its 128 hex digits, or a file of them"
    )
    parser.add_argument("-o", "--output", default="-", metavar="OUT", help="by default, standard output")
    options.add_backend(parser)


def _sbox_set(text: str | None) -> str | None:
    if text is None or text.lower() in sbox_sets.NAMED or not os.path.isfile(text):  # noqa: PTH113 (digits can be too long a name for Path)
        return text
    return read_text(Path(text), limit=options.KEY_FILE_LIMIT)


def _job(args: Namespace) -> job.Job:
    algorithm = algorithms.find(args.algorithm, _sbox_set(args.sbox_set))
    if algorithm.kind == "hash":
        raise CiphersliceError(f"{algorithm.name} is a hash; use `cipherslice hash`")
    if (args.mode or "").lower() in job.MACS:
        raise CiphersliceError(f"{args.mode} encrypts nothing; use `cipherslice mac`")
    return job.Job(
        algorithm=algorithm,
        mode=options.mode(args, algorithm, [mode for mode in job.modes(algorithm) if mode not in job.MACS]),
        decrypt=args.decrypt,
        key=options.key(args),
        iv=parse_hex(args.iv, "the IV"),
        aad=parse_hex(args.aad, "the associated data"),
        tag_bytes=args.tag_bytes,
        # With the size, a bad length is refused before any output has gone down a pipe.
        size=options.known_size(args.file),
        **{name: getattr(args, name) for name in _NUMBERS},
    )


def run(args: Namespace) -> int:
    work = _job(args)
    output = None if args.output == "-" else Path(args.output)
    if output and args.key_file and output.exists() and output.samefile(args.key_file):
        raise CiphersliceError(f"the output would overwrite the key file {output}")
    with options.open_backend(args.on) as backend, whole_output(output, private=args.decrypt) as file:
        file.writelines(message.run(backend, work, options.read_chunks(args.file)))
    return 0
