"""The checker rejects what is wrong, however slightly."""

import random
from dataclasses import replace

import pytest
from cipherslice.networks import functions, store
from cipherslice.networks.check import check
from cipherslice.networks.functions import Matrix, Table
from cipherslice.networks.network import Network, Node, Op
from cipherslice.support.errors import CiphersliceError


def with_node(network, index, **changes):
    nodes = list(network.nodes)
    nodes[index] = replace(nodes[index], **changes)
    return replace(network, nodes=tuple(nodes))


def test_any_gate_made_its_opposite_is_rejected():
    network = store.load("pi")
    for index, node in enumerate(network.nodes):
        changes = {"op": Op.OR if node.op == Op.AND else Op.AND, "args": (node.args[0], node.args[-1])}
        with pytest.raises(CiphersliceError, match="the network maps"):
            check(with_node(network, index, **changes), functions.named("pi"), "gates")


@pytest.mark.parametrize("point", [0, 0x5A, 0xFF])
def test_one_wrong_bit_on_one_input_is_rejected(point):
    entries = list(functions.named("kalyna-s0").entries)
    entries[point] ^= 0x80
    with pytest.raises(CiphersliceError, match=f"maps {point:#x} to"):
        check(store.load("kalyna-s0", "ecp5"), Table(tuple(entries)), "ecp5")


@pytest.mark.parametrize("basis", ["gates", "lut4"])
def test_a_moved_wire_in_a_layer_is_rejected(basis):
    network, generator = store.load("streebog-l", basis), random.Random(1)
    for index in generator.sample(range(len(network.nodes)), 10):
        first, *others = network.nodes[index].args
        changed = with_node(network, index, args=(int(first == 0), *others))
        with pytest.raises(CiphersliceError, match="the network maps"):
            check(changed, functions.named("streebog-l"), basis)


def test_a_layer_that_is_right_on_unit_vectors_alone_is_rejected():
    with pytest.raises(CiphersliceError, match="wire 2 of the network is not linear"):
        check(Network(2, (Node(Op.OR, (0, 1)),), (2,)), Matrix((1, 1), 1), "gates")


def test_the_ports_must_match():
    with pytest.raises(CiphersliceError, match="8 inputs and 8 outputs, not 64 and 64"):
        check(store.load("pi"), functions.named("streebog-l"), "gates")


BUFFER = Node(Op.LUT, (0,), 0b10)


@pytest.mark.parametrize(
    ("basis", "nodes", "cause"),
    [
        ("gates", [BUFFER], "not in the gates basis"),
        ("lut4", [BUFFER, BUFFER, Node(Op.MUX, (0, 1, 2))], "not in the lut4 basis"),
        ("ecp5", [BUFFER, Node(Op.MUX, (0, 0, 1))], "needs two LUTs"),
        (
            "ecp5",
            [BUFFER, BUFFER, BUFFER, Node(Op.MUX, (0, 1, 2)), Node(Op.MUX, (0, 3, 4))],
            "needs two LUTs",
        ),
        (
            "ecp5",
            [BUFFER, BUFFER, Node(Op.MUX, (0, 1, 2)), Node(Op.LUT, (1, 3), 0b1000)],
            "shares a data input",
        ),
    ],
)
def test_the_right_function_in_the_wrong_basis_is_rejected(basis, nodes, cause):
    network = Network(1, tuple(nodes), (len(nodes),))
    assert network.evaluate([0b10], 0b11) == [0b10]
    with pytest.raises(CiphersliceError, match=cause):
        check(network, Table((0, 1), 1), basis)
