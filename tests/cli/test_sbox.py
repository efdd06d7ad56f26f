"""``cipherslice sbox`` as a user runs it."""

import shlex
from pathlib import Path

import pytest
from cipherslice.cli.main import main
from cipherslice.networks import emit, functions, netfile, store
from cipherslice.networks.check import check
from cipherslice.networks.functions import Table

PRESENT = Table((12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2), 4)
QUICK = "--steps 1 --jobs 1"


@pytest.fixture
def sbox(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my table.txt").write_text(str(PRESENT.entries))

    def run(line):
        return main(["sbox", *shlex.split(line)]), *capsys.readouterr()

    return run


def test_with_no_argument_the_store_is_listed(sbox):
    status, table, _ = sbox("")
    network = store.load("pi")
    assert status == 0
    assert all(f"| {name} " in table for name in (*functions.NAMES, *store.SHARED))
    assert f"{network.size} ({network.depth})" in table


@pytest.mark.parametrize(
    ("line", "language", "stored"),
    [
        ("pi", "blif", ("pi",)),
        ("kalyna-inv-s3 --basis lut4 --format verilog", "verilog", ("kalyna-inv-s3", "lut4")),
        ("kalyna-mds --pick shallowest --format c", "c", ("kalyna-mds", "gates", "shallowest")),
        ("kalyna-s0 kalyna-s1 kalyna-s2 kalyna-s3", "blif", (store.SHARED[0],)),
    ],
)
def test_a_name_prints_the_stored_network(sbox, line, language, stored):
    assert sbox(line) == (0, emit.FORMATS[language](store.load(*stored), stored[0]), "")


@pytest.mark.parametrize("basis", store.BASES)
def test_a_file_is_searched_for_and_the_recorded_command_finds_it_again(sbox, basis):
    status, text, _ = sbox(f"'my table.txt' --basis {basis} --steps 2 --format net")
    network, (command,) = netfile.loads(text, "output")
    assert status == 0
    check(network, PRESENT, basis)
    assert sbox(command.removeprefix("cipherslice sbox") + " --format net")[1] == text


def test_two_files_share_their_inputs(sbox):
    Path("other").write_text("0 1 " * 8)
    network, _ = netfile.loads(sbox(f"'my table.txt' other {QUICK} --format net")[1], "output")
    check(network, Table(tuple(y | x % 2 << 4 for x, y in enumerate(PRESENT.entries)), 5), "gates")


def test_resuming_in_place_keeps_the_chain_of_commands(sbox):
    assert sbox(f"pi {QUICK} --resume stored --format net -o pi.net")[0] == 0
    assert sbox(f"pi {QUICK} --resume pi.net --format net -o pi.net")[0] == 0
    network, commands = netfile.read(Path("pi.net"))
    assert network.size <= store.load("pi").size
    assert commands[:-2] == netfile.read(store.path("pi"))[1]
    assert commands[-1].endswith("--resume pi.net")


def test_a_damaged_stored_network_is_not_printed(sbox, monkeypatch):
    Path("pi.gates.net").write_text(store.path("pi").read_text().replace("= xor", "= and", 1))
    monkeypatch.setenv(store.OVERRIDE_VARIABLE, ".")
    status, output, error = sbox("pi")
    assert (status, output) == (2, "")
    assert "the network maps" in error


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("kalyna-s4", "did you mean"),
        ("missing.txt", "No such file"),
        (".", "Is a directory"),
        ("pi 'my table.txt'", "the same number of entries"),
        ("pi kalyna-mds", "only tables"),
        ("pi pi pi pi pi", "at most 4 tables"),
        ("pi --search 0", "--search must be a number above 0"),
        ("pi --search nan", "--search must be a number above 0"),
        ("pi --depth 0", "--depth must be a number above 0"),
        ("pi --jobs 1000", "--jobs can be at most"),
        ("pi --pick shallowest --seed 2", "--pick chooses among stored networks"),
        ("'my table.txt' --resume stored", "no stored gates network"),
        ("pi --resume 'my table.txt'", "is not a network file"),
        (f"'my table.txt' --depth 1 {QUICK}", "found no network of depth 1 or less"),
        ("--basis lut4 --search 5", "give a name or a table file"),
    ],
)
def test_bad_input_gives_one_line_and_leaves_the_output_alone(sbox, line, cause):
    Path("out").write_text("before")
    status, output, error = sbox(f"{line} -o out")
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert cause in error
    assert Path("out").read_text() == "before"
