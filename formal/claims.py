"""Everything that is proved of a design, as a list of claims that can be checked one by one."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ..rtl.modes.wrapper import Wrapper
from ..synth.verilog import Design
from . import buses, control, function, modes
from .algebra import NotProved

CHECKER = "GF(2) checker"


@dataclass(frozen=True)
class Verdict:
    proved: bool
    seconds: float
    note: str
    """The evidence that the proof is not vacuous, or why there is no proof."""


@dataclass(frozen=True)
class Claim:
    design: Design
    name: str
    engine: str
    proof: Callable[[Design], object]

    def check(self) -> Verdict:
        start = time.monotonic()
        try:
            proved, note = True, str(self.proof(self.design))
        except NotProved as failure:
            proved, note = False, str(failure)
        except RecursionError:
            proved, note = False, "the logic has a combinational loop"
        return Verdict(proved, time.monotonic() - start, note)


def claims(design: Design) -> list[Claim]:
    """Those of the design's outermost layer. What is inside a bus or modes is proved under its own name."""
    if design.bus:
        found = [Claim(design, "the bus's handshakes", "sby: abc pdr", buses.prove_handshakes)]
        if design.has_registers and "key" in design.core.payloads:
            found.append(
                Claim(design, "no key bit reaches the read data", "sby: abc pdr", buses.prove_secrecy)
            )
        return found
    if isinstance(design.core, Wrapper):
        return [Claim(design, *entry) for entry in modes.CLAIMS]
    entries = [
        ("equals the C model under any stalls", CHECKER, function.prove_function),
        ("a wipe leaves nothing behind", CHECKER, function.prove_wipe),
        ("stream rules; zero unless valid", "sby: abc pdr", control.prove_streams),
        ("timing is free of secrets", "sby: z3 induction", control.prove_timing),
    ]
    if design.core.queue:
        entries.append(("no result lost, repeated or reordered", "sby: abc induction", control.prove_queue))
    if control.sbox_names(design):
        entries.append(("S-box networks equal the C tables", "sby: abc pdr", control.prove_sboxes))
    return [Claim(design, *entry) for entry in entries]
