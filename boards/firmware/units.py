"""The table of what a board runs, with a known answer for each entry's self-test."""

import json
from collections.abc import Sequence
from dataclasses import replace

from ...sw_model import vectors
from ...sw_model.algorithms import Algorithm
from ...sw_model.backend import ReferenceBackend
from ...sw_model.job import MODES, Job
from .. import protocol


def _known_answer(algorithm: Algorithm) -> tuple[Job, bytes, bytes]:
    """The standard's shortest example that is not empty or, where it has none, the reference's answer."""
    mode = MODES[algorithm.kind][0]
    published = [
        (case.job, case.input, case.output)
        for case in map(vectors.for_hardware, vectors.load(vectors.EXAMPLES))
        if isinstance(case, vectors.Case)
        and case.job.algorithm == algorithm
        and case.input
        and case.output
        and not case.offset
    ]
    job = Job(
        algorithm=algorithm, mode=mode, key=bytes(range(algorithm.key_size)), iv=bytes(algorithm.iv_size)
    )
    data = bytes(range(algorithm.block_size))
    computed = job, data, b"".join(ReferenceBackend().process(job, [data]))
    job, data, output = min(published, key=lambda example: len(example[1]), default=computed)
    return replace(job, digest_bytes=None), data, output[: algorithm.digest_size or None]


def _span(data: bytes) -> str:
    return f"{{(const uint8_t[]){{{','.join(map(str, data or b'0'))}}}, {len(data)}}}"


def header(units: Sequence[tuple[int, int, Algorithm]], about: str) -> str:
    """Each unit is a device's number, a hash's variant in it, and the algorithm."""
    rows = []
    for number, (device, variant, algorithm) in enumerate(units):
        job, data, output = _known_answer(algorithm)
        numbers = [
            device,
            variant,
            f"CS_KIND_{algorithm.kind.upper()}",
            algorithm.block_size,
            algorithm.digest_size,
        ]
        spans = map(_span, (job.key, protocol.start(number, job), data, output))
        rows.append(f"    {{{', '.join([*map(str, numbers), *spans])}}}, \\\n")
    return (
        f"#define ABOUT {json.dumps(about)}\n"
        f"#define DEVICE_COUNT {units[-1][0] + 1}\n"
        f"#define IS_{units[0][2].kind.upper()}_FIRST\n"
        f"#define UNITS \\\n{''.join(rows)}\n"
    )
