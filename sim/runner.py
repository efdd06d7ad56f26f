"""Building and running a core's cocotb bench."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import find_libpython
from cocotb_tools import config

from ..rtl.modes.wrapper import Wrapper
from ..support import tools
from ..support.errors import CiphersliceError
from ..support.paths import BUILD, cached_folder
from ..synth.verilog import Design
from . import verilator
from .report import Report

TIME_LIMIT = 3600
"""Seconds. The bench counts cycles to find a hung core; this is for a hung simulator."""


def waves_file(design: Design) -> Path:
    return BUILD / "waves" / f"{design.name}.vcd"


def _build(design: Design, waves: bool) -> Path:
    # Only the ports are visible to cocotb, which leaves Verilator free to optimise the rest.
    rules = (f'public_flat_rw -module "{design.top}" -var "{port}"\n' for port in ("clk", *design.ports))
    # Placed cells cannot be evaluated a word at a time. Compiling each network once, and not for every copy,
    # takes less than half as long.
    shares = design.style.vendor_cells
    text = "`verilator_config\n" + "".join(rules) + 'no_inline -module "*_part*"\n' * shares
    visible = cached_folder("verilator/ports", [text], lambda folder: (folder / "ports.vlt").write_text(text))
    libs = config.libs_dir
    arguments = [
        *("--vpi", visible / "ports.vlt", config.share_dir / "lib/verilator/verilator.cpp"),
        *("-LDFLAGS", f"-Wl,-rpath,{libs} -L{libs} -lcocotbvpi_verilator"),
        *(["--trace-vcd"] if waves else []),
        *(["-fno-gate"] if shares else []),
    ]
    return verilator.build(design, "bench", arguments, optimise="-Og")


def _bench(design: Design) -> str:
    if design.bus:
        return "register_bench" if design.has_registers else "axis_bench"
    return "mode_bench" if isinstance(design.core, Wrapper) else "bench"


def run(design: Design, *, seed: int, only: str | None = None, waves: bool = False) -> Report:
    """Run every scenario, or ``only`` one. Anything short of a pass is in the report's failures."""
    libpython = find_libpython.find_libpython()
    if libpython is None:
        raise CiphersliceError("cocotb needs Python's shared library; on Debian, install libpython3-dev")
    # Registers start at random, so that nothing can rely on their initial values.
    command = [_build(design, waves), "+verilator+rand+reset+2", f"+verilator+seed+{seed % 0x7FFFFFFF + 1}"]
    if waves:
        waves_file(design).parent.mkdir(exist_ok=True)
        command += ["--trace", "--trace-file", waves_file(design)]
    environment = tools.environment() | {
        "CIPHERSLICE_CORE": design.name,
        "CIPHERSLICE_FAST": "1" * design.style.fast,
        "CIPHERSLICE_BUS": design.bus or "",
        "COCOTB_RANDOM_SEED": str(seed),
        "COCOTB_TEST_FILTER": rf"\.({only or '.*'})$",
        "COCOTB_TEST_MODULES": f"{__package__}.{_bench(design)}",
        "COCOTB_TOPLEVEL": design.top,
        "COCOTB_TRUST_INERTIAL_WRITES": "1",
        "GPI_USERS": f"{libpython};{config.pygpi_entry_point()}",
        "PYGPI_PYTHON_BIN": sys.executable,
    }
    log = BUILD / "logs" / f"sim-{design.name}.log"
    log.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        with (folder / "log").open("w") as output:
            try:
                subprocess.run(
                    command, cwd=folder, env=environment, stdout=output, stderr=output, timeout=TIME_LIMIT
                )
            except subprocess.TimeoutExpired:
                output.write(f"Stopped after {TIME_LIMIT} seconds.\n")
        shutil.move(folder / "log", log)
        return _read_report(folder, log)


def _read_report(folder: Path, log: Path) -> Report:
    """cocotb's own list of tests is the check that each one reached the report."""
    report_file, results = folder / "report.json", folder / "results.xml"
    if not (report_file.exists() and results.exists()):
        return Report(failures={"all": f"the bench ran no scenario to its end; see {log}"})
    report = Report(**json.loads(report_file.read_text()))
    for test in ElementTree.parse(results).iter("testcase"):
        if (name := test.attrib["name"]) not in report.passed:
            report.failures.setdefault(name, f"the bench did not finish; see {log}")
    return report
