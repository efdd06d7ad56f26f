"""Compiling a design with Verilator."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..support import tools
from ..support.paths import cached_folder
from ..synth.verilog import Design


def build(design: Design, output: str, arguments: Sequence[str | Path], *, optimise: str) -> Path:
    """The program or library ``output``, made once for these sources. ``optimise`` is a C++ flag."""
    words = [design.verilog, *design.cell_models, *arguments]
    return compile_model(design.name, design.top, output, words, optimise=optimise)


def compile_model(name: str, top: str, output: str, words: Sequence[str | Path], *, optimise: str) -> Path:
    """As `build`, for any Verilog. ``words`` are its files and further arguments."""
    command = [
        *("verilator", "--cc", "--exe", "--build", "-j", str(os.cpu_count())),
        *("--Mdir", ".", "--prefix", "Vtop"),
        *("--top-module", top, "-o", output, "--timescale", "1ns/1ns", "--no-timing"),
        *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-MAKEFLAGS", f"OPT_FAST={optimise} VM_PARALLEL_BUILDS=0"),
        *words,
    ]
    inputs = [word.read_bytes() if isinstance(word, Path) else word for word in command]
    folder = cached_folder(
        f"verilator/{name}",
        [*inputs, *tools.CONDA_PACKAGES],
        lambda folder: tools.run(command, cwd=folder),
    )
    return folder / output
