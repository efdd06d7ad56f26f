"""Synthesis with Yosys, then placing and routing with nextpnr. Each stage is cached by its inputs."""

import json
import os
import re
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..support import tools
from ..support.errors import CiphersliceError, DoesNotFit
from ..support.paths import cached_folder
from . import harness
from .verilog import Design

BRAM_CELLS = 400
"""An ECP5 block RAM's share of the chip, in LUTs."""
ONE_SEED_ABOVE = 10_000
"""LUTs; routing anything larger three times takes too long."""
MAP_FOR_DEPTH = "scratchpad -set abc9.script +&sweep;&dc2;&dch,-f;&if,-W,3000,-F,0,-A,0"
_FEW_CONTROL_SETS = (
    "dfflegalize -cell $_DFF_P_ 01 -cell $_DFFE_P?_ 01 -cell $_SDFF_P??_ 01 -cell $_SDFFE_P???_ 01 "
    "-mince 32 -minsrst 32"
)
"""Several lanes crowd the chip, and a flip-flop with its own reset or enable then lands far away."""


@dataclass(frozen=True)
class Chip:
    device: str
    synthesis: str
    flags: str
    lut: str
    bram: str


CHIPS = {
    "ecp5": Chip(
        "LFE5U-85F",
        "synth_ecp5 -nodsp",
        "--85k --package CABGA381 --speed {speed} --out-of-context --timing-allow-fail",
        "TRELLIS_COMB",
        "DP16KD",
    ),
    "ice40": Chip(
        "iCE40UP5K",
        "synth_ice40",
        "--up5k --package sg48 --timing-allow-fail",
        "ICESTORM_LC",
        "ICESTORM_RAM",
    ),
}


def _synthesis_command(design: Design, family: str) -> str:
    command = CHIPS[family].synthesis
    if family == "ecp5" and design.style.vendor_cells:
        # The rounds are placed cells, whose delay ABC cannot see. Left alone, it would spend the slack that
        # it imagines on deeper control logic. That logic is also smaller without wide multiplexers.
        command += " -nowidelut"
        if design.core.payloads["i"]["data"] > design.core.block_bits:
            start = f"{command} -top {harness.TOP} -run :map_ffs"
            command = f"{start}; {_FEW_CONTROL_SETS}; {command} -run map_ffs:"
        return f"{MAP_FOR_DEPTH}; {command}"
    # On XOR-heavy logic, `&mfs` takes many minutes to save 2%.
    return f"scratchpad -set abc9.nomfs 1; {command}"


def _synthesise(design: Design, family: str, command: str) -> Path:
    wrapper = harness.verilog(design, family)

    def make(folder: Path) -> None:
        (folder / "harness.v").write_text(wrapper)
        (folder / "core.v").write_bytes(design.verilog.read_bytes())
        script = f"read_verilog core.v harness.v; {command} -top {harness.TOP} -json netlist.json"
        tools.run(
            ["yosys", "-q", "-l", "yosys.log", "-p", f"{script}; tee -o cells.json stat -json"], cwd=folder
        )

    inputs = [design.verilog.read_bytes(), wrapper, command, *tools.CONDA_PACKAGES]
    return cached_folder(f"synth/{design.name}-{family}", inputs, make)


def route(netlist: Path, family: str, flags: str, seed: int, misfit: str) -> tuple[Path, dict[str, Any]]:
    """The router's folder and its report. ``misfit`` starts the error if the chip is too small."""
    program = f"yowasp-nextpnr-{family}"

    def make(folder: Path) -> None:
        # The program's sandbox sees only relative paths reliably.
        command = [program, *flags.split(), "--seed", str(seed), "--json", f"../{netlist.name}/netlist.json"]
        try:
            tools.run([*command, "-q", "--log", "nextpnr.log", "--report", "report.json"], cwd=folder)
        except CiphersliceError:
            _refuse_overflow(folder / "nextpnr.log", misfit)
            raise

    folder = cached_folder(f"synth/{netlist.name}-seed{seed}", [flags, version(program)], make)
    return folder, json.loads((folder / "report.json").read_text())


def fmax(report: dict[str, Any]) -> float:
    return round(min(clock["achieved"] for clock in report["fmax"].values()), 2)


def _refuse_overflow(log: Path, misfit: str) -> None:
    usage = re.findall(r"(\w+): +(\d+)/ *(\d+) +\d+%", log.read_text()) if log.exists() else []
    excess = [
        f"{int(used):,} {cell} of {int(limit):,}, {int(used) - int(limit):,} too many"
        for cell, used, limit in usage
        if int(used) > int(limit)
    ]
    if excess:
        raise DoesNotFit(f"{misfit}: {'; '.join(excess)}")


def measure(design: Design, family: str, speed: int | None, seeds: Sequence[int]) -> dict[str, Any]:
    """Area and the median routed Fmax. A large core takes the first seed only."""
    chip = CHIPS[family]
    flags = chip.flags.format(speed=speed)
    command = _synthesis_command(design, family)
    netlist = _synthesise(design, family, command)
    counts = json.loads((netlist / "cells.json").read_text())["design"]["num_cells_by_type"]
    if counts.get("LUT4", 0) > ONE_SEED_ABOVE:
        seeds = seeds[:1]
    misfit = f"the core and its port registers do not fit the {chip.device}"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = list(pool.map(lambda seed: route(netlist, family, flags, seed, misfit)[1], seeds))

    used = {cell: entry["used"] for cell, entry in reports[0]["utilization"].items()}
    ports, brams = harness.port_bits(design), used[chip.bram]
    ffs = sum(count for cell, count in counts.items() if cell.startswith(("TRELLIS_FF", "SB_DFF"))) - ports
    if family == "ecp5":
        luts = used[chip.lut]
        cells = max(luts, ffs) + BRAM_CELLS * brams
    else:
        luts, cells = counts["SB_LUT4"] - harness.output_bits(design), used[chip.lut] - ports
    by_seed = list(map(fmax, reports))
    return {
        "device": chip.device,
        "luts": luts,
        "ffs": ffs,
        "brams": brams,
        "cells": cells,
        "fmax_mhz": statistics.median(by_seed),
        "seeds": list(seeds),
        "fmax_mhz_by_seed": by_seed,
        "flags": {"yosys": command, "nextpnr": flags},
        "tools": {"yosys": tools.yosys_version(), "nextpnr": version(f"yowasp-nextpnr-{family}")},
    }
