"""Ordering a network's gates, and choosing what to keep in registers.

A network has far more live wires than a processor has registers. A compiler keeps or spills each wire for
its whole life; knowing every later use, we can do much better.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...networks.network import Network


@dataclass(frozen=True)
class Step:
    """One gate. An argument that is neither held nor in ``loads`` is read straight from memory."""

    wire: int
    loads: tuple[int, ...]
    """The arguments that are fetched into registers, to stay there."""
    reads: tuple[int, ...]
    """The arguments that are read from memory for this gate alone."""


def _args(network: Network, wire: int) -> tuple[int, ...]:
    return tuple(dict.fromkeys(network.nodes[wire - network.inputs].args)) if wire >= network.inputs else ()


def depth_first(network: Network, outputs: Sequence[int]) -> list[int]:
    """The gates that ``outputs`` need, each as late as possible, the deeper argument first."""
    levels, done, order = network.levels, set(range(network.inputs)), []
    stack = list(reversed(outputs))
    while stack:
        missing = [arg for arg in _args(network, stack[-1]) if arg not in done]
        if missing:
            stack.append(max(missing, key=levels.__getitem__))
        elif (wire := stack.pop()) not in done:
            done.add(wire)
            order.append(wire)
    return order


def allocate(network: Network, order: Sequence[int], registers: int) -> Iterator[Step]:
    """Belady's rule: when registers run out, give up the wire whose next use is furthest away."""
    uses: dict[int, deque[int]] = defaultdict(deque)
    for time, wire in enumerate(order):
        for arg in _args(network, wire):
            uses[arg].append(time)
    held: set[int] = set()
    for wire in order:
        args = _args(network, wire)
        missing = [arg for arg in args if arg not in held]
        for arg in args:
            uses[arg].popleft()
        held = {other for other in (*held, *args, wire) if uses[other]}
        while len(held) > registers:
            held.remove(max(held, key=lambda other: (uses[other][0], other)))
        loads = tuple(arg for arg in missing if arg in held)
        yield Step(wire, loads, tuple(arg for arg in missing if arg not in held))


def plan(network: Network, registers: int) -> list[Step]:
    return list(allocate(network, depth_first(network, network.outputs), registers))
