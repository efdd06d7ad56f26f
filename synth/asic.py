"""Mapping a core to a standard-cell library: area and critical path, before layout."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from ..support import tools
from ..support.errors import CiphersliceError
from ..support.paths import cached_folder
from .verilog import Design

DEBIAN_LIBRARY = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
_ABC = "+strash;&get,-n;&dch;&nf;&put;topo;buffer,-p;upsize;dnsize;stime,-p"
_SCRIPT = (
    "synth -flatten -noabc -top {top}; dfflibmap -liberty cells.lib; "
    f"abc -liberty cells.lib -script {_ABC}; opt_clean; tee -o area.json stat -json -liberty cells.lib"
)


def _nand_area(library: str) -> float:
    """The smallest two-input NAND: the unit of gate equivalents."""
    cells = re.findall(
        r'cell\s*\(\s*"?\w*?(?:nand2|nd2)(?!b)\w*"?\s*\).*?\barea\s*:\s*([\d.]+)', library, re.I | re.S
    )
    if not cells:
        raise CiphersliceError(
            "the Liberty file has no NAND2 cell with an area, so gate equivalents are undefined"
        )
    return min(map(float, cells))


def measure(design: Design, liberty: Path | None) -> dict[str, Any]:
    if liberty is None and not DEBIAN_LIBRARY.exists():
        raise CiphersliceError("the asic target needs --liberty FILE, or Debian's package qflow-tech-osu018")
    liberty = liberty or DEBIAN_LIBRARY
    library, source = liberty.read_bytes(), design.verilog.read_bytes()
    unit = _nand_area(library.decode("latin-1"))
    script = _SCRIPT.format(top=design.top)

    def make(folder: Path) -> None:
        (folder / "cells.lib").write_bytes(library)
        (folder / "core.v").write_bytes(source)
        tools.run(["yosys", "-q", "-l", "yosys.log", "-p", f"read_verilog core.v; {script}"], cwd=folder)

    folder = cached_folder(
        f"synth/{design.name}-asic", [library, source, script, *tools.CONDA_PACKAGES], make
    )
    log = (folder / "yosys.log").read_text()
    area = json.loads((folder / "area.json").read_text())["design"]["area"]
    delay = float(re.findall(r"Delay\s*=\s*([\d.]+) ps", log)[-1]) / 1000
    return {
        "device": liberty.stem,
        "luts": None,
        "ffs": sum(map(int, re.findall(r"mapped (\d+) \$_DFF", log))),
        "brams": 0,
        "cells": round(area / unit),
        "area_um2": round(area),
        "gate_equivalents": round(area / unit),
        "critical_path_ns": round(delay, 3),
        "fmax_mhz": round(1000 / delay, 2),
        "seeds": [],
        "flags": {"yosys": script, "liberty_sha256": hashlib.sha256(library).hexdigest()},
        "tools": {"yosys": tools.yosys_version()},
    }
