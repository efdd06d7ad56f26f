"""A design's Verilog as Yosys reads it: the parts with state flattened, the others kept as modules."""

import json
from pathlib import Path
from typing import Any

from ..support import tools
from ..support.errors import CiphersliceError
from ..support.paths import cached_folder
from ..synth.verilog import Design
from .algebra import NotProved

Module = dict[str, Any]
"""In Yosys's JSON."""

_KEPT = ("not", "and", "or", "xor", "mux", "add", "sub", "shr", "dff", "mem_v2", "scopeinfo")
_SCRIPT = [
    "hierarchy -check -top {top}",
    "proc -norom",
    "opt_expr -keepdc",
    "opt_clean",
    "memory_collect",
    "select -set stateful t:$dff t:$mem_v2 %u %m",
    *["select -set stateful @stateful %C %m @stateful %u"] * 6,
    "setattr -mod -set keep_hierarchy 1 @stateful %n",
    "flatten -noscopeinfo",
    # Amaranth writes an expression out again at each use. Only cells with the same inputs are merged.
    "opt_merge -keepdc t:$dff t:$mem_v2 %u %n",
    *["techmap t:$* " + " ".join(f"t:${kind} %d" for kind in _KEPT)] * 3,
    "opt_expr -keepdc",
    "opt_clean",
    "write_json netlist.json",
]


def read(design: Design) -> dict[str, Module]:
    """By name. FPGA cells are left as they are, with empty modules."""
    source = design.verilog.read_bytes()
    libraries = [f"read_verilog -lib {path.name}" for path in design.cell_models]
    script = "; ".join([*libraries, "read_verilog core.v", *_SCRIPT]).format(top=design.top)

    def make(folder: Path) -> None:
        (folder / "core.v").write_bytes(source)
        for path in design.cell_models:
            (folder / path.name).write_bytes(path.read_bytes())
        tools.run(["yosys", "-q", "-p", script], cwd=folder)

    try:
        folder = cached_folder(f"formal/{design.name}-netlist", [source, script, *tools.CONDA_PACKAGES], make)
    except CiphersliceError as error:
        raise NotProved(str(error)) from None
    return json.loads((folder / "netlist.json").read_text())["modules"]


def parameter(cell: dict[str, Any], name: str) -> int:
    return int(cell["parameters"].get(name, "0"), 2)
