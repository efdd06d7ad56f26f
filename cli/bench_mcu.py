"""`cipherslice bench mcu`"""

import json
from argparse import Namespace
from dataclasses import asdict

from tabulate import tabulate

from ..bench import mcu
from ..support.parallel import in_parallel

_HEADERS = ("CPU", "algorithm", "code", "level", "cycles/byte", "code bytes", "RAM bytes", "gain")


def _line(row: mcu.Row, gain: float | None) -> list[object]:
    speed = f"{'~' * row.extrapolated}{row.cycles_per_byte:,.1f}" if row.cycles_per_byte else "too large"
    sizes = (size and f"{size:,}" for size in (row.code_bytes, row.ram_bytes))
    return [
        row.cpu,
        row.algorithm,
        row.code,
        row.level and f"-O{row.level}",
        speed,
        *sizes,
        gain and f"{gain:.1f}",
    ]


def run(args: Namespace) -> int:
    tasks = mcu.tasks(args.board or mcu.BOARDS, args.algorithms or mcu.ALGORITHMS, args.level or mcu.LEVELS)
    rows = list(in_parallel(mcu.measure, list(dict.fromkeys(tasks)), "run"))
    gains = [mcu.gain(row, rows) for row in rows]
    if args.json:
        print(
            json.dumps(
                [asdict(row) | {"gain": gain} for row, gain in zip(rows, gains, strict=True)], indent=2
            )
        )
        return 0
    aligned = ["left"] * 4 + ["right"] * 4
    print(
        tabulate(
            list(map(_line, rows, gains)), _HEADERS, missingval="-", disable_numparse=True, colalign=aligned
        )
    )
    print(f"\nSimulated: {mcu.MESSAGE_BYTES:,} bytes from RAM to RAM, in CTR for a block cipher.")
    print("Gain is over the best software on that CPU. ~ is extrapolated from two short messages.")
    return 0
