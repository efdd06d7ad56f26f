"""The search as a whole: on each core, try many first networks, then anneal the best of them."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random
from threading import Event

from ...support.errors import CiphersliceError
from ..check import check
from ..functions import Function, Matrix, Table
from ..network import Network
from . import gate_plan, lut_plan, native, pi_plan, xor_plan

MAX_RESUMED_NODES = native.MAX_WIRES // 2
# Below these depths, pi is better treated as any other table.
_DECOMPOSED_DEPTH = {"gates": 16, "lut4": 7, "ecp5": 7}


@dataclass(frozen=True)
class Budget:
    """Wall-clock seconds, or steps for each worker. Only steps give the same result every time."""

    seconds: float | None = None
    steps: int | None = None

    def shares(self) -> Iterator[float]:
        """For each step to take, the share of the budget used before it. There is always a first."""
        if self.steps is not None:
            yield from (step / self.steps for step in range(self.steps))
            return
        start, share = time.monotonic(), 0.0
        while share < 1:
            yield share
            share = (time.monotonic() - start) / self.seconds if self.seconds else 1


@dataclass(frozen=True)
class _Recipe:
    plan: Callable[[Random], Network]
    annealer: Callable[[Network], native.Annealer]
    trial_share: float
    """The share of the budget that goes to first networks."""
    trial_moves: int
    step_moves: int
    hot: float
    cold: float


def _recipe(function: Function, basis: str, depth: int) -> _Recipe:
    def annealer(entry: str, *extra: int) -> Callable[[Network], native.Annealer]:
        return lambda network: native.Annealer(network, depth, entry, *extra)

    if isinstance(function, Matrix):
        hot, cold = (0.2, 0.09) if basis == "gates" else (0.16, 0.06)
        xors = annealer("anneal_xors", xor_plan.arity(basis))
        return _Recipe(lambda _: xor_plan.plan(function, basis), xors, 0, 0, 2_000_000, hot, cold)
    table: Table = function
    gates, luts = annealer("anneal_gates"), annealer("anneal_luts")
    if pi_plan.applies(table) and depth >= _DECOMPOSED_DEPTH[basis]:
        if basis == "gates":
            return _Recipe(
                lambda random: gate_plan.from_luts(pi_plan.plan(table, random), random),
                gates,
                0.4,
                40_000,
                50_000,
                0.36,
                0.2,
            )
        return _Recipe(lambda random: pi_plan.plan(table, random), luts, 0.5, 10_000, 30_000, 0.2, 0.1)
    if basis == "gates":
        return _Recipe(
            lambda random: gate_plan.plan(table, depth, random), gates, 0.7, 5_000, 30_000, 0.22, 0.12
        )
    return _Recipe(
        lambda random: lut_plan.plan(table, basis, depth, random), luts, 0.8, 1_000, 15_000, 0.16, 0.08
    )


def _steps(
    recipe: _Recipe,
    start: Network | None,
    budget: Budget,
    random: Random,
    rank: Callable[[Network], tuple[int, ...]],
) -> Iterator[tuple[float, Network]]:
    """One worker: after each step, the share of the budget used and the best network so far."""
    best, annealer = start, None
    trial_share = 0 if start else recipe.trial_share
    for share in budget.shares():
        seed = random.getrandbits(64)
        if best is None or share < trial_share:
            found = recipe.annealer(recipe.plan(random)).walk(recipe.trial_moves, recipe.cold, seed)
        else:
            annealer = annealer or recipe.annealer(best)
            cooled = (share - trial_share) / (1 - trial_share)
            found = annealer.walk(recipe.step_moves, recipe.hot + (recipe.cold - recipe.hot) * cooled, seed)
        best = min(best or found, found, key=rank)
        yield share, best


def _check_start(start: Network, function: Function, basis: str, depth: int) -> None:
    check(start, function, basis)
    if len(start.nodes) > MAX_RESUMED_NODES:
        raise CiphersliceError(f"cannot resume from more than {MAX_RESUMED_NODES:,} nodes")
    if isinstance(function, Matrix):
        if any(node != xor_plan.xor_node(node.args, basis) for node in start.nodes):
            raise CiphersliceError("a linear layer can only resume from a network of plain XORs")
        if start.depth > depth:
            raise CiphersliceError(
                f"a linear layer of depth {start.depth} cannot resume under a limit of {depth}"
            )


def minimise(
    function: Function,
    basis: str,
    budget: Budget,
    *,
    seed: int = 1,
    depth: int | None = None,
    workers: int = 1,
    start: Network | None = None,
    progress: Callable[[float, Network], object] = lambda share, best: None,
) -> Network:
    """The smallest network found with at most ``depth`` levels, checked on every input.

    ``start`` is a network to resume from. ``progress`` gets the share of the budget used and the best
    network so far, from the workers' threads.
    """
    limit = min(depth or native.NO_DEPTH_LIMIT, native.NO_DEPTH_LIMIT)
    if start:
        start = start.pruned()
        _check_start(start, function, basis, limit)
    elif isinstance(function, Matrix) and (least := xor_plan.plan(function, basis).depth) > limit:
        raise CiphersliceError(f"this layer needs at least {least} levels in the {basis} basis, not {limit}")

    def rank(network: Network) -> tuple[int, ...]:
        return max(network.depth, limit), network.size, network.depth

    recipe, stop, leaders = _recipe(function, basis, limit), Event(), dict[int, Network]()

    def work(worker: int) -> None:
        for share, leaders[worker] in _steps(recipe, start, budget, Random(f"{seed}/{worker}"), rank):
            progress(share, min(list(leaders.values()), key=rank))
            if stop.is_set():
                return

    native.library()
    # Threads suffice: nearly all of the time is spent in C, without the interpreter's lock.
    with ThreadPoolExecutor(workers) as threads:
        try:
            list(threads.map(work, range(workers)))
        finally:
            stop.set()
    best = min((leaders[worker] for worker in range(workers)), key=rank)
    if best.depth > limit:
        raise CiphersliceError(f"found no network of at most {limit} levels; the shallowest had {best.depth}")
    check(best, function, basis)
    return best
