"""Every stored network is right, is recorded, and is as small as the project promises."""

import shlex

import pytest
from cipherslice.cli.main import main
from cipherslice.networks import emit, functions, netfile, store
from cipherslice.networks.check import check
from cipherslice.networks.search.xor_plan import xor_node
from cipherslice.support import tools
from cipherslice.support.errors import CiphersliceError

FILES = sorted(store.STORED.iterdir())
KALYNA = [name for name in functions.NAMES if name.startswith(("kalyna-s", "kalyna-inv-s"))]
LAYERS = [name for name in functions.NAMES if isinstance(functions.named(name), functions.Matrix)]
LIMITS = [
    *(
        (name, basis, most)
        for name in KALYNA
        for basis, most in [("gates", 380), ("lut4", 130), ("ecp5", 100)]
    ),
    *((name, "gates", 1300) for name in store.SHARED),
    *((name, basis, most) for name in ("pi", "pi-inv") for basis, most in [("gates", 200), ("lut4", 56)]),
    ("kalyna-mds", "gates", 480),
    ("streebog-l", "gates", 727),
    ("kuznyechik-l", "gates", 2768),
    ("kuznyechik-inv-l", "gates", 2768),
]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_it_computes_its_function_and_says_how_it_was_found(file):
    name, basis, *_ = file.name.split(".")
    network, commands = netfile.read(file)
    check(network, functions.named(name), basis)
    assert network == network.pruned()
    assert commands
    assert all(
        command.startswith(f"cipherslice sbox {name} --basis {basis} --steps ") for command in commands
    )


@pytest.mark.parametrize(("name", "basis", "most"), LIMITS)
def test_it_is_small_enough(name, basis, most):
    assert store.load(name, basis).size <= most


@pytest.mark.parametrize("name", functions.NAMES)
@pytest.mark.parametrize("basis", store.BASES)
def test_a_second_pick_trades_size_for_depth(name, basis):
    smallest, shallowest = (store.load(name, basis, pick) for pick in store.PICKS)
    assert smallest == shallowest or (smallest.size < shallowest.size and shallowest.depth < smallest.depth)


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("basis", ["gates", "lut4"])
@pytest.mark.parametrize("pick", store.PICKS)
def test_a_layer_is_plain_xors(name, basis, pick):
    assert all(node == xor_node(node.args, basis) for node in store.load(name, basis, pick).nodes)


@pytest.mark.parametrize("name", [*KALYNA, "pi", "pi-inv"])
def test_abc_finds_the_same_table_and_the_same_count(name, tmp_path):
    """An outside judge: it knows nothing of our evaluator or of how we count."""
    network = store.load(name)
    (tmp_path / "network.blif").write_text(emit.blif(network, "network"))
    rows = [f"{x:08b}"[::-1] + " " + f"{y:08b}"[::-1] for x, y in enumerate(functions.named(name).entries)]
    (tmp_path / "table.pla").write_text("\n".join([".i 8", ".o 8", *rows, ".e", ""]))
    script = "cec -n network.blif table.pla; read network.blif; print_stats; print_gates"
    report = " ".join(tools.run(["yosys-abc", "-q", script], cwd=tmp_path).split())
    assert "Networks are equivalent" in report
    assert f"nd = {network.size + len(network.outputs)} " in report  # BLIF has a buffer on each output.


@pytest.mark.full
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_its_commands_find_it_again(file, tmp_path):
    network, commands = netfile.read(file)
    found = tmp_path / "found.net"
    for command in commands:
        words = [str(found) if word == "stored" else word for word in shlex.split(command)[1:]]
        assert main([*words, "--format", "net", "-o", str(found)]) == 0
    assert netfile.read(found)[0] == network


def test_a_folder_can_replace_a_stored_network(tmp_path, monkeypatch):
    other = store.load("pi", "lut4", "shallowest")
    (tmp_path / "pi.lut4.net").write_text(netfile.dumps(other, []))
    monkeypatch.setenv(store.OVERRIDE_VARIABLE, str(tmp_path))
    assert store.load("pi", "lut4") == other
    assert store.path("pi-inv", "lut4").parent == store.STORED
    monkeypatch.setenv(store.OVERRIDE_VARIABLE, str(tmp_path / "missing"))
    with pytest.raises(CiphersliceError, match="is not a folder"):
        store.path("pi")
