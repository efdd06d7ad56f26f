import pytest
from cipherslice.networks import store
from cipherslice.networks.network import Op
from cipherslice.rtl.common import staging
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
