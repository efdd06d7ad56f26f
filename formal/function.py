"""The claims that our own checker proves: a core's function, and that wiping leaves nothing behind."""

import sys
from collections.abc import Mapping

from ..rtl.common.core import Core
from ..support import cc
from ..sw_model import algorithms, reference
from ..synth.verilog import Design
from . import netlist
from .algebra import Algebra, NotProved, number
from .circuit import Machine
from .explorer import RESETS, Explorer
from .model import BlockModel, HashModel, StreamModel
from .protocols import BlockProtocol, HashProtocol, Protocol, StreamProtocol

_DEEPEST_LOGIC = 20_000
"""In Python frames. A combinational loop ends here."""


def _machine(design: Design, modules: Mapping[str, netlist.Module], algebra: Algebra) -> Machine:
    sys.setrecursionlimit(_DEEPEST_LOGIC)
    found = {
        name: (port["direction"] == "input", len(port["bits"]))
        for name, port in modules[design.top]["ports"].items()
    }
    if found != design.ports | {"clk": (True, 1)}:
        raise NotProved(f"the ports are not those of {design.name}")
    return Machine(modules, design.top, algebra)


def _protocol(core: Core, sources: Mapping[str, str], shape: Machine) -> Protocol:
    variants = [algorithms.find(name) for name in core.algorithms]
    if core.state_map is None:
        blocks = max(core.payloads["i"]["data"] // core.block_bits, 1)
        return BlockProtocol(core, BlockModel(sources, variants[0], blocks, "decrypt" in core.payloads["i"]))
    held = {
        8 * offset + bit
        for place in core.state_map.places
        for offset in place.offsets
        for bit in range(len(shape.locate(place)))
    }
    if core.kind == "stream":
        return StreamProtocol(core, StreamModel(sources, variants[0], held))
    return HashProtocol(core, HashModel(sources, variants, held))


def prove_function(design: Design, sources: Mapping[str, str] | None = None) -> str:
    """That the Verilog equals the C in ``sources``, by default the reference. Raises `NotProved` if not."""
    modules = netlist.read(design)
    shape = _machine(design, modules, Algebra())
    protocol = _protocol(design.core, sources or cc.read_sources(reference.FOLDER), shape)
    return Explorer(_machine(design, modules, protocol.model.algebra), protocol).run()


def prove_wipe(design: Design) -> str:
    """From any state and with any inputs, every bit of state becomes a constant in the stated time.

    So two copies that held different secrets are then equal.
    """
    machine = _machine(design, netlist.read(design), Algebra())
    high, low = machine.words([1]), machine.words([0])
    names = {
        net: name
        for name, wire in machine.module["netnames"].items()
        if not wire["hide_name"]
        for net in wire["bits"]
    }
    longest = 0
    for reset in RESETS:
        state, cycles = machine.following(machine.frame(machine.unknown, {reset: high})), 1
        while left := [
            node for node, word in zip(machine.elements, state, strict=True) if number(word) is None
        ]:
            if cycles == design.core.timing.wipe:
                where = [name for name, ram in machine.rams.items() if left[0] in ram.rows]
                where += [
                    names[net]
                    for net, (node, _) in machine.drivers.items()
                    if node is left[0] and net in names
                ]
                raise NotProved(
                    f"{cycles} cycles after {reset}, {[*where, 'a register'][0]} may still hold a secret"
                )
            state, cycles = machine.following(machine.frame(state, dict.fromkeys(RESETS, low))), cycles + 1
        longest = max(longest, cycles)
    return f"every bit of state is a constant after {longest} cycles"
