"""What is behind the peripheral's registers: two FIFOs, the key and the IV, and their way into a core."""

from dataclasses import dataclass
from math import ceil
from typing import Any

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from ..common.core import NARROW, Core, transfers
from . import registers
from .words import ENTRY, Packer, Staging, unpack

_STREAM_IV_BITS = 256
_LEAST_DEPTH, _MOST_DEPTH = 32, 512
_DRAIN = 4
"""Cycles for the last word to pass through a FIFO."""


@dataclass(frozen=True)
class Shape:
    """A core as the peripheral sees it, in words."""

    key: int
    iv: int
    unit: int
    depth: int
    parts: bool
    """Its messages have a header and parts."""
    whole_units: bool
    """Its streams do not mark a message's end."""

    @classmethod
    def of(cls, core: Core) -> "Shape":
        fields, timing = core.payloads["i"], core.timing
        parts, block = "part" in fields, core.block_bits // NARROW
        unit = max(fields["data"], core.block_bits * (core.kind == "block")) // NARROW
        # Enough for every block in flight, at the pace of a bus that moves a word a cycle.
        in_flight = block * (ceil(timing.latency / max(timing.block, block)) + 1)
        depth = min(max(1 << (max(in_flight, 2 * unit) - 1).bit_length(), _LEAST_DEPTH), _MOST_DEPTH)
        return cls(
            key=block if "hmac" in fields else core.key_bits // NARROW,
            iv=block if parts else _STREAM_IV_BITS // NARROW * ("iv" in core.payloads),
            unit=unit,
            depth=depth,
            parts=parts,
            whole_units="last" not in fields,
        )


