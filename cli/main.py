"""The entry point. Only the chosen command's module is imported, so that help is instant."""

import argparse
import gc
import importlib
import signal
import sys
from collections.abc import Sequence

from ..support.errors import CiphersliceError, unknown_name

# Each module has add_arguments(parser, command) and run(args), which returns the exit status.
COMMANDS = {
    "list": ("listing", "show the catalogue, or find the best measured core"),
    "sim": ("simulate", "run the benches against the C model"),
    "prove": ("prove", "prove cores equal to the C model"),
    "encrypt": ("cipher", "encrypt a file"),
    "decrypt": ("cipher", "decrypt a file"),
    "hash": ("digest", "print or check digests, as sha256sum does"),
    "mac": ("digest", "print or check authentication tags"),
    "vectors": ("vectors", "run a file of test vectors"),
    "sbox": ("sbox", "print a stored network, or search for one"),
    "export": ("export", "write a core as an IP block"),
    "synth": ("synthesize", "measure a core's area and speed"),
    "sweep": ("sweep", "measure many cores, styles and targets"),
    "report": ("report", "write tables and plots of the measured rows"),
    "bitstream": ("bitstream", "build a board's image, and load it"),
    "bench": ("bench", "time the software, or the cores beside a soft processor"),
}
_NEED_TOOLS = ("prove", "synth", "sweep", "report", "bitstream")


def _dispatch(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="cipherslice", description="Hardware cores for the Ukrainian and GOST symmetric standards."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, (_, summary) in COMMANDS.items()
    }
    if not argv or argv[0].startswith("-"):
        parser.parse_args(argv[:1])
    if argv[0] not in COMMANDS:
        raise unknown_name("command", argv[0], COMMANDS)
    if argv[0] in _NEED_TOOLS:
        importlib.import_module("..support.tools", __package__).require_extra(argv[0])
    module = importlib.import_module(f".{COMMANDS[argv[0]][0]}", __package__)
    module.add_arguments(parsers[argv[0]], argv[0])
    args, extra = parsers[argv[0]].parse_known_intermixed_args(argv[1:])
    if extra:
        # A stray argument may be part of a key, so only option names are repeated.
        options = [word.partition("=")[0] for word in extra if word.startswith("--")]
        cause = (
            f"unknown option {options[0]}" if options else "too many arguments (quote hex that has spaces)"
        )
        raise CiphersliceError(f"{cause}; see `cipherslice {argv[0]} --help`")
    return module.run(args)


def main(argv: Sequence[str] | None = None) -> int:
    # Generators build millions of lasting objects, and by default a third of the time goes on scanning them.
    gc.set_threshold(100_000)
    # Unwinding on SIGTERM removes half-written outputs.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return _dispatch(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        sys.stdout = None  # Or Python would report the same failure again when it flushes on exit.
        return 128 + signal.SIGPIPE
    except CiphersliceError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"cipherslice: {cause}", file=sys.stderr)
    return 2
