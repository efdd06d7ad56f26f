"""A Verilated core that takes and gives whole buffers."""

import ctypes
from collections.abc import Mapping
from ctypes import byref, c_bool, c_size_t, c_void_p
from pathlib import Path

from ..support.errors import CiphersliceError
from ..synth.verilog import Design
from . import verilator

_PINS = ("valid", "ready", "data", "keep", "last", "error")


class _Port(ctypes.Structure):
    _fields_ = (("bytes", c_size_t), *((pin, c_void_p) for pin in _PINS))


class Simulator:
    """Its output is never stalled; it gathers until `take` is called."""

    def __init__(self, design: Design) -> None:
        self.design, self.core = design, design.core
        self.error = 0
        """The flags that have come with the output since the last reset."""
        pins = "".join(f"PIN({name})" for name in design.ports)
        arguments = [
            Path(__file__).with_name("bulk.cpp"),
            *("-CFLAGS", f"-fPIC '-DPINS={pins}'", "-LDFLAGS", "-shared -static-libstdc++"),
        ]
        self._library = ctypes.CDLL(str(verilator.build(design, "core.so", arguments, optimise="-O1")))
        self._library.sim_open.restype = self._library.sim_pin.restype = c_void_p
        self._library.sim_output_size.restype = c_size_t
        self._sim = c_void_p(self._library.sim_open())
        self._ports = {
            port: byref(_Port(self.beat_size(port), *(self._pin(port, pin) for pin in _PINS)))
            for port in self.core.payloads
        }

    def _pin(self, port: str, field: str) -> int:
        return self._library.sim_pin(self._sim, f"{port}_{field}".encode())

    def _check(self, status: int) -> None:
        if status:
            raise CiphersliceError(f"{self.design.name} hung in simulation")

    def beat_size(self, port: str) -> int:
        return self.core.payloads[port]["data"] // 8

    def reset(self) -> None:
        self._library.sim_reset(self._sim)
        self.error = 0

    def close(self) -> None:
        self._library.sim_close(self._sim)

    def send(
        self, port: str, data: bytes, fields: Mapping[str, int] | None = None, *, ends: bool = False
    ) -> None:
        """At least one beat. ``fields`` keep their values until they are given again."""
        for name, value in (fields or {}).items():
            size = (self.core.payloads[port][name] + 7) // 8
            ctypes.memmove(self._pin(port, name), value.to_bytes(size, "little"), size)
        streams = self._ports[port], self._ports["o"]
        self._check(self._library.sim_send(self._sim, *streams, data, c_size_t(len(data)), c_bool(ends)))

    def take(self) -> bytes:
        out = ctypes.create_string_buffer(self._library.sim_output_size(self._sim))
        self.error |= self._library.sim_take(self._sim, out)
        return out.raw

    def finish(self, size: int = 0) -> bytes:
        """The rest of a message or, from a core that marks no ends, at least ``size`` bytes."""
        self._check(self._library.sim_wait(self._sim, self._ports["o"], c_size_t(size)))
        return self.take()