class Engine(wiring.Component):
    """``start`` runs one message from ``i`` to ``o``; it needs ``has_key`` and ``has_iv``, and not ``busy``.

    After a reset it is ``wiping`` until its RAMs and the core are clean.
    """

    i: Any
    o: Any
    config: Any
    start: Signal
    has_key: Signal
    has_iv: Signal
    keyed: Signal
    busy: Signal
    done: Signal
    error: Signal
    space: Signal
    level: Signal

    def __init__(self, core: Core) -> None:
        self.core = core
        self.shape = shape = Shape.of(core)
        self.key, self.iv = (Staging(words) if words else None for words in (shape.key, shape.iv))
        self.wipe = max(shape.depth + _DRAIN, core.timing.wipe)
        self.wiping = Signal(init=1)
        count = range(shape.depth + 1)
        super().__init__(
            {
                "i": In(stream.Signature(ENTRY)),
                "o": Out(stream.Signature(NARROW)),
                "config": In(registers.CONFIG.layout),
                "start": In(1),
                **{name: Out(1) for name in ("has_key", "has_iv", "keyed", "busy", "done")},
                **{"error": Out(2), "space": Out(count), "level": Out(count)},
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        core, shape = self.core, self.shape
        source, sink = self._fifos(m)
        taking = Signal()  # From the start until the message's last entry has left the FIFO.
        key_sent, iv_sent = self._send_key(m), Const(1)

        m.submodules.packer = packer = Packer(core.payloads["i"]["data"], parts=shape.parts)
        if self.iv and not shape.parts:
            iv_sent = self._send(m, "iv", self.iv, gate=key_sent)
            m.d.comb += self.has_iv.eq(self.iv.written.all())
        elif self.iv:
            iv_sent = ~self.iv.busy
            lengths = (0, shape.iv // 2, shape.iv)
            m.d.comb += self.has_iv.eq(self.iv.written.matches(*((1 << words) - 1 for words in lengths)))
        else:
            m.d.comb += self.has_iv.eq(1)
        if self.iv:
            m.d.comb += self.iv.send.eq(self.start)

        entry: Any = ENTRY(source.payload)
        flows = taking & key_sent & iv_sent
        # A bare block cipher has no use for the entry that ends a message.
        dropped = entry.last & shape.whole_units
        m.d.comb += [packer.i.payload.eq(entry), packer.i.valid.eq(source.valid & flows & ~dropped)]
        with m.If(flows):
            m.d.comb += source.ready.eq(packer.i.ready)
        if self.iv and shape.parts:
            with m.If(self.iv.busy & key_sent):
                m.d.comb += [packer.i.payload.eq(self.iv.o.payload), packer.i.payload.last.eq(0)]
                m.d.comb += [packer.i.valid.eq(self.iv.o.valid), self.iv.o.ready.eq(packer.i.ready)]
        self._connect(m, packer.o, "i")
        unpack(m, core.o, core.payloads["o"], sink)

        with m.If(self.start):
            m.d.sync += [taking.eq(1), self.busy.eq(1), self.done.eq(0)]
        with m.If(flows & transfers(source) & entry.last):
            m.d.sync += taking.eq(0)
        with m.If(self._ends(m, taking)):
            m.d.sync += [self.busy.eq(0), self.done.eq(1)]
        if "error" in core.payloads["o"]:
            m.d.comb += self.error.eq(Mux(transfers(core.o), core.o.payload.error, 0))
        return m

    def _fifos(self, m: Module) -> tuple[Any, Any]:
        """Returns their ends at the core. They are wiped by running zeros through them."""
        depth = self.shape.depth
        m.submodules.inbox = inbox = SyncFIFOBuffered(width=ENTRY.size, depth=depth)
        m.submodules.outbox = outbox = SyncFIFOBuffered(width=NARROW, depth=depth)
        source, sink = (stream.Signature(fifo.width).create() for fifo in (inbox, outbox))
        left = Signal(range(self.wipe + 1), init=self.wipe)
        with m.If(self.wiping):
            m.d.sync += [left.eq(left - 1), self.wiping.eq(left != 1)]
        for staging in filter(None, (self.key, self.iv)):
            m.d.comb += staging.scrub.eq(self.wiping)

        for fifo, into, out_of in ((inbox, self.i, source), (outbox, sink, self.o)):
            m.d.comb += [
                fifo.w_en.eq(Mux(self.wiping, left > _DRAIN, into.valid)),
                fifo.w_data.eq(Mux(self.wiping, 0, into.payload)),
                fifo.r_en.eq(self.wiping | out_of.ready),
                into.ready.eq(fifo.w_rdy),
                out_of.valid.eq(fifo.r_rdy & ~self.wiping),
                out_of.payload.eq(fifo.r_data),
            ]
        # The FIFO counts a word a cycle before it can be read.
        m.d.comb += self.level.eq(Mux(self.o.valid, outbox.level, 0))
        m.d.comb += self.space.eq(Mux(self.wiping, 0, depth - inbox.level))
        return source, sink

    def _connect(self, m: Module, beats: Any, port: str) -> None:
        """Fields that a beat does not have come from ``config``."""
        sink = getattr(self.core, port)
        m.d.comb += [sink.valid.eq(beats.valid), beats.ready.eq(sink.ready)]
        for name in self.core.payloads[port]:
            origin = beats.payload if name in dict(beats.payload.shape()) else self.config
            m.d.comb += sink.payload[name].eq(origin[name])

    def _send(self, m: Module, port: str, staging: Staging, *, gate: Value) -> Value:
        """Each has its own path, so that no key bit is ever on a data wire. Returns whether it is idle."""
        m.submodules[f"{port}_packer"] = packer = Packer(self.core.payloads[port]["data"])
        m.d.comb += [packer.i.payload.eq(staging.o.payload), packer.i.valid.eq(staging.o.valid & gate)]
        m.d.comb += staging.o.ready.eq(packer.i.ready & gate)
        self._connect(m, packer.o, port)
        return ~staging.busy & ~packer.o.valid

    def _send_key(self, m: Module) -> Value:
        for name, staging in (("key", self.key), ("iv", self.iv)):
            if staging:
                m.submodules[name] = staging
        if self.key is None:
            m.d.comb += self.has_key.eq(1)
            return Const(1)
        whole = self.key.written.all()
        needed = self.config.hmac | self.config.kmac if self.core.kind == "hash" else Const(1)
        m.d.comb += [
            self.has_key.eq(~needed | whole | self.keyed & ~self.key.written.any()),
            self.key.send.eq(self.start & needed & whole),
        ]
        m.d.sync += self.keyed.eq(self.keyed | self.key.send)
        return self._send(m, "key", self.key, gate=Const(1))

    def _ends(self, m: Module, taking: Value) -> Value:
        core = self.core
        if not self.shape.whole_units:
            return transfers(core.o) & core.o.payload.last
        owed = Signal(range(core.most_in_flight + 1))
        m.d.sync += owed.eq(owed + transfers(core.i) - transfers(core.o))
        return self.busy & ~taking & (owed == 0)
