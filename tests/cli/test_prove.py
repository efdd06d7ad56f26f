import re

import pytest
from cipherslice.rtl import catalog

CORE = "kalyna-128-128-iterative"


def verdicts(output):
    return re.findall(r"(proved|NOT PROVED) +[\d.]+$", output.decode(), re.M)


def test_an_export_is_proved_with_its_cover_traces(command):
    exported = command.output("export", CORE, "-o", "ip").decode().strip()
    output = command.output("prove", CORE, "--verilog", exported, "--evidence")
    assert verdicts(output) == ["proved"] * 5
    assert output.count(b"trace.vcd") == 3


def test_an_edited_file_fails_with_a_concrete_input(command, plant):
    design = plant.around(f"{CORE}-enc", i_data="i_data ^ (i_data[3:0] == 5)")
    result = command.run("prove", design.name, "--verilog", design.file)
    assert result.returncode == 1
    assert verdicts(result.stdout)[0] == "NOT PROVED"
    assert re.search(
        rb"a failing input in simulation: .*expected [0-9a-f]{32}, got [0-9a-f]{32}", result.stdout
    )


def test_refusals(command):
    assert "one core" in command.refusal("prove", "--verilog", "core.v")
    assert "missing.v" in command.refusal("prove", CORE, "--verilog", "missing.v")
    assert CORE in command.refusal("prove", "kalyna-128-128-iterativ")


def test_a_stream_cipher_is_proved(command):
    assert set(verdicts(command.output("prove", "strumok-256-iterative"))) == {"proved"}


@pytest.mark.full
@pytest.mark.parametrize("name", catalog.NAMES)
def test_the_catalogue_is_proved(command, name):
    assert set(verdicts(command.output("prove", name))) == {"proved"}


@pytest.mark.full
@pytest.mark.parametrize(
    "name", ["kuznyechik-iterative", "kalyna-128-128-looped-enc", "strumok-256-iterative"]
)
@pytest.mark.parametrize("style", ["--sbox table", "--sbox bram", "--target ice40", "--target ecp5"])
def test_other_styles_are_proved(command, name, style):
    assert set(verdicts(command.output("prove", name, *style.split()))) == {"proved"}
