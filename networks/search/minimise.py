"""The search as a whole: on each core, try many first networks, then anneal the best of them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from operator import attrgetter, itemgetter
from random import Random
from threading import Event

from ...support.errors import CiphersliceError
from ..check import check
from ..functions import Function, Matrix, Table
from ..network import Network
from . import gate_plan, kuznyechik_plan, lut_plan, native, pi_plan, xor_plan
from .beam import Pace

MAX_RESUMED_NODES = native.MAX_WIRES // 2
# Below these depths, pi is better treated as any other table.
_DECOMPOSED_DEPTH = {"gates": 16, "lut4": 7, "ecp5": 7}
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
class _Recipe:
    """A step is a fixed amount of work: a walk of ``step_moves``, or ``step_tries`` tries in a beam search."""

    plan: Callable[[Random, Pace], Network]
    plan_share: float
    """The share of the budget that goes to first networks, each annealed for one step."""
    method: str
    step_moves: int
    temperatures: tuple[float, float]
    """From hot to cold, in nodes."""
    step_tries: int = 1


def _layer_recipe(matrix: Matrix, basis: str, depth: int) -> _Recipe:
    def plan(random: Random, _: Pace) -> Network:
        return xor_plan.plan(matrix, basis, depth, random)

    if basis == "gates" and depth == native.NO_DEPTH_LIMIT and kuznyechik_plan.applies(matrix):
        return _Recipe(
            lambda random, _: kuznyechik_plan.plan(matrix, random), 0.15, "anneal_xors", 1_000_000, (0.15, 0.1)
        )
    # A large layer that is melted does not set again within any likely budget.
    large = matrix.outputs > 64
    if basis == "gates" and depth < 2 * xor_plan.least_depth(matrix, basis):
        return _Recipe(plan, 0.05, "anneal_sums", 100_000, (0.2, 0.11))
    if basis == "gates":
        return _Recipe(plan, 0.03, "anneal_xors", 500_000, (0.135 if large else 0.18, 0.1))
    if large:
        return _Recipe(plan, 0.02, "anneal_sums", 100_000, (0.088, 0.055))
    return _Recipe(plan, 0.3, "anneal_sums", 100_000, (0.125, 0.07))


def _table_recipe(table: Table, basis: str, depth: int) -> _Recipe:
    if pi_plan.applies(table) and depth >= _DECOMPOSED_DEPTH[basis]:

        def plan(random: Random, _: Pace) -> Network:
            luts = min((pi_plan.plan(table, random) for _ in range(3)), key=attrgetter("size", "depth"))
            return gate_plan.from_luts(luts, random) if basis == "gates" else luts

        if basis == "gates":
            return _Recipe(plan, 0.4, "anneal_gates", 40_000, (0.36, 0.2))
        return _Recipe(plan, 0.75, "anneal_luts", 10_000, (0.19, 0.11))
    if basis == "gates":
        # A flat plan is wasteful and anneals well; a nested one is nearly as good as it will get.
        share, hot = (0.3, 0.2) if depth < gate_plan.NESTED_DEPTH else (0.95, 0.14)
        return _Recipe(partial(gate_plan.plan, table, depth), share, "anneal_gates", 10_000, (hot, 0.1), 100)
    return _Recipe(partial(lut_plan.plan, table, basis, depth), 0.95, "anneal_luts", 3_000, (0.16, 0.08), 20)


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
        if isinstance(self.function, Matrix):
            recipe = _layer_recipe(self.function, self.basis, self.depth)
        else:
            recipe = _table_recipe(self.function, self.basis, self.depth)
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
        raise CiphersliceError(f"found no network of at most {limit} levels; the shallowest had {best.depth}")
    check(best, function, basis)
    return best
