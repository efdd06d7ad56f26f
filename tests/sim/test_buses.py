"""The bus benches pass, and find planted faults."""

from dataclasses import replace

import pytest
from cipherslice.sim import runner
from cipherslice.synth.verilog import Design


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("name", "bus"),
    [
        ("strumok-256-compact", "wishbone"),
        ("kuznyechik-compact+all", "axi-lite"),
        ("kalyna-128-128-looped-enc", "apb"),
        ("kuznyechik-compact", "axis"),
        full("streebog-iterative+hmac", "wishbone"),
        full("streebog-compact+hmac", "axis"),
        full("kupyna-384-compact+kmac", "wishbone"),
        full("shake128-iterative", "axis"),
        full("kalyna-128-128-looped-enc+gcm+xts", "axis"),
        full("kuznyechik-looped-enc-x3", "axi-lite"),
    ],
)
def test_the_bench_passes(name, bus):
    report = runner.run(Design(name, bus=bus), seed=1)
    assert report.failures == {}
    assert report.cases > 20


@pytest.mark.parametrize(
    ("bus", "pattern", "replacement", "scenario"),
    [
        ("wishbone", r"assign has_key = [^;]*;", "assign has_key = 1;", "refusals_change_nothing"),
        ("axis", r"(\s+aborts <=) [^;]*\$[^;]*;", r"\1 0;", "zeroize_inside_a_packet"),
    ],
)
def test_a_planted_fault(plant, bus, pattern, replacement, scenario):
    design = Design("strumok-256-compact", bus=bus)
    faulty = replace(design, file=plant.edited(design.name, pattern, replacement, bus=bus).file)
    assert list(runner.run(faulty, seed=1, only=scenario).failures) == [scenario]
