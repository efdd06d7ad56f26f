"""The files of an IP block."""

from importlib.metadata import version

from ..rtl.bus import header
from ..sw_model import driver
from ..synth.verilog import Design
from . import bench, datasheet

_WAIVERS = {
    "ASCRANGE": "a signal of no bits is declared [-1:0], and never used",
    "CASEOVERLAP": "the cases of a state machine's multiplexers are one-hot",
    "DECLFILENAME": "the one file holds every module",
    "UNUSEDSIGNAL": "each named signal of the source is kept for debugging, and sums have spare carries",
    "WIDTHEXPAND": "the generator leaves zero extension to Verilog's rules",
    "WIDTHTRUNC": "the generator indexes and assigns with results that are wider than their values",
    "UNOPTFLAT": "some vectors feed other bits of themselves, with no loop in any bit",
}


def _verilog(design: Design) -> str:
    """The generator's own first line has its build machine's paths."""
    body = design.verilog.read_text().partition("\n")[2]
    waivers = "".join(f"/* verilator lint_off {name} */ // {reason}\n" for name, reason in _WAIVERS.items())
    title = f"// cipherslice {version('cipherslice')}: export {design.arguments}\n"
    title += "// SPDX-License-Identifier: Apache-2.0\n"
    return f"{title}/* verilator lint_save */\n{waivers}{body}/* verilator lint_restore */\n"


def _fusesoc(design: Design) -> str:
    top = design.top
    return f"""CAPI=2:
name: cipherslice:ip:{top}:{version("cipherslice")}
description: {design.name}

filesets:
  rtl:
    files: [{top}.v]
    file_type: verilogSource-2005
  bench:
    files: [bench/{top}_bench.v]
    file_type: verilogSource-2005

targets:
  default:
    filesets: [rtl]
    toplevel: {top}
  sim:
    filesets: [rtl, bench]
    toplevel: {top}_bench
    flow: sim
    flow_options:
      tool: icarus
"""


def files(design: Design) -> dict[str, str]:
    """By path. The first is the Verilog."""
    top = design.top
    texts = {
        f"{top}.v": _verilog(design),
        f"{top}.core": _fusesoc(design),
        f"{top}.md": datasheet.text(design),
        f"bench/{top}_bench.v": bench.verilog(design),
    }
    if design.has_registers:
        sources = driver.sources() | {"registers.h": header.text()}
        texts |= {f"driver/{name}": text for name, text in sources.items()}
    return texts
