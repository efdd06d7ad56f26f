"""The network file and the three languages, each run by a tool of its own."""

import ctypes
import re

import pytest
from cipherslice.networks import emit, netfile, store
from cipherslice.networks.check import slices
from cipherslice.networks.network import Network, Node, Op
from cipherslice.support import cc, tools
from cipherslice.support.errors import CiphersliceError
from hypothesis import given, settings
from hypothesis import strategies as st

ARGUMENTS = {Op.AND: 2, Op.OR: 2, Op.XOR: 2, Op.NOT: 1, Op.MUX: 3}


@st.composite
def networks(draw):
    """With constant LUTs, repeated arguments, and outputs that repeat or are inputs."""
    inputs, nodes = draw(st.integers(1, 6)), []
    for wire in range(inputs, inputs + draw(st.integers(0, 20))):
        op = draw(st.sampled_from([*Op, Op.LUT]))
        count = ARGUMENTS.get(op) or draw(st.integers(1, 4))
        table = draw(st.integers(0, (1 << (1 << count)) - 1)) if op == Op.LUT else 0
        nodes.append(Node(op, tuple(draw(st.integers(0, wire - 1)) for _ in range(count)), table))
    outputs = draw(st.lists(st.integers(0, inputs + len(nodes) - 1), min_size=1, max_size=8))
    return Network(inputs, tuple(nodes), tuple(outputs)).pruned()


def seeded(examples):
    return settings(derandomize=True, deadline=None, max_examples=examples, database=None)


def truth_tables(network):
    points = 1 << network.inputs
    return network.evaluate(slices(range(points), network.inputs), (1 << points) - 1)


@seeded(50)
@given(network=networks(), path=st.text(min_size=1).filter(lambda text: text == text.strip()))
def test_a_file_reads_back_as_written(network, path):
    commands = [f"cipherslice sbox {path}"]
    assert netfile.loads(netfile.dumps(network, commands), "file") == (network, commands)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("2 = and 0 1", "line 2: expected `inputs N`"),
        ("inputs 2\n3 = and 0 1", "line 3: expected wire 2"),
        ("inputs 2\n2 = and 0 2", "'2' is not the number of an earlier wire"),
        ("inputs 2\n2 = nand 0 1", "'nand' is not one of"),
        ("inputs 2\n2 = not 0 1", "not cannot take 2 arguments"),
        ("inputs 2\n2 = lut 0 1", "starts with its table"),
        ("inputs 2\n2 = lut 0x16 0 1", "too wide for 2 arguments"),
        ("inputs 2\n2 = and 0 1", "cut short"),
        ("inputs 2\noutputs 1\noutputs 0", "nothing may follow"),
    ],
)
def test_a_damaged_file_is_named(body, cause):
    with pytest.raises(CiphersliceError, match=cause):
        netfile.loads(f"{netfile.HEADER}\n{body}\n", "file")


@seeded(15)
@given(network=networks())
def test_the_c_computes_the_network(network):
    library = cc.load_library("emitted", {"f.c": emit.c(network, "f")}, ["-std=c99"])
    points, outputs = 1 << network.inputs, (ctypes.c_uint64 * len(network.outputs))()
    library.f(outputs, (ctypes.c_uint64 * network.inputs)(*slices(range(points), network.inputs)))
    assert [word % (1 << points) for word in outputs] == truth_tables(network)


def yosys_truth_tables(network, language, folder):
    (folder / "f").write_text(emit.FORMATS[language](network, "f"))
    reader = "read_blif -wideports" if language == "blif" else "read_verilog"
    report = tools.run(["yosys", "-p", f"{reader} f; proc; techmap; eval -table x -show y"], cwd=folder)
    rows = re.findall(r"^ *\d+'([01]+) \| +\d+'([01]+)$", report, re.MULTILINE)
    return slices([int(y, 2) for _, y in sorted(rows)], len(network.outputs))


@pytest.mark.parametrize("language", ["blif", "verilog"])
@seeded(12)
@given(network=networks())
def test_yosys_reads_the_same_function(language, network, tmp_path_factory):
    assert yosys_truth_tables(network, language, tmp_path_factory.mktemp("f")) == truth_tables(network)


@pytest.mark.parametrize("language", ["blif", "verilog"])
@pytest.mark.parametrize("basis", store.BASES)
def test_yosys_reads_a_stored_network(language, basis, tmp_path):
    network = store.load("pi", basis)
    assert yosys_truth_tables(network, language, tmp_path) == truth_tables(network)
