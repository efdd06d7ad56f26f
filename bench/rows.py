"""Measured rows: area and Fmax from routing, cycles from simulation."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from ..formal.claims import claims
from ..rtl import catalog
from ..sim import runner
from ..sim.report import Report
from ..support.errors import CiphersliceError, unknown_name
from ..support.files import whole_output
from ..support.paths import BUILD, ROOT
from ..synth import asic, fpga
from ..synth.verilog import Design
from . import targets

Row = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)

TARGETS = ("ecp5", "ice40", "asic")
RECORDED = ROOT / "synth" / "results.json"
OWN = BUILD / "results.json"
"""Where a user's measurements go."""


def verilog_hash(design: Design) -> str:
    return hashlib.sha256(design.verilog.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Build:
    """What one row measures."""

    core: str
    target: str
    speed: int | None
    sbox: str

    @classmethod
    def choose(cls, core: str, target: str, speed: int | None = None, sbox: str | None = None) -> "Build":
        """With the target's defaults."""
        if target not in TARGETS:
            raise unknown_name("target", target, TARGETS)
        if target == "asic":  # ABC maps a table to standard cells better than it maps our networks.
            style = catalog.choose_style(core, sbox or "table", None)
        else:
            style = catalog.choose_style(core, sbox, target)
        return cls(core, target, (speed or 6) if target == "ecp5" else None, style.sbox)

    @classmethod
    def of(cls, row: Row) -> "Build":
        return cls(row["core"], row["target"], row["speed"], row["sbox"])

    @property
    def default(self) -> "Build":
        """The same, in the target's default style."""
        return self.choose(self.core, self.target, self.speed)

    @property
    def design(self) -> Design:
        family = None if self.target == "asic" else self.target
        return Design(self.core, catalog.choose_style(self.core, self.sbox, family, self.speed))

    def __str__(self) -> str:
        return (
            f"{self.core} on {self.target}" + f" at speed {self.speed}" * bool(self.speed) + f", {self.sbox}"
        )


def is_current(row: Row) -> bool:
    """Whether today's generators give the Verilog that was measured."""
    design = Build.of(row).design
    return row.get("sources_sha256") == design.fingerprint or row["verilog_sha256"] == verilog_hash(design)


def _simulate(design: Design, only: str | None) -> Report:
    report = runner.run(design, seed=1, only=only)
    if report.failures:
        raise CiphersliceError(f"{design.name} fails in simulation: {'; '.join(report.failures.values())}")
    return report


def _cycles(design: Design) -> Row:
    report = _simulate(design, "timing|packets")
    return {
        "cycles_per_block": report.cycles_per_block,
        "packet_cycles": report.packet_cycles,
        "verilog_sha256": verilog_hash(design),
        "sources_sha256": design.fingerprint,
    }


def renewed(row: Row) -> Row:
    """A row that `is_current`, with today's fingerprint and any simulated figures that it lacks."""
    design = Build.of(row).design
    return row | ({"sources_sha256": design.fingerprint} if "packet_cycles" in row else _cycles(design))


def verify(design: Design) -> None:
    """What a recorded row vouches for: that exactly its Verilog passes the whole bench and every proof."""
    if any(row["verilog_sha256"] == verilog_hash(design) for row in load()):
        return
    _simulate(design, None)
    for claim in claims(design):
        if not (verdict := claim.check()).proved:
            raise CiphersliceError(f"{design.name}: `{claim.name}` is not proved: {verdict.note}")


def measure(build: Build, seeds: int | None = None, liberty: Path | None = None) -> Row:
    """Routed with seeds 1 to ``seeds``, or with those that the method gives the core."""
    design, chosen = build.design, range(1, 1 + (seeds or targets.seeds(build.core)))
    if build.target == "asic":
        physical = asic.measure(design, liberty)
    else:
        physical = fpga.measure(design, build.target, build.speed, chosen)
    physical["tools"]["amaranth"] = version("amaranth")
    simulated = _cycles(design)
    mbps = design.core.block_bits * physical["fmax_mhz"] / simulated["cycles_per_block"]
    rates = {"mbps": round(mbps, 1), "mbps_per_kcell": round(1000 * mbps / physical["cells"], 1)}
    return asdict(build) | rates | physical | simulated


def load(path: Path = RECORDED) -> list[Row]:
    return json.loads(path.read_text()) if path.exists() else []


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def save(row: Row, path: Path) -> None:
    """Add a row, in place of any for the same core, device, speed and style."""

    def identity(row: Row) -> tuple[str, ...]:
        return tuple(str(row[field]) for field in ("core", "target", "device", "speed", "sbox"))

    BUILD.mkdir(parents=True, exist_ok=True)
    with FileLock(BUILD / "results.lock"):
        rows = sorted([row, *(old for old in load(path) if identity(old) != identity(row))], key=identity)
        with whole_output(path) as file:
            file.write(("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n").encode())
