"""Running independent jobs on every processor."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], unit: str) -> Iterator[Result]:
    """The results in order, with a progress bar on a terminal."""
    pool = ProcessPoolExecutor(min(len(items), os.cpu_count() or 1))
    try:
        yield from tqdm(pool.map(work, items), total=len(items), unit=unit, leave=False, disable=None)
    finally:
        pool.shutdown(cancel_futures=True)
