"""A first network for a linear layer: each output summed on its own, and then what they hold alike shared."""

from random import Random

from ..check import slices
from ..functions import Matrix
from ..network import Network, Node, Op
from . import native


def xor_node(args: tuple[int, ...], basis: str) -> Node:
    if basis == "gates":
        return Node(Op.XOR, args)
    return Node(Op.LUT, args, 0x6996 % (1 << (1 << len(args))))


def least_depth(matrix: Matrix, basis: str) -> int:
    terms = max(row.bit_count() for row in slices(matrix.columns, matrix.outputs))
    return next(depth for depth in range(1, terms + 2) if native.arity(basis) ** depth >= terms)


def plan(matrix: Matrix, basis: str, depth: int, random: Random) -> Network:
    nodes, outputs = [], []
    for row in slices(matrix.columns, matrix.outputs):
        total, *terms = [bit for bit in range(matrix.inputs) if row >> bit & 1] or (0, 0)
        for term in terms:
            nodes.append(Node(Op.XOR, (total, term)))
            total = matrix.inputs + len(nodes) - 1
        outputs.append(total)
    chains = Network(matrix.inputs, tuple(nodes), tuple(outputs))
    return native.Walker("share_xors", chains, basis, depth).walk(0, 0, random.getrandbits(64))
