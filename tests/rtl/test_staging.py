import pytest
from cipherslice.networks import store
from cipherslice.networks.check import slices
from cipherslice.networks.network import Op
from cipherslice.rtl.common import staging, wide_luts
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(("name", "basis"), [("pi", "lut4"), ("kalyna-s0", "ecp5"), ("kalyna-mds", "gates")])
@given(stages=st.integers(1, 6), random=st.randoms(use_true_random=True))
def test_stages_in_a_row_equal_the_network(name, basis, stages, random):
    network = store.load(name, basis)
    values = inputs = [random.getrandbits(64) for _ in range(network.inputs)]
    pieces = staging.split_evenly(network, stages)
    for piece in pieces:
        values = piece.evaluate(values, 2**64 - 1)
        assert piece.depth <= -(-network.depth // stages)
        assert all(arg >= piece.inputs for node in piece.nodes if node.op == Op.MUX for arg in node.args[1:])
    assert values == network.evaluate(inputs, 2**64 - 1)
    assert (len(pieces), sum(piece.size for piece in pieces)) == (stages, network.size)


@given(count=st.integers(0, 64), random=st.randoms(use_true_random=True))
def test_wide_luts_equal_the_layer(count, random):
    network, ones = store.load("kalyna-mds", "lut4"), 2**64 - 1
    inputs, addend = ([random.getrandbits(64) for _ in range(64)] for _ in range(2))
    expected = network.evaluate(inputs, ones)
    flat, added = wide_luts.flatten_lowest(network, count), wide_luts.with_addend(network)
    assert flat.evaluate(inputs, ones) == expected
    assert {flat.levels[wire] for wire in flat.outputs[:count]} <= {2}
    assert added.evaluate(inputs + addend, ones) == [a ^ b for a, b in zip(expected, addend, strict=True)]
    assert added.depth == network.depth == 3


def test_fusing_keeps_the_table_and_saves_a_level():
    network = store.load("kalyna-s0", "ecp5")
    fused, inputs = wide_luts.fuse_selections(network), slices(range(256), 8)
    assert fused.evaluate(inputs, 2**256 - 1) == network.evaluate(inputs, 2**256 - 1)
    assert (fused.size, fused.depth) == (network.size - 8, 2)
