"""Faster networks for the ECP5, whose wide multiplexers make a LUT of up to seven inputs one level."""

from collections import Counter
from dataclasses import replace

from ...networks.network import Network, Node, Op

_PARITY, _SELECTION = 0x6996, 0xE4


def fuse_selections(network: Network) -> Network:
    """The same, with a third wide multiplexer for each LUT that only chooses between two of the second."""
    uses = Counter([*network.outputs, *(arg for node in network.nodes for arg in node.args)])
    ranks, nodes = [0] * network.inputs, []
    for node in network.nodes:
        selects = node.op == Op.LUT and len(node.args) == 3 and node.table == _SELECTION
        fused = selects and all(ranks[arg] == 2 and uses[arg] == 1 for arg in node.args[1:])
        nodes.append(Node(Op.MUX, node.args) if fused else node)
        ranks.append(ranks[node.args[1]] + 1 if nodes[-1].op == Op.MUX else 0)
    return replace(network, nodes=tuple(nodes))


def _parity(nodes: list[Node], first: int, wires: list[int], inverted: bool = False) -> int:
    """Append the XOR of ``wires`` to ``nodes``, which are numbered from ``first``, and return its wire."""
    if len(wires) > 4:
        halves = [_parity(nodes, first, wires[1:], flipped) for flipped in (inverted, not inverted)]
        nodes.append(Node(Op.MUX, (wires[0], *halves)))
    else:
        nodes.append(Node(Op.LUT, tuple(wires), (_PARITY ^ -inverted) % (1 << (1 << len(wires)))))
    return first + len(nodes) - 1


def flatten_lowest(network: Network, count: int) -> Network:
    """The same layer, with its lowest ``count`` outputs in two levels. Each may sum 24 inputs at most."""
    nodes, units = list(network.nodes), [1 << bit for bit in range(network.inputs)]
    groups = {
        sum(units[arg] for arg in node.args): wire
        for wire, node in enumerate(nodes, network.inputs)
        if len(node.args) == 4 and max(node.args) < network.inputs
    }

    def flat_sum(row: int) -> int:
        terms = []
        while row:
            bits = [bit for bit, unit in enumerate(units) if row & unit][:4]
            group = next((group for group in groups if group & row == group), sum(1 << bit for bit in bits))
            wire = groups.get(group) or (_parity(nodes, network.inputs, bits) if bits[1:] else bits[0])
            if len(bits) == 4:
                groups[group] = wire
            terms.append(wire)
            row ^= group
        return _parity(nodes, network.inputs, terms)

    rows = network.evaluate(units, (1 << network.inputs) - 1)
    outputs = (*map(flat_sum, rows[:count]), *network.outputs[count:])
    return Network(network.inputs, tuple(nodes), outputs).pruned()


def with_addend(network: Network) -> Network:
    """A layer of three levels, with one more input XORed into each output. That may be a level late."""
    inputs, added = network.inputs, len(network.outputs)
    first = inputs + added
    nodes = [
        replace(node, args=tuple(arg + added * (arg >= inputs) for arg in node.args))
        for node in network.nodes
    ]
    levels = Network(first, tuple(nodes), ()).levels

    def early_terms(wire: int) -> list[int]:
        """Wires of the first level whose XOR is ``wire``."""
        args = [wire] if levels[wire] < 2 else list(nodes[wire - first].args)
        bare = [arg for arg in args if arg < inputs]
        if len(args) == 4 and bare[1:]:
            return [*(arg for arg in args if arg not in bare), _parity(nodes, first, bare)]
        return args

    def joined(wire: int, addend: int) -> int:
        args = nodes[wire - first].args
        terms, arg = min(((early_terms(arg), arg) for arg in args), key=lambda pair: len(pair[0]))
        if len(terms) == 4:
            return _parity(nodes, first, [addend, *args])
        others = [other for other in args if other != arg]
        return _parity(nodes, first, [*others, _parity(nodes, first, [*terms, addend])])

    outputs = tuple(joined(wire + added, inputs + n) for n, wire in enumerate(network.outputs))
    return Network(first, tuple(nodes), outputs).pruned()


def single(table: int, inputs: int) -> Network:
    """One LUT, of five inputs at most."""
    if inputs <= 4:
        return Network(inputs, (Node(Op.LUT, tuple(range(inputs)), table),), (inputs,))
    halves = (Node(Op.LUT, (0, 1, 2, 3), half) for half in (table & 0xFFFF, table >> 16))
    return Network(5, (*halves, Node(Op.MUX, (4, 5, 6))), (7,))


def with_free_addend(network: Network) -> Network:
    """A network of one LUT for each output, with one more input XORed into each, still in one level."""
    first, nodes = network.inputs + len(network.outputs), []
    for addend, wire in enumerate(network.outputs, network.inputs):
        node, place = network.nodes[wire - network.inputs], first + len(nodes)
        inverted = replace(node, table=node.table ^ (1 << (1 << len(node.args))) - 1)
        nodes += [node, inverted, Node(Op.MUX, (addend, place, place + 1))]
    return Network(first, tuple(nodes), tuple(range(first + 2, first + len(nodes), 3)))
