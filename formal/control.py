"""The claims that SymbiYosys proves. The properties themselves are in ``properties/``."""

import ctypes
import json
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from amaranth.back import rtlil

from ..networks import functions
from ..rtl.common.core import Core
from ..rtl.common.layers import Layer
from ..sw_model import algorithms, reference
from ..sw_model.binding import BlockCipher
from ..synth.verilog import Design
from . import netlist, symbiyosys
from .algebra import Algebra, NotProved
from .circuit import Machine, Net

PROPERTIES = Path(__file__).with_name("properties")
_C_TABLES = {
    "kalyna-s": "cs_kalyna_sbox",
    "kalyna-inv-s": "cs_kalyna_sbox_inverse",
    "pi": "cs_pi",
    "pi-inv": "cs_pi_inverse",
}
_INPUTS = ("clk", "rst", "zeroize", "key_valid", "iv_valid", "i_valid", "o_ready")
_WORD_PORTS = {"$mux": ("Y", "A", "B"), "$dff": ("Q", "D"), "$mem_v2": ("RD_DATA", "WR_DATA", "WR_EN")}
"""Of the cells that treat every bit of a word alike; the output is first."""
_HANDSHAKES = ("key_ready", "iv_ready", "i_ready", "o_valid")


def _check(
    name: str,
    claim: str,
    files: Mapping[str, str],
    reads: Sequence[str],
    sizes: Mapping[str, object],
    engine: str,
    depth: int,
) -> Path:
    """Prove a file of properties, and return its cover trace."""
    texts = {**files, **{file: (PROPERTIES / file).read_text() for file in (f"{claim}.sv", "environment.sv")}}
    defines = " ".join(f"-D{macro}={value}" for macro, value in sizes.items())

    def script(extra: str) -> list[str]:
        return [
            *reads,
            f"read_verilog -formal -sv {defines}{extra} {claim}.sv",
            "prep -flatten -top properties",
            "memory_map -rom-only",  # Or an induction would let each copy have its own program.
        ]

    symbiyosys.prove(f"{name}-{claim}", texts, script(""), engine)
    return symbiyosys.reach(f"{name}-{claim}", texts, script(" -DCOVER"), depth=depth)


def sbox_names(design: Design) -> list[str]:
    """Those that are networks in the design's style."""
    names = (
        name
        for name in design.core.functions
        if name.rstrip("0123") in _C_TABLES or functions.is_nibbles(name)
    )
    return [] if design.style.sbox in ("table", "bram") else list(names)


def _c_tables(core: Core, names: Sequence[str]) -> bytes:
    """A byte for each entry."""
    if functions.is_nibbles(names[0]):
        # The set is in the keyed context, after the key. Equal rows are one network.
        cipher = BlockCipher(algorithms.find(core.algorithms[0]), bytes(32))
        context = cipher.memory.raw
        return b"".join(dict.fromkeys(context[start : start + 16] for start in range(32, 160, 16)))
    tables = b""
    for name in names:
        stem = name.rstrip("0123")
        start = 256 * int(name.removeprefix(stem) or 0)
        tables += bytes((ctypes.c_uint8 * (start + 256)).in_dll(reference.library(), _C_TABLES[stem]))[start:]
    return tables


def prove_sboxes(design: Design) -> Path:
    names, style = sbox_names(design), design.core.style
    tables, networks = _c_tables(design.core, names), [style.network(name) for name in names]
    layer = Layer(networks, networks[0].inputs * len(names), style)
    files = {"sboxes.il": rtlil.convert(layer, name="sboxes", emit_src=False)}
    files |= {path.name: path.read_text() for path in design.cell_models}
    reads = [*(f"read_verilog {path.name}" for path in design.cell_models), "read_rtlil sboxes.il"]
    sizes = {
        "BITS": networks[0].inputs,
        "COUNT": len(names),
        "TABLES": f"{8 * len(tables)}'h{tables[::-1].hex()}",
    }
    return _check(design.name, "sboxes", files, reads, sizes, symbiyosys.PDR, depth=1)


