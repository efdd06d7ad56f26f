"""Known answers for an exported bench and datasheet."""

import json
from random import Random

from ..rtl.common.core import Core
from ..sim import jobs, mode_beats, passes
from ..sim.passes import Pass
from ..sw_model import vectors


def _published(core: Core, mode: str, cases: list[vectors.Case]) -> list[tuple[str, Pass]]:
    found = []
    for case in cases:
        job = case.job
        in_one_pass = job.digest_size <= job.algorithm.block_size and not job.spare_bits
        runs = mode_beats.in_hardware(job) if core.kind == "block" else in_one_pass
        if job.algorithm.name in core.algorithms and job.mode == mode and runs and not case.offset:
            sealed = (case.output or b"") + (case.tag or b"")
            found += ((case.id, one) for one in passes.both_ways(core, job, case.input, sealed))
    return found


def for_core(core: Core) -> list[tuple[str, Pass]]:
    """The standards' examples, by name. A mode with none at this size takes the C model's answer."""
    entries = json.loads(vectors.EXAMPLES.read_text())["cases"]
    cases = [vectors.parse(entry["id"], entry) for entry in entries]
    found = []
    for mode in jobs.modes(core):
        found += _published(core, mode, cases) or [
            (f"{mode} by the C model", one) for one in passes.at_random(core, mode, Random(0))
        ]
    return found
