"""`cipherslice bench software`"""

import argparse
import json
import math
import sys
from dataclasses import asdict

from tabulate import tabulate
from tqdm import tqdm

from ..bench import software
from ..support.errors import CiphersliceError
from ..sw_model import algorithms, bitsliced

_AVX2_BITS = 256


def _table(rows: list[software.Row]) -> str:
    lengths = "1 block", f"{software.SHORT_BYTES >> 10} KiB", f"{software.LONG_BYTES >> 10} KiB", "x peer"
    headers = [f"{direction}\n{length}" for direction in software.DIRECTIONS for length in lengths]
    nothing = dict.fromkeys(lengths[:-1])
    cells = [
        [
            row.algorithm,
            row.implementation,
            *(
                figure
                for direction in software.DIRECTIONS
                for figure in (
                    *row.cycles_per_byte.get(direction, nothing).values(),
                    row.times_peer.get(direction),
                )
            ),
            row.key_cycles,
        ]
        for row in rows
    ]
    formats = ["", "", *[".0f", ".1f", ".2f", ".2f"] * len(software.DIRECTIONS), ".0f"]
    return tabulate(
        cells, ["\nalgorithm", "\ncode", *headers, "key\ncycles"], floatfmt=formats, missingval="-"
    )


def run(args: argparse.Namespace) -> int:
    seconds = 2 if args.seconds is None else args.seconds
    if not 0 <= seconds < math.inf:
        raise CiphersliceError(f"--seconds must be zero or more, not {seconds:g}")
    chosen = [algorithms.find(name) for name in args.algorithms]
    chosen = chosen or [one for one in algorithms.ALGORITHMS.values() if one.family in bitsliced.FAMILIES]
    widest = bitsliced.widest_word()
    word_sizes = sorted(set(args.word_bits or (min(widest, _AVX2_BITS), widest)))
    progress = tqdm(chosen, unit="cipher", leave=False, disable=None)
    results = [software.measure(algorithm, word_sizes, seconds) for algorithm in progress]
    rows = [row for result in results for row in result.rows]
    missing = [result.missing_peer for result in results]
    if not args.algorithms:
        try:
            rows += software.for_scale(seconds)
        except CiphersliceError as error:
            missing.append(str(error))
    if args.json:
        print(json.dumps([asdict(row) for row in rows], indent=2))
    else:
        clock = max(result.clock_ghz for result in results)
        print(_table(rows))
        print("\nCycles per byte on one thread, in ECB for a block cipher, each the best of many runs.")
        print(f"A cycle is the time of one dependent addition: this core ran at {clock:.2f} GHz.")
    for reason in dict.fromkeys(filter(None, missing)):
        print(f"cipherslice: {reason}", file=sys.stderr)
    return 0
