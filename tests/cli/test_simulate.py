import json
import re
from pathlib import Path

import pytest
from cipherslice.rtl import catalog


def test_one_core_of_each_kind_passes(command):
    rows = re.findall(r"^(\S+) +(\d+) +[\d.]+ +pass$", command.output("sim", "--seed", 1).decode(), re.M)
    assert [name for name, _ in rows] == list(catalog.SAMPLE)
    assert all(int(cases) > 100 for _, cases in rows)


@pytest.mark.parametrize("name", ["strumok-512-compact", "streebog-compact", "kalyna-128-128-looped-r3-x2"])
def test_other_shapes_keep_their_timing(command, name):
    assert b"pass" in command.output("sim", name, "--seed", 1, "--only", "timing")


def test_a_changed_gate_fails_and_says_how_to_repeat_it(command, plant):
    plant.network("kalyna-s2", "shallowest")
    result = command.run("sim", "strumok-256-iterative", "--seed", 7)
    assert result.returncode == 1
    first = re.search(
        r"(.*expected [0-9a-f]{16}.*got [0-9a-f]{16}.*)\n  repeat: cipherslice (.*)", result.stdout.decode()
    )
    assert first[1] in command.run(*first[2].split()).stdout.decode()


def test_waves(command):
    output = command.output("sim", "strumok-256-iterative", "--only", "timing", "--waves").decode()
    assert "lfsr" in Path(re.search("Trace: (.*)", output)[1]).read_text()


def test_a_scenario_that_does_not_exist_is_no_pass(command):
    assert command.run("sim", "strumok-256-iterative", "--only", "nothing").returncode == 1


def test_list(command):
    assert [entry["name"] for entry in json.loads(command.output("list", "--json"))] == list(catalog.NAMES)


@pytest.mark.full
@pytest.mark.parametrize("name", catalog.NAMES)
def test_the_catalogue_passes(command, name):
    assert b"pass" in command.output("sim", name)
