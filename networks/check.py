"""Showing that a network computes its function on every input, and is legal in its basis."""

from collections import Counter
from collections.abc import Sequence

from ..support.errors import CiphersliceError
from .functions import Function, Table
from .network import Network, Node, Op

WIDE_MUX_LEVELS = 2
"""A PFUMX over two LUTs, and an L6MUX21 over two of those."""
_OPS = {"gates": {Op.AND, Op.OR, Op.XOR, Op.NOT}, "lut4": {Op.LUT}, "ecp5": {Op.LUT, Op.MUX}}


def slices(words: Sequence[int], width: int) -> list[int]:
    """The transpose: bit ``n`` of slice ``i`` is bit ``i`` of ``words[n]``."""
    return [sum((word >> bit & 1) << n for n, word in enumerate(words)) for bit in range(width)]


def _is_affine(node: Node) -> bool:
    rows, table = 1 << len(node.args), node.truth_table
    return not any(
        (table ^ table >> a ^ table >> b ^ table >> (a ^ b)) & 1 for a in range(rows) for b in range(a)
    )


def _deciding_inputs(network: Network, function: Function) -> Sequence[int]:
    """Inputs on which agreement means agreement everywhere."""
    if isinstance(function, Table):
        return range(len(function.entries))
    for wire, node in enumerate(network.nodes, network.inputs):
        if not _is_affine(node):
            raise CiphersliceError(f"wire {wire} of the network is not linear")
    return [0, *(1 << bit for bit in range(function.inputs))]


def _check_basis(network: Network, basis: str) -> None:
    fanout = Counter([*network.outputs, *(arg for node in network.nodes for arg in node.args)])
    # How many multiplexers deep each LUT or multiplexer is.
    rank: dict[int, int] = {}
    for wire, node in enumerate(network.nodes, network.inputs):
        if node.op not in _OPS[basis] or len(node.args) > 4:
            raise CiphersliceError(f"wire {wire} of the network ({node.op}) is not in the {basis} basis")
        if node.op != Op.MUX:
            rank[wire] = 0
            continue
        _, low, high = list(node.args)
        if rank.get(low) != rank.get(high) or rank.get(low) not in range(WIDE_MUX_LEVELS):
            raise CiphersliceError(
                f"the multiplexer at wire {wire} needs two LUTs, or two multiplexers of LUTs"
            )
        if fanout[low] > 1 or fanout[high] > 1:
            raise CiphersliceError(f"the multiplexer at wire {wire} shares a data input with other logic")
        rank[wire] = rank[low] + 1


def check(network: Network, function: Function, basis: str) -> None:
    """Raise ``CiphersliceError``, naming the fault, unless ``network`` is ``function`` in ``basis``."""
    if (network.inputs, len(network.outputs)) != (function.inputs, function.outputs):
        raise CiphersliceError(
            f"the network has {network.inputs} inputs and {len(network.outputs)} outputs, "
            f"not {function.inputs} and {function.outputs}"
        )
    _check_basis(network, basis)
    values = _deciding_inputs(network, function)
    results = network.evaluate(slices(values, function.inputs), (1 << len(values)) - 1)
    for value, result in zip(values, slices(results, len(values)), strict=True):
        if result != function(value):
            raise CiphersliceError(f"the network maps {value:#x} to {result:#x}, not {function(value):#x}")
