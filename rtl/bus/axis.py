"""A core's streams as AXI4-Stream ports."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, ResetInserter, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out

from ..common.core import Core, transfers

PORTS = {"key": "s_axis_key", "iv": "s_axis_iv", "i": "s_axis", "o": "m_axis"}
_NAMED = ("data", "keep", "last")


def user_fields(core: Core, stream: str) -> dict[str, int]:
    """What ``tuser`` holds, from bit 0."""
    fields = {name: bits for name, bits in core.payloads[stream].items() if name not in _NAMED}
    return {"aborted": 1} | fields if stream == "o" else fields


def pins(core: Core, stream: str, fields: Mapping[str, int]) -> dict[str, int]:
    """A beat's fields as the values of its port's pins."""
    values = {f"t{name}": int(value) for name, value in fields.items() if name in _NAMED}
    if user := user_fields(core, stream):
        values["tuser"] = (
            data.StructLayout(user).const({name: fields.get(name, 0) for name in user}).as_bits()
        )
    return values


class AxiStream(wiring.Component):
    """A bare block cipher gains ``tlast``, which comes out with the beat that it went in with.

    A zeroize keeps both sides' packets in step. The beat on offer still leaves; a packet that it leaves open
    is closed by an empty beat marked ``aborted``; and the rest of a packet that was entering is dropped.
    Every output of ``m_axis`` is a register.
    """

    _MustUse__silence = True  # As for a core.

    zeroize: Signal
    m_axis: Any
    s_axis: Any

    def __init__(self, core: Core) -> None:
        self.core = core
        members = {}
        for stream, fields in core.payloads.items():
            widths = {f"t{name}": bits for name, bits in fields.items() if name in _NAMED}
            widths |= {"tlast": 1} if stream in ("i", "o") else {}
            widths |= {"tvalid": 1, "tuser": sum(user_fields(core, stream).values())}
            port = {name: Out(bits) for name, bits in widths.items() if bits} | {"tready": In(1)}
            members[PORTS[stream]] = (Out if stream == "o" else In)(wiring.Signature(port))
        super().__init__(members | {"zeroize": In(1)})

    def _enter(self, m: Module, stream: str, room: Value) -> None:
        port, sink, fields = (
            getattr(self, PORTS[stream]),
            getattr(self.core, stream),
            self.core.payloads[stream],
        )
        m.d.comb += [sink.payload[name].eq(getattr(port, f"t{name}")) for name in fields if name in _NAMED]
        if user := user_fields(self.core, stream):
            m.d.comb += Cat(sink.payload[name] for name in user).eq(port.tuser)
        # The core would discard a beat that entered with a zeroize.
        dropping, open_ = Signal(name=f"{stream}_dropping"), room & ~self.zeroize
        m.d.comb += [
            sink.valid.eq(port.tvalid & open_ & ~dropping),
            port.tready.eq(sink.ready & open_ | dropping),
        ]
        if stream == "i" or "last" in fields:
            inside = Signal(name=f"{stream}_inside")
            with m.If(self.zeroize):
                m.d.sync += dropping.eq(inside)
            with m.If(port.tvalid & port.tready):
                m.d.sync += [inside.eq(~port.tlast), dropping.eq(dropping & ~port.tlast)]

    def _last(self, m: Module) -> tuple[Value, Value]:
        """Whether the core's result ends a packet, and whether another beat may enter."""
        core = self.core
        if "last" in core.payloads["o"]:
            return core.o.payload.last, Value.cast(1)
        ends = SyncFIFO(width=1, depth=core.most_in_flight)
        m.submodules.ends = ResetInserter(self.zeroize)(ends)
        m.d.comb += [ends.w_data.eq(self.s_axis.tlast), ends.w_en.eq(transfers(core.i))]
        m.d.comb += ends.r_en.eq(transfers(core.o))
        return ends.r_data, ends.w_rdy

    def alone(self) -> Module:
        """Without the core, for proofs."""
        m = Module()
        core, out = self.core, self.m_axis
        last, room = self._last(m)
        for stream in (name for name in core.payloads if name != "o"):
            self._enter(m, stream, room if stream == "i" else Value.cast(1))

        fields = [
            getattr(out, f"t{name}").eq(core.o.payload[name])
            for name in ("data", "keep")
            if name in core.payloads["o"]
        ]
        errors = (core.o.payload[name] for name in user_fields(core, "o") if name != "aborted")
        unfinished, aborts = Signal(), Signal()
        free = ~out.tvalid | out.tready
        m.d.comb += [core.zeroize.eq(self.zeroize), core.o.ready.eq(free & ~aborts & ~self.zeroize)]
        with m.If(free):
            m.d.sync += [
                pin.eq(0) for name in out.signature.members if (pin := getattr(out, name)) is not out.tready
            ]
            with m.If(aborts):
                m.d.sync += [out.tvalid.eq(1), out.tlast.eq(1), out.tuser.eq(1), aborts.eq(0)]
            with m.Elif(transfers(core.o)):
                m.d.sync += [out.tvalid.eq(1), *fields, out.tlast.eq(last), out.tuser.eq(Cat(0, *errors))]
                m.d.sync += unfinished.eq(~last)
        with m.If(self.zeroize & unfinished):
            m.d.sync += [aborts.eq(1), unfinished.eq(0)]
        return m

    def elaborate(self, platform: object) -> Module:
        m = self.alone()
        m.submodules.core = self.core
        return m
