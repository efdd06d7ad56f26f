import json
import re
from dataclasses import replace

import pytest
from amaranth.back import rtlil
from cipherslice.rtl.common.layers import Layer
from cipherslice.rtl.common.style import Style
from cipherslice.support import tools
from cipherslice.support.errors import DoesNotFit
from cipherslice.synth import asic, fpga
from cipherslice.synth.verilog import Design

CORE = "strumok-256-compact"


@pytest.mark.parametrize(("family", "cell"), [("ecp5", "LUT4"), ("ice40", "SB_LUT4")])
def test_synthesis_keeps_a_network_as_it_was_made(tmp_path, family, cell):
    style = Style("luts", family)
    network = style.network("kalyna-s0")
    (tmp_path / "box.il").write_text(rtlil.convert(Layer([network], 8, style), name="box"))
    script = f"read_rtlil box.il; synth_{family} -top box; tee -o cells.json stat -json"
    tools.run(["yosys", "-q", "-p", script], cwd=tmp_path)
    assert (
        json.loads((tmp_path / "cells.json").read_text())["design"]["num_cells_by_type"][cell] == network.size
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target ecp6", "did you mean ecp5"),
        ("--target ice40 --speed 8", "--speed is for the ecp5"),
        ("--target asic --sbox luts", "needs an FPGA target"),
        ("--target asic --liberty missing.lib", "missing.lib"),
    ],
)
def test_refusals(command, options, cause):
    assert cause in command.refusal("synth", CORE, *options.split())


def test_placed_cells_do_not_repeat_their_operands():
    """Selecting each bit from an unnamed expression once made this 12 MB."""
    assert Design("strumok-256-iterative", Style("luts", "ecp5")).verilog.stat().st_size < 600_000


def test_too_many_placed_cells_are_refused_before_synthesis(monkeypatch):
    monkeypatch.setitem(
        fpga.CHIPS, "ice40", replace(fpga.CHIPS["ice40"], capacity=20, synthesis="no_such_pass")
    )
    with pytest.raises(DoesNotFit, match="alone take 96 SB_LUT4 of 20, 76 too many"):
        fpga.measure(Design("magma-iterative", Style("luts", "ice40")), "ice40", None, [1])


@pytest.mark.full
def test_a_small_core_that_is_slow_to_place_still_fits():
    assert fpga.measure(Design("magma-iterative", Style("bram", "ice40")), "ice40", None, [1])["cells"] < 1500


def test_no_cell_library(monkeypatch, tmp_path):
    monkeypatch.setattr(asic, "DEBIAN_LIBRARY", tmp_path / "none.lib")
    with pytest.raises(Exception, match="--liberty FILE, or Debian's package"):
        asic.measure(None, None)


@pytest.mark.full
@pytest.mark.parametrize("target", ["ice40", "ecp5", "asic"])
def test_a_row_is_consistent(command, target):
    row = json.loads(command.output("synth", CORE, "--target", target, "--seeds", 1, "--json"))
    assert row["mbps"] == pytest.approx(64 * row["fmax_mhz"] / row["cycles_per_block"], abs=0.1)
    assert row["cells"] > 500
    assert row["ffs"] > 300


@pytest.mark.full
@pytest.mark.parametrize(
    ("core", "cause"),
    [
        ("kalyna-128-128-iterative", r"[\d,]+ too many"),
        ("kuznyechik-looped-enc", r"5,\d+ ICESTORM_LC of 5,280, the placer finds no room"),
    ],
)
def test_a_core_that_does_not_fit_says_by_how_much(command, core, cause):
    assert re.search(cause, command.refusal("synth", core, "--target", "ice40"))
