"""HMAC, around a hash core of any profile."""

from dataclasses import replace
from typing import Any

from amaranth import Const, Module, Signal, Value

from ..common.core import Core, byte_mask, kept_bytes, shift_in
from .wrapper import Wrapper, dispatch, forward

_INNER_PAD, _OUTER_PAD = 0x36, 0x5C


class Hmac(Wrapper):
    """``hmac`` on a message's first beat asks for its tag, not its digest.

    A key is a message of any length on ``key``; one that is longer than a block is hashed on the way in.
    Tags have the key's ``variant``. A key is taken between messages, and goes first if both are offered.
    """

    kind = "hash"
    modes = ("hmac",)

    def __init__(self, inner: Core) -> None:
        self.timing = replace(inner.timing, wipe=inner.timing.wipe + 2)
        message = inner.payloads["i"]
        super().__init__(inner, key=message, i=message | {"hmac": 1}, o=inner.payloads["o"])

    def build(self, m: Module) -> None:
        hasher, width = self.inner, len(self.i.payload.data)
        words = self.block_bits // width
        key, digest = Signal(self.block_bits), Signal(self.block_bits)
        keyed, awake = Signal(), Signal()
        index, digest_end = Signal(range(words)), Signal(range(words))
        digest_keep = Signal(width // 8)
        options = {
            name: Signal(size, name=name) for name, size in self.payloads["key"].items() if name == "variant"
        }
        m.d.sync += awake.eq(awake | hasher.i.ready)

        def step(register: Signal, word: Value, then: str) -> None:
            m.d.sync += [shift_in(register, word), index.eq(index + 1)]
            with m.If(index == words - 1):
                m.d.sync += index.eq(0)
                m.next = then

        def gather(register: Signal, port: Any, *, short: str, exact: str, more: str) -> None:
            m.d.comb += port.ready.eq(1)
            with m.If(port.valid):
                with m.If(port.payload.last):
                    m.next = short
                step(register, port.payload.data & byte_mask(kept_bytes(port.payload)), more)
                with m.If(port.payload.last & (index == words - 1)):
                    m.next = exact

        def send_key(pad: int, then: str) -> None:
            pads = int.from_bytes(bytes([pad]) * (width // 8))
            m.d.comb += [hasher.i.valid.eq(1), hasher.i.payload.data.eq(key[:width] ^ pads)]
            with m.If(hasher.i.ready):
                step(key, key[:width], then)

        def connect(source: Any, sink: Any, then: str, fields: tuple[str, ...] = ()) -> None:
            with m.If(forward(m, source, sink, fields)):
                m.next = then

        m.d.comb += [hasher.i.payload[name].eq(option) for name, option in options.items()]
        with m.FSM():
            with m.State("idle"), m.If(dispatch(m, self, awake=awake, keyed=keyed, tagged="inner key")):
                m.d.sync += keyed.eq(1)
                m.d.sync += [option.eq(self.key.payload[name]) for name, option in options.items()]

            with m.State("key"):
                gather(key, self.key, short="fill key", exact="idle", more="long key?")
            with m.State("fill key"):
                step(key, Const(0, width), "idle")
            with m.State("long key?"), m.If(self.key.valid):
                m.next = "long key"
                with m.If(~kept_bytes(self.key.payload)[0]):
                    m.d.comb += self.key.ready.eq(1)
                    m.next = "idle"
            with m.State("long key"):
                send_key(0, "rest of key")
            with m.State("rest of key"):
                connect(self.key, hasher.i, "hashed key")
            with m.State("hashed key"):
                gather(key, hasher.o, short="fill key", exact="idle", more="idle")

            with m.State("inner key"):
                send_key(_INNER_PAD, "message")
            with m.State("message"):
                connect(self.i, hasher.i, "inner digest")
            with m.State("inner digest"):
                gather(digest, hasher.o, short="align digest", exact="outer key", more="outer key")
                m.d.sync += [digest_end.eq(index), digest_keep.eq(hasher.o.payload.keep)]
            with m.State("align digest"):
                step(digest, Const(0, width), "outer key")
            with m.State("outer key"):
                send_key(_OUTER_PAD, "outer digest")
            with m.State("outer digest"):
                beat = hasher.i.payload
                m.d.comb += [hasher.i.valid.eq(1), beat.data.eq(digest[:width])]
                m.d.comb += [beat.keep.eq(digest_keep), beat.last.eq(index == digest_end)]
                with m.If(hasher.i.ready):
                    step(digest, Const(0, width), "output")
                    with m.If(beat.last):
                        m.d.sync += index.eq(0)
                        m.next = "output"

            with m.State("plain"):
                connect(self.i, hasher.i, "output", tuple(options))
            with m.State("output"):
                connect(hasher.o, self.o, "idle")
