"""Measuring many builds on any executor. Rows are saved as they come, so a sweep that stops can go on."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..support.errors import DoesNotFit
from ..synth import asic
from . import rows
from .rows import Build, Row


@dataclass(frozen=True)
class Work:
    build: Build
    seeds: int | None
    verifies: bool
    old: Row | None


@dataclass(frozen=True)
class Outcome:
    build: Build
    verdict: Literal["measured", "kept", "does not fit", "failed"]
    row: Row | None = None
    cause: str = ""


def measure(work: Work) -> Outcome:
    """Runs in a worker, which writes no results file."""
    build, old = work.build, work.old
    if old and rows.is_current(old) and len(old["seeds"]) >= (work.seeds or 0) * (build.target != "asic"):
        return Outcome(build, "kept", rows.renewed(old))
    try:
        row = rows.measure(build, work.seeds)
    except DoesNotFit as error:
        return Outcome(build, "does not fit", cause=str(error))
    if work.verifies:
        rows.verify(build.design)
    return Outcome(build, "measured", row)


def resumable(path: Path) -> dict[Build, Row]:
    """The rows that a sweep could have made, which leaves out those for a user's own cell library."""
    return {
        Build.of(row): row
        for row in rows.load(path)
        if row["target"] != "asic" or row["device"] == asic.DEBIAN_LIBRARY.stem
    }


def run(
    builds: Sequence[Build],
    executor: Executor,
    path: Path,
    *,
    seeds: int | None = None,
) -> Iterator[Outcome]:
    """Each outcome as it comes. A build whose row in ``path`` is current is not routed again."""
    old = resumable(path)
    futures = {
        executor.submit(measure, Work(build, seeds, path == rows.RECORDED, old.get(build))): build
        for build in builds
    }
    try:
        for future in as_completed(futures):
            try:
                outcome = future.result()
            except Exception as error:  # Whatever stopped one job, the others go on.
                outcome = Outcome(futures[future], "failed", cause=str(error) or type(error).__name__)
            if outcome.row:
                rows.save(outcome.row, path)
            yield outcome
    finally:
        for future in futures:
            future.cancel()
