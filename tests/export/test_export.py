"""Exports, as a user gets them: checked by Icarus, Verilator's linter, Yosys and FuseSoC."""

import re
import subprocess

import pytest
from cipherslice.rtl import catalog
from cipherslice.support import tools
from cipherslice.support.paths import ROOT, TOOLS

CORE = "strumok-256-compact"


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def export(command, options, folder="ip"):
    return command.folder / command.output("export", *options.split(), "-o", folder).decode().strip()


def icarus(verilog, *sources):
    bench = verilog.parent / "bench" / f"{verilog.stem}_bench.v"
    tools.run(["iverilog", "-g2005", "-s", bench.stem, bench, *(sources or [verilog])], cwd=verilog.parent)
    run = subprocess.run(
        ["vvp", "a.out"], cwd=verilog.parent, env=tools.environment(), capture_output=True, text=True
    )
    return run.returncode, run.stdout.splitlines()[0]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "options",
    [
        CORE,
        "kalyna-128-128-iterative-enc --bus axis --reset async-low",
        "kuznyechik-compact --modes all --bus axi-lite",
        "streebog-compact --modes hmac --bus apb --reset sync-low",
        f"{CORE} --bus wishbone --sbox table --prefix my_",
        "magma-iterative --bus wishbone",
        full("kupyna-256-compact --modes kmac --bus apb"),
        full("shake128-compact --bus axis"),
        full("kalyna-128-256-looped-enc --modes xts,gcm,one-pass --bus axis"),
        full("kalyna-128-128-looped-x3 --bus wishbone"),
        *map(full, catalog.NAMES),
    ],
)
def test_an_export_is_clean_and_passes_its_bench_in_four_states(command, options):
    verilog = export(command, options)
    assert not re.search(r"^ *reg .* = .*;\n", verilog.read_text(), re.M)
    assert tools.run(["verilator", "--lint-only", "-Wall", verilog], cwd=command.folder).count("%") == 0
    assert icarus(verilog) == (0, "PASS")


@pytest.mark.parametrize(
    ("options", "synthesis"),
    [
        (f"{CORE} --bus wishbone --reset async-low", "synth -noabc"),
        full("kalyna-128-128-iterative --bus axis", "synth"),
        full("kuznyechik-compact --target ice40 --bus apb", "synth_ice40"),
    ],
)
def test_the_synthesised_netlist_passes_the_bench(command, options, synthesis):
    verilog = export(command, options)
    script = f"read_verilog {verilog.name}; {synthesis} -top {verilog.stem}; write_verilog -noattr netlist.v"
    tools.run(["yosys", "-q", "-p", script], cwd=verilog.parent)
    models = ["-DNO_ICE40_DEFAULT_ASSIGNMENTS", TOOLS / "share/yosys/ice40/cells_sim.v"] * (
        "ice40" in options
    )
    assert icarus(verilog, "netlist.v", *models) == (0, "PASS")


@pytest.mark.parametrize("options", [CORE, f"{CORE} --bus wishbone"])
def test_the_bench_finds_one_wrong_gate(command, options):
    verilog = export(command, options)
    text, count = re.subn(
        r"(module \w+substitute0_0_part1_0.*?) & ", r"\1 | ", verilog.read_text(), count=1, flags=re.S
    )
    assert count
    verilog.write_text(text)
    status, line = icarus(verilog)
    assert status == 1
    assert "FAIL" in line


def test_fusesoc_runs_the_bench(command):
    top = export(command, CORE).stem
    output = tools.run(
        ["fusesoc", "--cores-root", "ip", "run", "--target", "sim", f"cipherslice:ip:{top}"],
        cwd=command.folder,
    )
    assert "PASS" in output.splitlines()


def test_the_same_options_give_the_same_bytes_and_no_paths(command):
    options = f"{CORE} --bus wishbone --prefix again_"
    first = contents(export(command, options, "one").parent)
    for cached in (ROOT / "build/verilog").glob(f"{CORE}-*/core.v"):
        if "module again_" in cached.read_text():
            cached.with_name(".done").unlink()
    assert contents(export(command, options, "two").parent) == first
    assert not any(
        re.search(rb"/(home|work|tmp|usr)/|" + re.escape(bytes(ROOT)), text) for text in first.values()
    )


def test_two_exports_live_in_one_design(command):
    files = [export(command, CORE), export(command, f"{CORE} --sbox table --prefix my_")]
    files.append(export(command, f"{CORE} --bus wishbone"))
    names = [name for file in files for name in re.findall(r"^module (\S+?) ?\(", file.read_text(), re.M)]
    assert len(names) == len(set(names))
    assert icarus(files[1], *files) == (0, "PASS")


@pytest.mark.parametrize("name", ["*.v", "*.md", "*.core", "bench/*.v", "driver/device.c"])
def test_an_edited_file_is_never_overwritten(command, name):
    folder = export(command, f"{CORE} --bus wishbone").parent
    export(command, f"{CORE} --bus wishbone")
    (file,) = folder.glob(name)
    file.write_text(file.read_text().replace("e", "E", 1))
    before = contents(folder)
    assert f"{file.name} was edited" in command.refusal(
        "export", CORE, "--bus", "wishbone", "--sbox", "table", "-o", "ip"
    )
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bus", "axi"], "axis"),
        (["--reset", "async"], "async-low"),
        (["--prefix", "a b"], "a module prefix is"),
        (["--prefix", "../x"], "a module prefix is"),
        (["--modes", "ctr"], "has no modes"),
    ],
)
def test_refusals(command, options, cause):
    assert cause in command.refusal("export", CORE, *options, "-o", "ip")
