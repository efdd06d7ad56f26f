"""Cutting a network into pipeline stages by logic level."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...networks.network import Network, Op


def _earliest(network: Network) -> list[int]:
    """Each wire's level, but a wide multiplexer keeps its LUTs with it: they are one cell on the chip."""
    levels = network.levels
    for wire, node in reversed(list(enumerate(network.nodes, network.inputs))):
        for arg in node.args[1:] if node.op == Op.MUX else ():
            levels[arg] = levels[wire]
    return levels


def _latest(network: Network) -> list[int]:
    levels = [0] * network.inputs + [network.depth] * len(network.nodes)
    for wire, node in reversed(list(enumerate(network.nodes, network.inputs))):
        for place, arg in enumerate(node.args):
            levels[arg] = min(levels[arg], levels[wire] - (node.op != Op.MUX or place == 0))
    return [max(pair) for pair in zip(levels, _earliest(network), strict=True)]


def _cut(network: Network, levels: Sequence[int], cuts: Sequence[int]) -> list[Network]:
    nodes = list(enumerate(network.nodes, network.inputs))

    def crossing(cut: int) -> list[int]:
        needed = {*network.outputs, *(arg for wire, node in nodes if levels[wire] > cut for arg in node.args)}
        return sorted(wire for wire in needed if levels[wire] <= cut)

    borders = [(0, range(network.inputs)), *((cut, crossing(cut)) for cut in cuts)]
    stages = []
    for (low, inputs), (high, outputs) in pairwise([*borders, (network.depth, network.outputs)]):
        inside = {wire: node for wire, node in nodes if low < levels[wire] <= high}
        number = {wire: new for new, wire in enumerate([*inputs, *inside])}
        renumbered = (replace(node, args=tuple(number[arg] for arg in node.args)) for node in inside.values())
        stages.append(Network(len(inputs), tuple(renumbered), tuple(number[wire] for wire in outputs)))
    return stages


def split(network: Network, cuts: Sequence[int], *, early: bool = False) -> list[Network]:
    """Networks that, in a row, equal ``network``; one ends after each level in ``cuts``.

    Unless ``early``, nodes are put off to later stages if that takes fewer registers.
    """
    choices = (_cut(network, levels(network), cuts) for levels in (_earliest, _latest)[: 2 - early])
    return min(choices, key=lambda stages: sum(stage.inputs for stage in stages))


def split_evenly(network: Network, stages: int) -> list[Network]:
    """Spare levels go to the later stages, as the first has the longest wires."""
    return split(network, [network.depth * stage // stages for stage in range(1, stages)])
