"""Measured rows: area and Fmax from routing, cycles from simulation."""

import hashlib
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..formal.claims import claims
from ..sim import runner
from ..support.errors import CiphersliceError
from ..support.files import whole_output
from ..support.paths import BUILD, ROOT
from ..synth import asic, fpga
from ..synth.verilog import Design

Row = dict[str, Any]

RECORDED = ROOT / "synth" / "results.json"
OWN = BUILD / "results.json"
"""Where a user's measurements go."""


def verilog_hash(design: Design) -> str:
    return hashlib.sha256(design.verilog.read_bytes()).hexdigest()


def _simulate(design: Design, only: str | None) -> float:
    """Cycles per block."""
    report = runner.run(design, seed=1, only=only)
    if report.failures:
        raise CiphersliceError(f"{design.name} fails in simulation: {'; '.join(report.failures.values())}")
    return report.cycles_per_block


def verify(design: Design) -> None:
    """What a recorded row vouches for: that exactly its Verilog passes the whole bench and every proof."""
    if any(row["verilog_sha256"] == verilog_hash(design) for row in load()):
        return
    _simulate(design, None)
    for claim in claims(design):
        if not (verdict := claim.check()).proved:
            raise CiphersliceError(f"{design.name}: `{claim.name}` is not proved: {verdict.note}")


def measure(
    design: Design, target: str, speed: int | None, seeds: Sequence[int], liberty: Path | None = None
) -> Row:
    physical = (
        asic.measure(design, liberty) if target == "asic" else fpga.measure(design, target, speed, seeds)
    )
    cycles = _simulate(design, "timing")
    mbps = design.core.block_bits * physical["fmax_mhz"] / cycles
    physical["tools"]["amaranth"] = version("amaranth")
    return {
        "core": design.name,
        "target": target,
        "speed": speed,
        "sbox": design.style.sbox,
        "cycles_per_block": cycles,
        "mbps": round(mbps, 1),
        "mbps_per_kcell": round(1000 * mbps / physical["cells"], 1),
        **physical,
        "verilog_sha256": verilog_hash(design),
    }


def load(path: Path = RECORDED) -> list[Row]:
    return json.loads(path.read_text()) if path.exists() else []


def save(row: Row, path: Path) -> None:
    """Add a row, in place of any for the same core, device, speed and style."""

    def identity(row: Row) -> tuple[str, ...]:
        return tuple(str(row[field]) for field in ("core", "target", "device", "speed", "sbox"))

    with FileLock(BUILD / "results.lock"):
        rows = sorted([row, *(old for old in load(path) if identity(old) != identity(row))], key=identity)
        with whole_output(path) as file:
            file.write(("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n").encode())
