"""Ordering a network's gates, and choosing what to keep in registers.

A network has far more live wires than a processor has registers. A compiler keeps or spills each wire for
its whole life; knowing every later use, we can do much better.
"""

import ctypes
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path

from ...networks.network import Network
from ...support import cc

ANNEALER = Path(__file__).with_name("order.c")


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


def _depth_first(network: Network) -> list[int]:
    """The gates that the outputs need, each as late as possible, the deeper argument first."""
    levels, done, order = network.levels, set(range(network.inputs)), []
    stack = list(reversed(network.outputs))
    while stack:
        missing = [arg for arg in _args(network, stack[-1]) if arg not in done]
        if missing:
            stack.append(max(missing, key=levels.__getitem__))
        elif (wire := stack.pop()) not in done:
            done.add(wire)
            order.append(wire)
    return order


def _ints(values: Iterable[int]) -> ctypes.Array[ctypes.c_int]:
    items = list(values)
    return (ctypes.c_int * len(items))(*items)


def order_gates(network: Network, registers: int) -> list[int]:
    """The gates that the outputs need, in an order that suits this many registers."""
    order = _ints(_depth_first(network))
    users: list[list[int]] = [[] for _ in range(network.inputs + len(network.nodes))]
    for wire in order:
        for arg in _args(network, wire):
            users[arg].append(wire)
    pairs = [(0, 0)] * network.inputs + [(node.args[0], node.args[-1]) for node in network.nodes]
    graph = chain(*pairs), accumulate(map(len, users), initial=0), chain(*users)
    library = cc.load_library("order", {ANNEALER.name: ANNEALER.read_text()}, ["-std=c99", "-O2"])
    library.cs_anneal_order(network.inputs, len(users), len(order), *map(_ints, graph), order, 2 * registers)
    return list(order)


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
