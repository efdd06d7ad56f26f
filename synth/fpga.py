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
_LUT_SHARES = {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6}
MAP_FOR_DEPTH = "scratchpad -set abc9.script +&sweep;&dc2;&dch,-f;&if,-W,3000,-F,0,-A,0"
_FEW_CONTROL_SETS = (
    "dfflegalize -cell $_DFF_P_ 01 -cell $_DFFE_P?_ 01 -cell $_SDFF_P??_ 01 -cell $_SDFFE_P???_ 01 "
    "-mince 32 -minsrst 32"
)
"""On a crowded chip, a flip-flop with its own reset or enable lands far away."""
_GIVE_UP = " --placer-heap-cell-placement-timeout 200"
_NO_PLACE = "Unable to find legal placement"
_FULL = 0.95
"""Above this share of a chip's cells, a placer that gives up has no room."""
_CROWDED_ABOVE = 128
"""Bits of result that a core's rounds make in a cycle, in all lanes and directions."""


@dataclass(frozen=True)
class Chip:
    device: str
    synthesis: str
    flags: str
    lut: str
    bram: str
    placed_lut: str
    capacity: int
    """In LUTs."""


CHIPS = {
    "ecp5": Chip(
        "LFE5U-85F",
        "synth_ecp5 -nodsp",
        "--85k --package CABGA381 --speed {speed} --out-of-context --timing-allow-fail",
        "TRELLIS_COMB",
        "DP16KD",
        "LUT4",
        83_640,
    ),
    "ice40": Chip(
        "iCE40UP5K",
        "synth_ice40",
        "--up5k --package sg48 --timing-allow-fail",
        "ICESTORM_LC",
        "ICESTORM_RAM",
        "SB_LUT4",
        5280,
    ),
}


def _synthesis_command(design: Design, family: str) -> str:
    command = CHIPS[family].synthesis
    if family == "ecp5" and design.style.vendor_cells:
        # The rounds are placed cells, whose delay ABC cannot see. Left alone, it would spend the slack that
        # it imagines on deeper control logic. That logic is also smaller without wide multiplexers.
        command += " -nowidelut"
        core = design.core
        if core.block_bits * (1 + core.inverts) / core.timing.block > _CROWDED_ABOVE:
            start = f"{command} -top {harness.TOP} -run :map_ffs"
            command = f"{start}; {_FEW_CONTROL_SETS}; {command} -run map_ffs:"
        return f"{MAP_FOR_DEPTH}; {command}"
    if family == "ecp5" and design.style.sbox == "gates":
        # Yosys can take many minutes to read back wide LUTs that were made from deep gate networks.
        command += " -nowidelut"
    # On XOR-heavy logic, `&mfs` takes many minutes to save 2%.
    return f"scratchpad -set abc9.nomfs 1; {command}"


def _cell_counts(folder: Path) -> dict[str, int]:
    return json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]


def _refuse_early(design: Design, chip: Chip, folder: Path) -> None:
    """Counting the placed cells takes seconds, where synthesis of a core that is too large takes minutes."""
    script = f"read_verilog core.v; hierarchy -top {design.top}; tee -o cells.json stat -json"
    tools.run(["yosys", "-q", "-p", script], cwd=folder)
    if (used := _cell_counts(folder).get(chip.placed_lut, 0)) > chip.capacity:
        raise DoesNotFit(
            f"the core does not fit the {chip.device}: its S-boxes and linear layers alone take "
            + _excess(chip.placed_lut, used, chip.capacity)
        )


def _synthesise(design: Design, family: str, command: str) -> Path:
    wrapper = harness.verilog(design, family)

    def make(folder: Path) -> None:
        (folder / "harness.v").write_text(wrapper)
        (folder / "core.v").write_bytes(design.verilog.read_bytes())
        if design.style.vendor_cells:
            _refuse_early(design, CHIPS[family], folder)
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


def _excess(cell: str, used: int, limit: int) -> str:
    return f"{used:,} {cell} of {limit:,}, {used - limit:,} too many"


def _refuse_overflow(log: Path, misfit: str) -> None:
    text = log.read_text() if log.exists() else ""
    usage = [
        (cell, int(used), int(limit))
        for cell, used, limit in re.findall(r"(\w+): +(\d+)/ *(\d+) +\d+%", text)
    ]
    if excess := [_excess(cell, used, limit) for cell, used, limit in usage if used > limit]:
        raise DoesNotFit(f"{misfit}: {'; '.join(excess)}")
    if _NO_PLACE in text:
        cell, used, limit = max(usage, key=lambda entry: entry[1])
        if used > _FULL * limit:
            raise DoesNotFit(f"{misfit}: at {used:,} {cell} of {limit:,}, the placer finds no room")


def _report(netlist: Path, family: str, flags: str, seed: int) -> dict[str, Any]:
    misfit = f"the core and its port registers do not fit the {CHIPS[family].device}"
    if family == "ice40":
        # On a full UP5K the placer searches for many minutes, so only a core that has room gets all its time.
        try:
            return route(netlist, family, flags + _GIVE_UP, seed, misfit)[1]
        except CiphersliceError as error:
            if _NO_PLACE not in str(error):
                raise
    return route(netlist, family, flags, seed, misfit)[1]


def measure(design: Design, family: str, speed: int | None, seeds: Sequence[int]) -> dict[str, Any]:
    """Area and the median routed Fmax. A large core takes the first seed only."""
    chip = CHIPS[family]
    flags = chip.flags.format(speed=speed)
    command = _synthesis_command(design, family)
    netlist = _synthesise(design, family, command)
    counts = _cell_counts(netlist)
    if sum(share * counts.get(cell, 0) for cell, share in _LUT_SHARES.items()) > ONE_SEED_ABOVE:
        seeds = seeds[:1]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = list(pool.map(lambda seed: _report(netlist, family, flags, seed), seeds))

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
