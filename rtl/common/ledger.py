"""Flow control for a pipeline that never stalls: credits at its start, and a queue at its end."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from . import layers
from .core import flags, transfers

LINK_DEPTH = 16
"""One distributed RAM. A deep queue is a chain of these, so that no address has far to go."""


class _Link(wiring.Component):
    """A queue whose flags come straight from registers. While it is empty, ``scrub`` overwrites its RAM."""

    i: Any
    o: Any
    scrub: Signal

    def __init__(self, width: int, *, clear: Value | None) -> None:
        """With ``clear``, the reset, the output is zero unless it is valid."""
        self._clear = clear
        port = stream.Signature(width)
        super().__init__({"i": In(port), "o": Out(port), "scrub": In(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Memory(shape=len(self.i.payload), depth=LINK_DEPTH, init=[])
        writer, reader = ram.write_port(), ram.read_port(domain="comb")
        head, tail = (Signal(range(LINK_DEPTH), name=name) for name in ("head", "tail"))
        room = Signal(LINK_DEPTH, init=-1)  # Bit n is set while the RAM holds at most n words.
        output = Signal(len(self.i.payload), reset_less=True)
        empty, moves = room[0], ~self.o.valid | self.o.ready
        push, pop = transfers(self.i), moves & ~empty

        m.d.comb += [
            self.i.ready.eq(room[-1]),
            self.o.payload.eq(output),
            # Writing the free word in every cycle keeps `valid` out of the path to the RAM.
            writer.en.eq(self.i.ready),
            writer.addr.eq(tail),
            writer.data.eq(self.i.payload),
            reader.addr.eq(head),
        ]
        with m.If(push | self.scrub):
            m.d.sync += tail.eq(_following(tail))
        with m.If(pop | self.scrub):
            m.d.sync += head.eq(_following(head))
        with m.If(push != pop):
            m.d.sync += room.eq(Mux(push, Cat(0, room), Cat(room[1:], 1)))
        with m.If(moves):
            m.d.sync += self.o.valid.eq(~empty)
        if self._clear is None:
            layers.load(m, output, reader.data, enable=moves, clear=Const(0))
        else:
            layers.load(m, output, reader.data, enable=pop, clear=self._clear | empty & self.o.ready)
        return m


def _following(pointer: Value) -> Value:
    """``pointer + 1`` as one LUT a bit, which is faster than a carry chain."""
    return pointer ^ Cat(pointer[:bit].all() for bit in range(len(pointer)))


class Ledger:
    """Sends to ``o`` the ``result`` of ``depth`` cycles after each transfer on ``i``.

    The core may take a beat only while there is ``room``, and nothing is in flight while ``drained``.
    From reset until ``wiped``, there is no room and the queue is overwritten with ``result``.
    """

    def __init__(
        self, m: Module, i: Any, o: Any, result: Value, *, depth: int, period: int, reset: Value, wiped: Value
    ) -> None:
        self.room, self.drained = flags("room drained")
        marks = Signal(depth)
        left = Signal()
        closed = Signal(init=1)
        scrubbing = Signal(init=1)  # A copy of `closed`, as the queue can be across the chip from the input.
        count = self.links(depth, period)
        links = [_Link(len(result), clear=reset if n == count - 1 else None) for n in range(count)]
        source = (marks[-1], result)
        for number, link in enumerate(links):
            m.submodules[f"link{number}"] = link
            m.d.comb += [link.i.valid.eq(source[0]), link.i.payload.eq(source[1]), link.scrub.eq(scrubbing)]
            m.d.comb += link.o.ready.eq(links[number + 1].i.ready if links[number + 1 :] else o.ready)
            source = (link.o.valid, link.o.payload)
        m.d.comb += [o.valid.eq(source[0]), o.payload.eq(source[1])]

        # Counted from below zero, so that the sign says whether there is room. It lags by a cycle.
        capacity = LINK_DEPTH * count
        owed = Signal(range(-capacity, 2), init=-capacity)
        m.d.comb += self.room.eq(owed[-1] & ~closed)
        m.d.sync += [
            marks.eq(Cat(transfers(i), marks)),
            left.eq(transfers(o)),
            owed.eq(layers.add(owed, left.replicate(len(owed)), marks[0])[0]),
            self.drained.eq((owed == -capacity) & ~marks[0] & ~transfers(i)),
            closed.eq(closed & ~wiped),
            scrubbing.eq(closed),
        ]

    @staticmethod
    def links(depth: int, period: int) -> int:
        """Enough for full speed: a credit comes back ``depth + 2 * links + 2`` cycles after it is spent."""
        return -(-(depth + 2) // (LINK_DEPTH * period - 2))
