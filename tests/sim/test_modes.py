"""The mode wrappers' bench, the rates that it measures, and faults that it must find."""

from dataclasses import replace

import pytest
from cipherslice.rtl.modes import rules
from cipherslice.sim import runner
from cipherslice.synth.verilog import Design


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    "name",
    [
        "kuznyechik-looped-enc+all",
        full("kalyna-128-128-iterative+all"),
        full("kalyna-128-128-looped+all"),
        full("kuznyechik-compact+mgm+one-pass"),
        full("streebog-iterative+hmac"),
        full("kupyna-256-iterative+kmac"),
        full("magma-looped-r8+all"),
    ],
)
def test_the_bench_passes(name):
    report = runner.run(Design(name), seed=1)
    assert report.failures == {}
    assert "timing" in report.passed


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("kalyna-128-128-looped-enc+ctr", 0.95),
        ("kalyna-128-128-looped-enc+xts", 0.95),
        ("kalyna-128-128-looped-enc+gcm", 0.90),
        ("kuznyechik-looped-enc+ctr", 0.95),
        ("kuznyechik-looped-enc+ctr-acpkm", 0.75),
        ("kuznyechik-looped-enc+mgm", 0.45),
        ("kuznyechik-unrolled-enc+ctr", 1),
    ],
)
def test_a_mode_keeps_its_share_of_the_cores_rate(name, share):
    design = Design(name)
    report = runner.run(design, seed=1, only="timing")
    assert report.failures == {}
    assert design.core.inner.timing.block / report.cycles_per_block >= share


@pytest.mark.parametrize(
    ("name", "change", "scenario"),
    [
        ("mgm", {"when": "decrypt verified"}, "misuse"),
        full("ctr-acpkm", {"do": "use_section"}, "known_answers"),
    ],
    ids=["second pass unguarded", "key never changes"],
)
def test_the_bench_finds_a_planted_fault(name, change, scenario, monkeypatch, tmp_path):
    write, ((field, words),) = rules.write, change.items()

    def faulty(*args, **options):
        good = write(*args, **options)
        bad = [
            replace(rule, **{field: getattr(rule, field).replace(words, words.rpartition(" ")[0])})
            for rule in good
        ]
        assert bad != good
        return bad

    # The faulty Verilog must stay out of the real cache.
    name = f"kuznyechik-compact-enc+{name}"
    with monkeypatch.context() as patch:
        patch.setattr(rules, "write", faulty)
        patch.setattr("cipherslice.support.paths.BUILD", tmp_path)
        verilog = Design(name).verilog
    assert runner.run(Design(name, file=verilog), seed=1, only=scenario).failures.keys() == {scenario}