class _Skeleton:
    """A core with one set of ports for every kind, and with its layers and key memories cut out.

    What they drove becomes free in every cycle, so a proof of this holds for the whole core.
    """

    def __init__(self, design: Design, kept: str = "microcode|_table") -> None:
        """``kept`` matches the names of the modules and memories that stay."""
        self._design, self._modules = design, netlist.read(design)
        self.machine = machine = Machine(self._modules, design.top, Algebra())
        top, payloads = machine.module, design.core.payloads
        self._spare = count(1 + max(net for net in machine.drivers if isinstance(net, int)))
        top["cells"] = {
            name: cell
            for name, cell in top["cells"].items()
            if re.search(kept, name) or cell["type"] not in (*self._modules, "$mem_v2")
        }

        def fields(streams: Sequence[str], *, secret: bool) -> list[Net]:
            names = (
                f"{port}_{name}"
                for port in streams
                for name in payloads.get(port, ())
                if (name == "data") == secret
            )
            return [net for name in names for net in machine.net(name)]

        present = [name for name in _HANDSHAKES if name in top["ports"]]
        control = machine.cone(machine.gather(machine.net(name)) for name in present)
        self.inputs = {name: machine.net(name) if name in top["ports"] else self.wires(1) for name in _INPUTS}
        self.inputs["secret"] = fields(("key", "iv", "i"), secret=True)
        self.inputs["side"] = fields(("i",), secret=False) or self.wires(1)
        self.outputs = {name: machine.net(name) if name in present else ["0"] for name in _HANDSHAKES}
        self.outputs["o_payload"] = fields(("o",), secret=True) + fields(("o",), secret=False)
        self.outputs["control"] = [
            net for net, (node, _) in machine.drivers.items() if node in control and node in machine.registers
        ]

    def wires(self, width: int) -> list[Net]:
        return [next(self._spare) for _ in range(width)]

    def narrow(self, end: list[Net], start: list[Net]) -> None:
        """Keep one bit of the path between two words, having checked that every bit takes the same path."""
        cells = self.machine.module["cells"].values()
        drivers = {
            tuple(cell["connections"][_WORD_PORTS[cell["type"]][0]]): cell
            for cell in cells
            if cell["type"] in _WORD_PORTS
        }
        waiting, done = [end], [start]
        while waiting:
            if (nets := waiting.pop()) in done or len(set(nets)) == 1:
                continue
            done.append(nets)
            cell = drivers.get(tuple(nets))
            if cell is None or any(
                len(cell["connections"][port]) != len(end) for port in _WORD_PORTS[cell["type"]]
            ):
                raise NotProved("the bits of a result do not all take the same path through the queue")
            ports, parameters = cell["connections"], cell["parameters"]
            waiting += (ports[port] for port in _WORD_PORTS[cell["type"]][1:])
            ports |= {port: ports[port][:1] for port in _WORD_PORTS[cell["type"]]}
            parameters |= {name: "x" for name in parameters if name.endswith("_VALUE")} | {"WIDTH": "1"}

    def check(self, claim: str, engine: str, **sizes: int) -> Path:
        core, top = self._design.core, self.machine.module
        directions = {"input": self.inputs, "output": self.outputs}
        ports = {
            name: {"direction": way, "bits": nets}
            for way, named in directions.items()
            for name, nets in named.items()
        }
        # Wide signals of the datapath would only make traces slow to write.
        names = {
            name: wire
            for name, wire in top["netnames"].items()
            if not wire["hide_name"] and len(wire["bits"]) <= 32
        }
        modules = {
            cell["type"]: self._modules[cell["type"]]
            for cell in top["cells"].values()
            if cell["type"] in self._modules
        }
        modules["core"] = top | {
            "ports": ports,
            "netnames": {f"_{name}": wire for name, wire in names.items()},
        }
        text = json.dumps(
            {"modules": {name: module | {"attributes": {}} for name, module in modules.items()}}
        )
        nets = self.inputs | self.outputs | {"payload": self.outputs["o_payload"]}
        sizes |= {name.upper(): len(nets[name]) for name in ("payload", "control", "side", "secret")}
        sizes["KEY_BEATS"] = core.key_bits // core.payloads.get("key", {"data": 1})["data"]
        timing = core.timing
        depth = 2 * (timing.wipe + timing.key_setup + timing.iv_setup + timing.latency) + 100
        return _check(
            self._design.name, claim, {"core.json": text}, ["read_json core.json"], sizes, engine, depth
        )


def prove_streams(design: Design) -> Path:
    return _Skeleton(design).check("streams", symbiyosys.PDR)


def prove_timing(design: Design) -> Path:
    return _Skeleton(design).check("timing", symbiyosys.INDUCTION)


def prove_queue(design: Design) -> Path:
    skeleton, queue = _Skeleton(design, "microcode|_table|link"), design.core.queue
    assert queue is not None
    net, links = skeleton.machine.net, [f"link{n}" for n in range(queue.links)]
    skeleton.narrow(net("o_data"), net("result"))
    skeleton.outputs |= {
        name: net(name) for name in ("drained", "closed", "scrubbing", "left", "owed", "marks")
    }
    skeleton.outputs |= {"result": net("result")[:1], "o_payload": net("o_data")[:1]}
    skeleton.outputs["outputs"] = [net(f"{link}.o__payload")[0] for link in links]
    for port, name in {"valids": "o__valid", "heads": "head", "tails": "tail", "rooms": "room"}.items():
        skeleton.outputs[port] = [bit for link in links for bit in net(f"{link}.{name}")]

    # A second read port on each link's RAM lets the invariants say what it holds.
    addresses = skeleton.inputs["peek_addresses"] = []
    peeked = skeleton.outputs["peeked"] = []
    cells = {cell["parameters"].get("MEMID"): cell for cell in skeleton.machine.module["cells"].values()}
    for ram in (cells[f"\\core.{link}.ram"] for link in links):
        ports, parameters = ram["connections"], ram["parameters"]
        address, data = skeleton.wires(len(ports["RD_ADDR"])), skeleton.wires(len(ports["RD_DATA"]))
        extra = {name: nets for name, nets in ports.items() if name.startswith("RD_")} | {
            "RD_ADDR": address,
            "RD_DATA": data,
        }
        ports |= {name: ports[name] + nets for name, nets in extra.items()}
        parameters |= {name: 2 * bits for name, bits in parameters.items() if name.startswith("RD_")} | {
            "RD_PORTS": "10"
        }
        addresses += address
        peeked += data
    return skeleton.check(
        "queue", symbiyosys.ONE_STEP, DEPTH=queue.depth, LINKS=queue.links, OWED=len(net("owed"))
    )
