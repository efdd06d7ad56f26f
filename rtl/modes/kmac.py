"""The KMAC of DSTU 7564:2014, around a Kupyna core of any profile."""

from dataclasses import replace
from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream

from ..common.core import Core, flags, shift_in, transfers
from ..common.padding import LengthPadder
from .wrapper import Wrapper, dispatch, forward

DIGEST_BITS = (256, 384, 512)


class Kmac(Wrapper):
    """``kmac`` on a message's first beat asks for its tag, not its digest.

    The key is as long as the digest. It is taken between messages, and goes first if both are offered.
    """

    kind = "hash"
    modes = ("kmac",)

    def __init__(self, inner: Core) -> None:
        self.timing = replace(inner.timing, wipe=inner.timing.wipe + 2)
        message = inner.payloads["i"]
        super().__init__(inner, key={"data": message["data"]}, i=message | {"kmac": 1}, o=inner.payloads["o"])
        self.key_bits = inner.digest_bits

    def build(self, m: Module) -> None:
        hasher, width = self.inner, len(self.i.payload.data)
        key, index = Signal(self.key_bits), Signal(range(self.key_bits // width))
        keyed, awake, pads, turns, takes, clears = flags("keyed awake pads turns takes clears")
        last = index == self.key_bits // width - 1
        m.d.sync += awake.eq(awake | hasher.i.ready)
        with m.If(turns | takes):
            m.d.sync += [
                shift_in(key, Mux(takes, self.key.payload.data, key[:width])),
                index.eq(Mux(last, 0, index + 1)),
            ]

        source: Any = stream.Signature(data.StructLayout(hasher.payloads["i"])).create(path=("source",))
        counts = Signal()
        padder = LengthPadder(
            m,
            source,
            wanted=pads & hasher.i.ready,
            words=self.block_bits // width,
            counts=counts,
            clear=clears,
        )
        m.d.sync += counts.eq(padder.ends_block)
        with m.If(pads):
            m.d.comb += [hasher.i.valid.eq(padder.available), hasher.i.payload.data.eq(padder.word)]

        with m.FSM():
            with m.State("idle"):
                m.d.comb += clears.eq(1)
                dispatch(m, self, awake=awake, keyed=keyed, tagged="padded key")
            with m.State("key"):
                m.d.comb += [self.key.ready.eq(1), takes.eq(self.key.valid)]
                m.d.sync += keyed.eq(1)
                with m.If(self.key.valid & last):
                    m.next = "idle"
            with m.State("padded key"):
                beat = source.payload
                m.d.comb += [pads.eq(1), source.valid.eq(1), turns.eq(source.ready)]
                m.d.comb += [beat.data.eq(key[:width]), beat.keep.eq(-1), beat.last.eq(last)]
                with m.If(padder.ends_message):
                    m.next = "padded message"
            with m.State("padded message"):
                m.d.comb += pads.eq(1)
                forward(m, self.i, source)
                with m.If(padder.ends_message):
                    m.next = "inverted key"
            with m.State("inverted key"):
                beat = hasher.i.payload
                m.d.comb += [hasher.i.valid.eq(1), turns.eq(hasher.i.ready)]
                m.d.comb += [beat.data.eq(~key[:width]), beat.keep.eq(-1), beat.last.eq(last)]
                with m.If(transfers(hasher.i) & last):
                    m.next = "output"
            with m.State("plain"), m.If(forward(m, self.i, hasher.i)):
                m.next = "output"
            with m.State("output"), m.If(forward(m, hasher.o, self.o)):
                m.next = "idle"
