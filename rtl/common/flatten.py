"""Making chosen outputs of an XOR layer earlier, with the ECP5's wide multiplexers."""

from ...networks.network import Network, Node, Op

_PARITY = 0x6996


def flatten_lowest(network: Network, count: int) -> Network:
    """The same layer, with its lowest ``count`` outputs in two levels. Each may sum 24 inputs at most."""
    nodes = list(network.nodes)
    units = [1 << bit for bit in range(network.inputs)]
    groups = {
        sum(units[arg] for arg in node.args): wire
        for wire, node in enumerate(nodes, network.inputs)
        if len(node.args) == 4 and max(node.args) < network.inputs
    }

    def add(node: Node) -> int:
        nodes.append(node)
        return network.inputs + len(nodes) - 1

    def parity(wires: list[int], inverted: bool = False) -> int:
        if len(wires) > 4:
            halves = (parity(wires[1:], flipped) for flipped in (inverted, not inverted))
            return add(Node(Op.MUX, (wires[0], *halves)))
        return add(Node(Op.LUT, tuple(wires), (_PARITY ^ -inverted) % (1 << (1 << len(wires)))))

    def flat_sum(row: int) -> int:
        terms = []
        while row:
            group = next((group for group in groups if group & row == group), None)
            if group is None:
                bits = [bit for bit, unit in enumerate(units) if row & unit][:4]
                group, wire = sum(units[bit] for bit in bits), parity(bits) if bits[1:] else bits[0]
                groups.update({group: wire} if len(bits) == 4 else {})
            else:
                wire = groups[group]
            terms.append(wire)
            row ^= group
        return parity(terms)

    rows = network.evaluate(units, (1 << network.inputs) - 1)
    outputs = (*map(flat_sum, rows[:count]), *network.outputs[count:])
    return Network(network.inputs, tuple(nodes), outputs).pruned()
