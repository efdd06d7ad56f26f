"""Which plan and which annealer suit a function, and with what settings.

The stored networks' commands find them again only as long as these stay as they are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from random import Random

from ..functions import Function, Matrix, Table
from ..network import Network
from . import gate_plan, kuznyechik_plan, lut_plan, native, pi_plan, xor_plan
from .beam import Pace


@dataclass(frozen=True)
class Recipe:
    """A step is a fixed amount of work: a walk of ``step_moves``, or ``step_tries`` tries in a beam."""

    plan: Callable[[Random, Pace], Network]
    plan_share: float
    """The share of the budget that goes to first networks, each annealed for one step."""
    method: str
    step_moves: int
    temperatures: tuple[float, float]
    """From hot to cold, in nodes."""
    step_tries: int = 1


def _for_layer(matrix: Matrix, basis: str, depth: int) -> Recipe:
    def greedy(random: Random, _: Pace) -> Network:
        return xor_plan.plan(matrix, basis, depth, random)

    def shift_register(random: Random, _: Pace) -> Network:
        return kuznyechik_plan.plan(matrix, random)

    # A large layer that is melted does not set again within any likely budget.
    large = matrix.outputs > 64
    if basis != "gates" and large:
        return Recipe(greedy, 0.02, "anneal_sums", 100_000, (0.088, 0.055))
    if basis != "gates":
        return Recipe(greedy, 0.3, "anneal_sums", 100_000, (0.125, 0.07))
    if depth < 2 * xor_plan.least_depth(matrix, basis):
        return Recipe(greedy, 0.05, "anneal_sums", 100_000, (0.2, 0.11))
    if depth == native.NO_DEPTH_LIMIT and kuznyechik_plan.applies(matrix):
        return Recipe(shift_register, 0.3, "anneal_xors", 1_000_000, (0.125, 0.09))
    return Recipe(greedy, 0.03, "anneal_xors", 500_000, (0.135 if large else 0.18, 0.1))


def _for_table(table: Table, basis: str, depth: int) -> Recipe:
    def decomposed(random: Random, _: Pace) -> Network:
        luts = min((pi_plan.plan(table, random) for _ in range(3)), key=attrgetter("size", "depth"))
        return gate_plan.from_luts(luts, random) if basis == "gates" else luts

    if pi_plan.applies(table, basis, depth):
        if basis == "gates":
            return Recipe(decomposed, 0.4, "anneal_gates", 40_000, (0.36, 0.2))
        return Recipe(decomposed, 0.75, "anneal_luts", 10_000, (0.19, 0.11))
    if basis == "gates":
        # A flat plan is wasteful and anneals well; a nested one is nearly as good as it will get.
        share, hot = (0.3, 0.2) if depth < gate_plan.NESTED_DEPTH else (0.95, 0.14)
        return Recipe(partial(gate_plan.plan, table, depth), share, "anneal_gates", 10_000, (hot, 0.1), 100)
    return Recipe(partial(lut_plan.plan, table, basis, depth), 0.95, "anneal_luts", 3_000, (0.16, 0.08), 20)


def choose(function: Function, basis: str, depth: int) -> Recipe:
    if isinstance(function, Matrix):
        return _for_layer(function, basis, depth)
    return _for_table(function, basis, depth)
