"""Running independent jobs on every processor."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

import psutil
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def _leave_signals_to_the_parent() -> None:
    """A worker that raised an exception for one would go on to its next job."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Unlike SIG_IGN, the tools do not inherit this.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _kill_with_its_tools(pid: int | None) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.suspend()  # So that it starts no more of them.
        for child in process.children():
            _kill_with_its_tools(child.pid)
        process.kill()


@contextmanager
def processes(count: int | None = None) -> Iterator[Executor]:
    """A pool that an error or a signal stops at once, as a job can take half an hour."""
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, initializer=_leave_signals_to_the_parent) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in set(multiprocessing.active_children()) - others:
                _kill_with_its_tools(worker.pid)
            raise


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], unit: str) -> Iterator[Result]:
    """The results in order, with a progress bar on a terminal."""
    with processes(min(len(items), os.cpu_count() or 1)) as pool:
        yield from tqdm(pool.map(work, items), total=len(items), unit=unit, leave=False, disable=None)
