"""Running SymbiYosys. Anything but a pass, a time-out included, raises `NotProved`."""

import hashlib
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from amaranth import Module, Value
from amaranth.back import rtlil
from amaranth.hdl import Fragment
from filelock import FileLock

from ..support import tools
from ..support.paths import BUILD
from .algebra import NotProved

TIME_LIMIT = 600
"""Seconds for each run."""
PDR = "abc scorr; pdr"
INDUCTION = "smtbmc z3"
ONE_STEP = "abc bmc3"
"""For properties that set up an induction themselves, which SAT closes far sooner than SMT."""
_PASS, _FAIL, _UNKNOWN, _TIME_OUT = 0, 2, 4, 8


def harness_files(m: Module, inputs: Sequence[Value]) -> dict[str, str]:
    """For a script that reads ``harness.il``, whose top is ``harness``."""
    return {"harness.il": rtlil.convert(Fragment.get(m, None), name="harness", ports=inputs, emit_src=False)}


def _run(
    name: str, files: Mapping[str, str], script: Sequence[str], engine: str, options: Sequence[str]
) -> tuple[int, Path]:
    """The exit status, and the trace if there is one or else the log."""
    options = [*options, f"timeout {TIME_LIMIT}", "vcd_sim on", *["aigsmt none"] * engine.startswith("abc")]
    sections = {"options": options, "engines": [engine], "script": script, "files": list(files)}
    job = "".join(f"[{section}]\n" + "\n".join(lines) + "\n" for section, lines in sections.items())
    folder = BUILD / "formal" / f"{name}-{hashlib.sha256(repr((job, files)).encode()).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        for file, text in {**files, "job.sby": job}.items():
            (folder / file).write_text(text)
        command = ["yowasp-sby", "-f", "job.sby"]
        status = subprocess.run(command, cwd=folder, env=tools.environment(), capture_output=True).returncode
        return status, next(iter(sorted(folder.glob("job/engine_0/*.vcd"))), folder / "job/logfile.txt")


def prove(
    name: str, files: Mapping[str, str], script: Sequence[str], engine: str = PDR, *, depth: int = 2
) -> None:
    """That no assertion ever fails. ``depth`` is that of an induction."""
    status, evidence = _run(
        name, files, script, engine, [f"mode {'bmc' if engine == ONE_STEP else 'prove'}", f"depth {depth}"]
    )
    if status != _PASS:
        causes = {_FAIL: "an assertion fails", _UNKNOWN: "the induction fails", _TIME_OUT: "out of time"}
        log = evidence.parent.parent / "logfile.txt" if evidence.suffix == ".vcd" else evidence
        labels = re.findall(r"failed assertion \S*?(\w+) at", log.read_text()) if log.exists() else []
        raise NotProved(
            f"{causes.get(status, 'SymbiYosys stopped')}{f' ({labels[0]})' if labels else ''}; see {evidence}"
        )


def reach(name: str, files: Mapping[str, str], script: Sequence[str], *, depth: int) -> Path:
    """A cover trace, for a design whose only assertion denies the goal. ABC goes far deeper than a solver."""
    status, evidence = _run(f"{name}-cover", files, script, ONE_STEP, ["mode bmc", f"depth {depth}"])
    if status != _FAIL or evidence.suffix != ".vcd":
        raise NotProved(f"there is no cover trace, so the proof may be vacuous; see {evidence}")
    return evidence
