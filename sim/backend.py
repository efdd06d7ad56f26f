"""The back end of ``--on sim``: jobs on the RTL, at Verilator's own speed."""

import ctypes
from collections.abc import Iterable, Iterator
from ctypes import c_bool, c_size_t, c_void_p
from pathlib import Path

from ..rtl import catalog
from ..rtl.common.core import WORD
from ..support.errors import CiphersliceError
from ..sw_model.job import Job
from ..synth.verilog import Design
from . import verilator
from .beats import options

_PORTS = ("key", "iv", "i")


class _Simulator:
    def __init__(self, design: Design) -> None:
        self.design = design
        payloads = design.core.payloads
        defines = [port.upper() for port in ("key", "iv") if port in payloads]
        defines += ["MESSAGES"] * ("last" in payloads["i"])
        defines += [f"OPTION=i_{field}" for field in ("decrypt", "variant") if field in payloads["i"]]
        flags = " ".join(["-fPIC", *(f"-D{define}" for define in defines)])
        arguments = [
            Path(__file__).with_name("bulk.cpp"),
            "-CFLAGS",
            flags,
            "-LDFLAGS",
            "-shared -static-libstdc++",
        ]
        self._library = ctypes.CDLL(str(verilator.build(design, "core.so", arguments, optimise="-O1")))
        self._library.core_open.restype = c_void_p
        self._core = c_void_p(self._library.core_open())

    def reset(self) -> None:
        self._library.core_reset(self._core)

    def close(self) -> None:
        self._library.core_close(self._core)

    def send(self, port: str, data: bytes, *, ends: bool = False, option: int = 0, wanted: int = 0) -> bytes:
        out = ctypes.create_string_buffer(wanted)
        sent = (_PORTS.index(port), bytes(data), c_size_t(len(data)), c_bool(ends), option)
        if self._library.core_send(self._core, *sent, out, c_size_t(wanted)):
            raise CiphersliceError(f"{self.design.name} hung in simulation")
        return out.raw


class SimBackend:
    def __init__(self, profile: str = "iterative") -> None:
        self._profile = profile
        self._simulators: dict[str, _Simulator] = {}

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        algorithm = job.algorithm
        if algorithm.name not in self._simulators:
            design = Design(catalog.for_algorithm(algorithm.name, self._profile))
            self._simulators[algorithm.name] = _Simulator(design)
        simulator = self._simulators[algorithm.name]
        option = sum(options(simulator.design.core, job).values())
        simulator.reset()
        simulator.send("key", job.key)
        simulator.send("iv", job.iv)

        # Only a message's last beat may be short.
        rest = b""
        for chunk in chunks:
            data = rest + chunk
            whole = len(data) - len(data) % (WORD // 8)
            rest = data[whole:]
            yield simulator.send(
                "i", data[:whole], option=option, wanted=0 if algorithm.digest_size else whole
            )
        if algorithm.kind != "block":
            yield simulator.send(
                "i", rest, ends=True, option=option, wanted=algorithm.digest_size or len(rest)
            )

    def close(self) -> None:
        while self._simulators:
            self._simulators.popitem()[1].close()
