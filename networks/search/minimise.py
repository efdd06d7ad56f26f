"""The search as a whole: on each core, plan first networks, then anneal the best of them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from random import Random
from threading import Event

from ...support.errors import CiphersliceError
from ..check import check
from ..functions import Function, Matrix
from ..network import Network
from . import native, recipes, xor_plan

MAX_RESUMED_NODES = native.MAX_WIRES // 2
# A first network begun later than this in its share of the budget would be a hurried one.
_LAST_START = 0.8


@dataclass(frozen=True)
class Budget:
    """Wall-clock seconds, or steps for each worker. Only steps give the same result every time."""

    seconds: float = 0
    steps: int = 0


class _Meter:
    """One worker's use of a budget."""

    def __init__(self, budget: Budget, stop: Event) -> None:
        self._budget, self._stop, self._start = budget, stop, time.monotonic()
        self.steps = 0.0

    @property
    def share(self) -> float:
        if self._stop.is_set():
            return 1
        if self._budget.steps:
            return self.steps / self._budget.steps
        return (time.monotonic() - self._start) / self._budget.seconds


@dataclass(frozen=True)
class _Task:
    function: Function
    basis: str
    depth: int
    start: Network | None

    def validate(self) -> None:
        if self.start:
            check(self.start, self.function, self.basis)
            if len(self.start.nodes) > MAX_RESUMED_NODES:
                raise CiphersliceError(f"cannot resume from more than {MAX_RESUMED_NODES:,} nodes")
        if isinstance(self.function, Matrix):
            if self.start and any(n != xor_plan.xor_node(n.args, self.basis) for n in self.start.nodes):
                raise CiphersliceError("a linear layer can only resume from a network of plain XORs")
            least = self.start.depth if self.start else xor_plan.least_depth(self.function, self.basis)
            if least > self.depth:
                what = "the network to resume from has" if self.start else "this layer needs"
                raise CiphersliceError(f"{what} {least} levels, which is more than {self.depth}")

    def rank(self, network: Network) -> tuple[int, int, int]:
        """Lower is better: within the depth limit first, then small, then shallow."""
        depth = network.depth
        return max(depth, self.depth), network.size, depth

    def work(self, meter: _Meter, random: Random, report: Callable[[Network | None], object]) -> Network:
        """One worker's whole search. ``report`` gets its best network so far, many times a second."""
        recipe = recipes.choose(self.function, self.basis, self.depth)
        best, (hot, cold) = self.start, recipe.temperatures

        def annealer_of(network: Network) -> native.Walker:
            return native.Walker(recipe.method, network, self.basis, self.depth)

        def walk(annealer: native.Walker, temperature: float) -> Network:
            found = annealer.walk(recipe.step_moves, temperature, random.getrandbits(64))
            meter.steps += 1
            report(leader := min(best or found, found, key=self.rank))
            return leader

        def pace(begun: float, done: float) -> bool:
            meter.steps += 1 / recipe.step_tries
            report(best)
            return meter.share < begun + (recipe.plan_share - begun) * done

        while best is None or (not self.start and meter.share < recipe.plan_share * _LAST_START):
            best = walk(annealer_of(recipe.plan(random, partial(pace, meter.share))), cold)
        annealer, begun = annealer_of(best), meter.share
        while (share := meter.share) < 1:
            best = walk(annealer, hot + (cold - hot) * (share - begun) / (1 - begun))
        return best


def minimise(
    function: Function,
    basis: str,
    budget: Budget,
    *,
    seed: int = 1,
    depth: int | None = None,
    workers: int = 1,
    start: Network | None = None,
    progress: Callable[[float, Network | None], object] = lambda share, best: None,
) -> Network:
    """The smallest network found with at most ``depth`` levels, checked on every input.

    ``start`` is a network to resume from. ``progress`` gets the share of the budget used and the best
    network so far, from the workers' threads.
    """
    limit = min(depth or native.NO_DEPTH_LIMIT, native.NO_DEPTH_LIMIT)
    task = _Task(function, basis, limit, start and start.pruned())
    task.validate()
    stop, leaders = Event(), dict[int, tuple[tuple[int, int, int], Network]]()

    def work(worker: int) -> Network:
        meter = _Meter(budget, stop)

        def report(best: Network | None) -> None:
            if best:
                leaders[worker] = task.rank(best), best
            leader = min(list(leaders.values()), key=itemgetter(0), default=(None, None))[1]
            progress(min(meter.share, 1), leader)

        return task.work(meter, Random(f"{seed}/{worker}"), report)

    native.library()
    # Threads suffice: most of the time is spent in C, without the interpreter's lock.
    with ThreadPoolExecutor(workers) as threads:
        try:
            best = min(threads.map(work, range(workers)), key=task.rank)
        finally:
            stop.set()
    if best.depth > limit:
        raise CiphersliceError(f"found no network of depth {limit} or less; the shallowest had {best.depth}")
    check(best, function, basis)
    return best
