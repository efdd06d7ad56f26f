"""Keys on their way to the cipher: the user's, and those that CTR-ACPKM derives."""

from typing import Any

from amaranth import Cat, Mux, Signal, Value

from ..common.core import Core, transfers
from .pace import Pace


class Keys:
    """Takes a key only ``between`` messages. ``settled`` says that the cipher has the user's whole key."""

    def __init__(self, pace: Pace, port: Any, cipher: Core) -> None:
        self._pace, self._port, self._cipher = pace, port, cipher
        self._words = cipher.key_bits // len(port.payload.data)
        self._complete, self._offered, self._sending, self._derived = (
            Signal(name=f"key_{name}") for name in ("complete", "offered", "sending", "derived")
        )
        self.busy = self._offered | self._sending
        self.settled = self._complete & ~self.busy & ~self._derived

    def drive(self, *, between: Value, rekey: Value, gather: tuple[Value, Value] | None) -> None:
        """``gather`` is a strobe and a block of the next key, and ``rekey`` sends that key."""
        pace, m, port, inner = self._pace, self._pace.m, self._port, self._cipher.key
        word, index = (
            pace.wide("key_word", len(port.payload.data)),
            Signal(range(self._words), name="key_index"),
        )
        awake = Signal(name="awake")
        m.d.sync += awake.eq(~pace.clear)
        m.d.comb += port.ready.eq(awake & between & ~self.busy & ~self._derived)
        m.d.comb += [inner.valid.eq(self._offered), inner.payload.data.eq(word)]

        loads = transfers(port) | self._sending & ~self._offered
        m.d.sync += self._offered.eq(loads | self._offered & ~inner.ready)
        with m.If(loads):
            m.d.sync += [index.eq(index + 1), self._complete.eq(index.all())]
        if gather is None:
            pace.hold(word, port.payload.data, ~self._offered)
            return

        # The user's key is kept, and is sent again after each message that changed it.
        strobe, block = gather
        own, following = (pace.wide(f"{name}_key", self._cipher.key_bits) for name in ("own", "next"))
        keeps = Signal(name="keeps_key_word")
        m.d.sync += keeps.eq(loads & ~self._derived)
        pace.hold(own, Cat(own[len(word) :], word), keeps)
        pace.hold(following, Cat(following[len(block) :], block), strobe)
        stored = Mux(self._derived, following.word_select(index, len(word)), own[: len(word)])
        pace.hold(word, Mux(self._sending, stored, port.payload.data), ~self._offered)
        with m.If(rekey | between & self._derived & ~self.busy):
            m.d.sync += [self._sending.eq(1), self._derived.eq(rekey)]
        with m.Elif(loads & index.all()):
            m.d.sync += self._sending.eq(0)
