"""A first gate network for Kuznyechik's L or its inverse: the standard's sixteen shift-register steps.

A step adds 128 bits into 8. Each bit is filed under the byte that it contributes. Those filed together are
summed, and the sum is filed again under two bytes that add up to theirs, until only single bits are left.
"""

from collections import defaultdict
from functools import reduce
from itertools import product
from random import Random

from .. import constants
from ..functions import Matrix, gf256_multiply, named
from ..network import Network, Node, Op

_UNITS = [1 << bit for bit in range(8)]
_COLUMNS = [
    gf256_multiply(coefficient, unit, constants.KUZNYECHIK_FIELD)
    for coefficient in constants.KUZNYECHIK_FEEDBACK
    for unit in _UNITS
]


def applies(matrix: Matrix) -> bool:
    return matrix in (named("kuznyechik-l"), named("kuznyechik-inv-l"))


def _splits(random: Random) -> list[tuple[int, int]]:
    """Each column as the sum of two bytes that are units or later sums."""
    known, splits = set(_UNITS), []
    while missing := set(_COLUMNS) - known:
        pairs = [(a, b) for a, b in product(sorted(known), repeat=2) if a < b and a ^ b not in known]
        a, b = random.choice([(a, b) for a, b in pairs if a ^ b in missing] or pairs)
        known.add(a ^ b)
        splits.append((a, b))
    return splits[::-1]


def plan(matrix: Matrix, random: Random) -> Network:
    """The matrix must be one that this ``applies`` to. The inverse is L on the reversed block."""
    splits, nodes = _splits(random), list[Node]()

    def add(a: int, b: int) -> int:
        nodes.append(Node(Op.XOR, (a, b)))
        return matrix.inputs + len(nodes) - 1

    order = 1 if matrix == named("kuznyechik-l") else -1
    register = [list(range(first, first + 8)) for first in range(0, matrix.inputs, 8)][::order]
    for _ in range(len(register)):
        filed = defaultdict[int, list[int]](list)
        for column, wire in zip(_COLUMNS, (wire for byte in register for wire in byte), strict=True):
            filed[column].append(wire)
        for a, b in splits:
            if filed[a ^ b]:
                total = reduce(add, filed[a ^ b])
                filed[a].append(total)
                filed[b].append(total)
        register = [[reduce(add, filed[unit]) for unit in _UNITS], *register[:-1]]
    return Network(matrix.inputs, tuple(nodes), tuple(wire for byte in register[::order] for wire in byte))
