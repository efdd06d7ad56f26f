"""A first network for a linear layer: each output its own balanced tree, which is the least depth."""

from ..functions import Matrix
from ..network import Network, Node, Op


def xor_node(args: tuple[int, ...], basis: str) -> Node:
    if basis == "gates":
        return Node(Op.XOR, args)
    return Node(Op.LUT, args, 0x6996 & (1 << (1 << len(args))) - 1)


def arity(basis: str) -> int:
    return 2 if basis == "gates" else 4


def plan(matrix: Matrix, basis: str) -> Network:
    wires: dict[Node, int] = {}

    def tree(terms: list[int]) -> int:
        while len(terms) > 1:
            # The first node takes what would leave a later one part empty.
            count = 2 + (len(terms) - 2) % (arity(basis) - 1)
            wire = wires.setdefault(xor_node(tuple(terms[:count]), basis), matrix.inputs + len(wires))
            terms = [*terms[count:], wire]
        return terms[0]

    rows = (
        [i for i, column in enumerate(matrix.columns) if column >> bit & 1] for bit in range(matrix.outputs)
    )
    outputs = tuple(tree(row or [0, 0]) for row in rows)
    return Network(matrix.inputs, tuple(wires), outputs)
