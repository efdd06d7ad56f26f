"""Operations on their way through the cipher, with what waits beside them."""

from typing import Any

from amaranth import Cat, Const, Mux, Signal, Value
from amaranth.lib.memory import Memory

from ..common.core import Core, transfers
from .pace import Pace


class Flight:
    """``issue`` sends ``x`` to the cipher. When its result is ``valid``, ``side`` is what was issued with it.

    The side queue is overwritten after a reset, and ``pace.clear`` falls when that is done.
    """

    def __init__(self, pace: Pace, cipher: Core, depth: int, side_bits: int) -> None:
        self._pace, self._cipher, self._depth = pace, cipher, depth
        self.valid = Signal(name="result_valid")
        self.result = pace.wide("result", cipher.block_bits)
        pace.m.submodules.side_queue = memory = Memory(shape=side_bits, depth=depth, init=[])
        self._writer, self._reader = memory.write_port(), memory.read_port()
        self.side = self._reader.data
        self.room, self.empty = Signal(name="room"), Signal(name="nothing_in_flight")

    def drive(self, *, issue: Value, x: Value, inverse: Value, side: Value, retire: Value) -> None:
        """``side`` must be zero unless there is an issue."""
        pace, m, depth = self._pace, self._pace.m, self._depth
        block, offered, inverts = (
            pace.wide("block", len(self.result)),
            Signal(name="offered"),
            Signal(name="inverts"),
        )
        sent = self._send(block, offered, inverts)
        pace.hold(block, x, issue)
        with m.If(issue):
            m.d.sync += inverts.eq(inverse)
        m.d.sync += offered.eq(issue | offered & ~sent)

        wanted = pace.free(self.valid, retire)
        arrives, arrival = self._receive(wanted)
        pace.hold(self.result, arrival, wanted)
        m.d.sync += self.valid.eq(arrives | self.valid & ~retire)

        # One word is always spare, and is written in every cycle: that keeps `issue` away from the RAM.
        head, tail, count = (Signal(range(depth), name=name) for name in ("head", "tail", "in_flight"))
        m.d.comb += [self._writer.en.eq(1), self._writer.addr.eq(tail), self._writer.data.eq(side)]
        m.d.comb += [self._reader.en.eq(wanted), self._reader.addr.eq(head)]
        with m.If(issue | pace.clear):
            m.d.sync += tail.eq(tail + 1)
        with m.If(arrives):
            m.d.sync += head.eq(head + 1)
        with m.If(tail.all()):
            m.d.sync += pace.clear.eq(0)
        with m.If(issue != retire):
            m.d.sync += count.eq(count + Mux(issue, 1, depth - 1))
        m.d.comb += self.room.eq(pace.stage("has_space", ~count.all()) & pace.free(offered, sent))
        m.d.comb += self.empty.eq(
            pace.stage("was_empty", (count == 0) & ~issue) if pace.relaxed else count == 0
        )

    def _beats(self, name: str, port: Any) -> tuple[Value, Value]:
        """Which beat of a block is next on a narrow port, and whether it is the last."""
        beats = len(self.result) // len(port.payload.data)
        if beats <= 1:
            return Const(0, 1), Const(1)
        index = Signal(range(beats), name=name)
        with self._pace.m.If(transfers(port)):
            self._pace.m.d.sync += index.eq(index + 1)
        return index, index.all()

    def _send(self, block: Value, offered: Value, inverts: Value) -> Value:
        """A core with lanes gets the block in its first."""
        m, port = self._pace.m, self._cipher.i
        index, last = self._beats("sent_beats", port)
        m.d.comb += port.valid.eq(offered)
        m.d.comb += port.payload.data.eq(block.word_select(index, min(len(port.payload.data), len(block))))
        if "decrypt" in self._cipher.payloads["i"]:
            m.d.comb += port.payload.decrypt.eq(inverts)
        return port.ready & last

    def _receive(self, wanted: Value) -> tuple[Value, Value]:
        pace, port = self._pace, self._cipher.o
        _, last = self._beats("received_beats", port)
        pace.m.d.comb += port.ready.eq(wanted | ~last)
        whole = word = port.payload.data[: len(self.result)]
        if len(word) < len(self.result):
            earlier = pace.wide("earlier_beats", len(self.result) - len(word))
            whole = Cat(earlier, word)
            pace.hold(earlier, whole[len(word) :], transfers(port))
        return transfers(port) & last, whole
