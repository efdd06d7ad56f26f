"""`cipherslice encrypt` and `cipherslice decrypt`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..support.errors import CiphersliceError
from ..support.files import parse_hex, read_text, whole_output
from ..sw_model import algorithms, job, padding
from . import options

KEY_FILE_LIMIT = 1 << 16


def add_arguments(parser: ArgumentParser, command: str) -> None:
    parser.set_defaults(decrypt=command == "decrypt")
    parser.add_argument(
        "algorithm", metavar="ALGORITHM", help="such as kalyna-128/256, kuznyechik or strumok-256"
    )
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="by default, standard input")
    parser.add_argument("--mode", help="ecb for a block cipher; a stream cipher has only the mode stream")
    parser.add_argument(
        "--key", metavar="HEX", help="other users of this machine can see it; prefer --key-file"
    )
    parser.add_argument("--key-file", type=Path, metavar="FILE", help="a text file with the key in hex")
    parser.add_argument(
        "--iv", default="", metavar="HEX", help="for a stream cipher; never use one twice with a key"
    )
    parser.add_argument(
        "--padding",
        type=int,
        metavar="1|2|3",
        help="a procedure of GOST R 34.13; only 2 comes off on decryption",
    )
    parser.add_argument("-o", "--output", default="-", metavar="OUT", help="by default, standard output")
    options.add_backend(parser)


def _job(args: Namespace) -> job.Job:
    algorithm = algorithms.find(args.algorithm)
    if algorithm.kind == "hash":
        raise CiphersliceError(f"{algorithm.name} is a hash; use `cipherslice hash`")
    if args.mode is None and algorithm.kind == "block":
        raise CiphersliceError(f"{algorithm.name} needs --mode; choose from {', '.join(job.MODES['block'])}")
    if (args.key is None) == (args.key_file is None):
        raise CiphersliceError("give the key with either --key or --key-file")
    text = read_text(args.key_file, limit=KEY_FILE_LIMIT) if args.key_file else args.key
    return job.Job(
        algorithm=algorithm,
        mode="stream" if args.mode is None else args.mode.lower(),
        decrypt=args.decrypt,
        key=parse_hex(text, "the key"),
        iv=parse_hex(args.iv, "the IV"),
        padding=args.padding,
    )


def run(args: Namespace) -> int:
    work = _job(args)
    output = None if args.output == "-" else Path(args.output)
    if output and args.key_file and output.exists() and output.samefile(args.key_file):
        raise CiphersliceError(f"the output would overwrite the key file {output}")
    if work.algorithm.kind == "block" and Path(args.file).is_file():
        # Refuse a partial block now, before any output has gone down a pipe.
        padding.suffix(Path(args.file).stat().st_size, work.algorithm.block_size, work.added_padding)
    with options.open_backend(args.on) as backend, whole_output(output, private=args.decrypt) as file:
        file.writelines(job.run(backend, work, options.read_chunks(args.file)))
    return 0
