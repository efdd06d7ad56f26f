"""A beam search whose width is whatever the budget allows."""

import heapq
from collections.abc import Callable, Iterator
from random import Random
from typing import Protocol, Self, TypeVar

from .draft import Draft

Pace = Callable[[float], bool]
"""Called after each try, with the share of the plan that will then be done: is there time for another?"""

_WIDEST = 1000


class Partial(Protocol):
    """A plan under way. Those that are equally many moves from the start compete by ``cost``."""

    draft: Draft

    @property
    def cost(self) -> float: ...

    @property
    def done(self) -> float:
        """From 0 to 1."""
        ...

    def successors(self, random: Random) -> Iterator[tuple[float, Self | None]]:
        """For each try, how promising the next is (low is good), and the plan one move on if it found one."""
        ...


P = TypeVar("P", bound=Partial)


def _next_generation(parents: list[P], random: Random, pace: Pace) -> list[P]:
    queue = [(parent.cost, random.random(), parent.successors(random)) for parent in parents]
    heapq.heapify(queue)
    # The same wires in another order are the same plan.
    children: dict[int, P] = {}
    done = 0.0
    while queue and len(children) < _WIDEST and (pace(done) or not children):
        _, order, successors = heapq.heappop(queue)
        if (tried := next(successors, None)) is None:
            continue
        promise, child = tried
        if child:
            children[sum(child.draft.values)] = child
            done = max(done, child.done)
            order = random.random()
        heapq.heappush(queue, (promise, order, successors))
    return list(children.values())


def complete(start: P, random: Random, pace: Pace) -> P:
    generation = [start]
    while (best := min(generation, key=lambda plan: plan.cost)).done < 1:
        generation = _next_generation(generation, random, pace)
    return best
