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


def _frozen_tree(pid: int | None) -> Iterator[psutil.Process]:
    """A process and its descendants, each suspended so that it starts no more."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.suspend()
        yield process
        for child in process.children():
            yield from _frozen_tree(child.pid)


@contextmanager
def processes(count: int | None = None) -> Iterator[Executor]:
    """A pool that an error or a signal stops at once, as a job can take half an hour."""
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, initializer=_leave_signals_to_the_parent) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            workers = set(multiprocessing.active_children()) - others
            # All are found first: when one worker dies, the pool ends the rest and orphans their tools.
            for process in [process for worker in workers for process in _frozen_tree(worker.pid)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            raise


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], unit: str) -> Iterator[Result]:
    """The results in order, with a progress bar on a terminal."""
    with processes(min(len(items), os.cpu_count() or 1)) as pool:
        yield from tqdm(pool.map(work, items), total=len(items), unit=unit, leave=False, disable=None)
