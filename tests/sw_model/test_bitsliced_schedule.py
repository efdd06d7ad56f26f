"""Ordering and spilling, on networks unlike the stored ones."""

import ctypes
import random

import pytest
from cipherslice.networks import store
from cipherslice.networks.network import Network, Node, Op
from cipherslice.support import cc
from cipherslice.sw_model import bitsliced
from cipherslice.sw_model.bitsliced import emit, schedule
from hypothesis import given, settings
from hypothesis import strategies as st


@st.composite
def networks(draw):
    """With unused gates, gates that take one wire twice, and outputs that feed other gates."""
    inputs, nodes = draw(st.integers(1, 6)), []
    for wire in range(inputs, inputs + draw(st.integers(1, 60))):
        op = draw(st.sampled_from([Op.AND, Op.OR, Op.XOR, Op.XOR, Op.NOT]))
        nodes.append(Node(op, tuple(draw(st.integers(0, wire - 1)) for _ in range(1 if op == Op.NOT else 2))))
    outputs = draw(
        st.lists(st.integers(inputs, inputs + len(nodes) - 1), min_size=1, max_size=12, unique=True)
    )
    return Network(inputs, tuple(nodes), tuple(outputs))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(network=networks(), registers=st.integers(1, 5))
def test_the_c_computes_the_network_however_few_the_registers(network, registers):
    steps = list(schedule.allocate(network, schedule.order_gates(network, registers), registers))
    text, _ = emit.function("gates", network, steps, "word")
    sources = {name: (bitsliced.FOLDER / name).read_text() for name in ("bs_lane.h", "bs_word.h")}
    sources["gates.c"] = f'#include "bs_word.h"\n{text}void run(word *y, word *x) {{ gates(y, x); }}\n'
    library = cc.load_library("gates", sources, [*bitsliced.flags(64, 64), "-w"])
    generator = random.Random(3)
    inputs = [generator.getrandbits(64) for _ in range(network.inputs)]
    outputs = (ctypes.c_uint64 * len(network.outputs))()
    library.run(outputs, (ctypes.c_uint64 * len(inputs))(*inputs))
    assert list(outputs) == network.evaluate(inputs, 2**64 - 1)


def fetches(network, order, registers):
    return sum(len(step.loads + step.reads) for step in schedule.allocate(network, order, registers))


def test_with_registers_enough_each_input_is_fetched_once():
    network = store.load("kalyna-mds")
    assert fetches(network, schedule.order_gates(network, 14), 1000) == network.inputs


@pytest.mark.parametrize("name", ["kalyna-s0", "kalyna-mds"])
def test_the_order_is_repeatable_and_saves_fetches(name):
    network = store.load(name)
    order = schedule.order_gates(network, 14)
    assert order == schedule.order_gates(network, 14)
    by_level = sorted(order, key=network.levels.__getitem__)
    assert fetches(network, order, 14) < fetches(network, by_level, 14)
