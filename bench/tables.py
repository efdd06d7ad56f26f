"""Tables of measured figures."""

from collections.abc import Callable, Sequence
from functools import partial

from tabulate import tabulate

from ..rtl import catalog
from ..rtl.common.style import SBOX_STYLES
from .rows import Build, Row, grouped
from .targets import TARGETS

COLUMNS = {
    "core": "core",
    "device": "device",
    "speed": "speed",
    "sbox": "S-box",
    "luts": "LUTs",
    "ffs": "FFs",
    "brams": "RAMs",
    "cells": "cells",
    "fmax_mhz": "MHz",
    "cycles_per_block": "cycles/block",
    "mbps": "Mbit/s",
    "mbps_per_kcell": "Mbit/s per kcell",
}
FPGA_COLUMNS = tuple(COLUMNS)
COLUMNS |= {"area_um2": "um2", "gate_equivalents": "gate equivalents", "critical_path_ns": "path, ns"}
ASIC_COLUMNS = (
    "core",
    "device",
    "sbox",
    "area_um2",
    "gate_equivalents",
    "critical_path_ns",
    "cycles_per_block",
    "mbps",
)
_HEADLINE = ("core", "device", "speed", "luts", "fmax_mhz", "mbps", "mbps_per_kcell")


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    return "-" if value is None else str(value)


def table(headers: Sequence[str], lines: Sequence[Sequence[object]], form: str = "github") -> str:
    aligned = ["left", *["right"] * (len(headers) - 1)] if form.startswith("latex") else None
    cells = [list(map(_cell, line)) for line in lines]
    return tabulate(cells, list(headers), form, disable_numparse=True, colalign=aligned)


def measured(chosen: Sequence[Row], fields: Sequence[str], form: str = "github") -> str:
    return table(
        [COLUMNS[field] for field in fields], [[row[field] for field in fields] for row in chosen], form
    )


def _default_row(recorded: Sequence[Row], core: str, target: str, speed: int | None) -> Row | None:
    wanted = Build.choose(core, target, speed)
    return next((row for row in recorded if Build.of(row) == wanted), None)


def _in_default_styles(recorded: Sequence[Row], *, asic: bool) -> str:
    chosen = [
        row
        for row in recorded
        if (row["target"] == "asic") == asic and Build.of(row) == Build.of(row).default
    ]
    return measured(chosen, ASIC_COLUMNS if asic else FPGA_COLUMNS)


def _styles(recorded: Sequence[Row]) -> str:
    by_target = sorted(recorded, key=lambda row: row["target"])
    lines = []
    for build, rows in grouped(by_target, lambda row: Build.of(row).default).items():
        if len(rows) > 1:
            figures = {row["sbox"]: row["mbps_per_kcell"] for row in rows}
            lines.append([build.core, build.target, *map(figures.get, SBOX_STYLES)])
    return table(["core", "target", *SBOX_STYLES], lines)


def _headline(recorded: Sequence[Row]) -> str:
    builds = dict.fromkeys((target.core, target.target, target.speed) for target in TARGETS)
    found = (_default_row(recorded, *build) for build in sorted(builds, key=str))
    return measured([row for row in found if row], _HEADLINE)


def _targets(recorded: Sequence[Row]) -> str:
    lines = []
    for target in TARGETS:
        row = _default_row(recorded, target.core, target.target, target.speed)
        value = row[target.measure] if row else None
        verdict = "not measured" if value is None else "met" if target.met_by(value) else "missed"
        figures = [value, target.must, verdict, target.goal, target.best_other or None]
        lines.append([target.core, target.speed, COLUMNS[target.measure], *figures])
    return table(["core", "speed", "measure", "ours", "required", "", "goal", "best other"], lines)


def _cycles(recorded: Sequence[Row]) -> str:
    lines = []
    for name in catalog.NAMES:
        core = catalog.build(name)
        timing, back = core.timing, core.decrypt_timing
        both = [f"{timing.block} ({back.block})", f"{timing.latency} ({back.latency})"] if back else None
        setup = [timing.key_setup or None, timing.iv_setup or None, timing.wipe]
        lines.append([name, core.payloads["i"]["data"], *(both or [timing.block, timing.latency]), *setup])
    return table(["core", "beat bits", "block", "latency", "key set-up", "IV set-up", "wipe"], lines)


TABLES: dict[str, Callable[[Sequence[Row]], str]] = {
    "headline": _headline,
    "targets": _targets,
    "fpga": partial(_in_default_styles, asic=False),
    "asic": partial(_in_default_styles, asic=True),
    "styles": _styles,
    "cycles": _cycles,
}
