"""Sending each operation's result to its destinations."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Signal, Value

from .field import Multiplier
from .flight import Flight
from .pace import Pace, xor_of


def markers(flags: Value) -> Value:
    """The byte 80 wherever a flag is set."""
    return Cat(Cat(Const(0, 7), flag) for flag in (flags[n] for n in range(len(flags))))


class Results:
    """Unpacks ``flight.side`` as the operand ``y``, a byte mask, and a bit for each of ``routes``.

    If relaxed, a result takes four cycles: check for room, decode, act, fetch the next.
    """

    def __init__(
        self, pace: Pace, flight: Flight, routes: Sequence[str], port: Any, multiplier: Multiplier | None
    ) -> None:
        bits = len(flight.result)
        self._pace, self.cipher, self.y = pace, flight.result, flight.side[:bits]
        self.both = self.cipher ^ self.y
        self._keep = flight.side[bits : bits + bits // 8]
        self._routes = {name: flight.side[bits + bits // 8 + n] for n, name in enumerate(routes)}

        blocked = self._any("out") & ~pace.free(port.valid, port.ready)
        if multiplier:
            blocked |= self._any("hash", "hash_input") & ~multiplier.wants_term
            blocked |= self._any("factor") & ~multiplier.wants_factor
        busy = Signal(name="retiring")
        self._goes = pace.stage("result_goes", flight.valid & ~blocked & ~busy)
        self.retires = pace.stage("retires", self._goes)
        if pace.relaxed:
            pace.m.d.comb += busy.eq(self._goes | self.retires)

        # The comparison of tags takes the same path whatever they are, and only its verdict leaves.
        differences = Cat(self.both.word_select(n, 8).any() for n in range(bits // 8)) & self._keep
        self.forged: Value = Const(0)
        if "verdict" in routes:
            differs = pace.stage("differs", pace.stage("differences", differences).any())
            self.forged = pace.verdict("forged", differs)
        self._emit(port)

    def _any(self, *routes: str) -> Value:
        return Cat(self._routes[name] for name in routes if name in self._routes).any()

    def strobe(self, *routes: str) -> Value:
        """High when a result goes to one of these."""
        return self._pace.stage(f"gives_{routes[0]}", self._goes & self._any(*routes))

    def get(self, route: str) -> Value | None:
        """The same, or None if no result of this build does."""
        return self.strobe(route) if route in self._routes else None

    def _masked(self, name: str, with_y: Value, with_cipher: Value) -> tuple[Value, Value]:
        """The kept bytes of the result, and which they are."""
        kept = self._pace.stage(f"{name}_keep", self._keep & with_y.replicate(len(self._keep)))
        ciphered = self._pace.stage(f"{name}_ciphered", self._keep & with_cipher.replicate(len(self._keep)))
        return xor_of((kept, self.y), (ciphered, self.cipher)), kept

    def _emit(self, port: Any) -> None:
        m = self._pace.m
        going = self._goes & self._any("out")
        shown = going & ~self._any("verdict")
        data, keep = self._masked("out", shown, shown & ~self._any("bypass"))
        out, ends, misuse, judged = (
            self._pace.stage(f"gives_{name}", going & self._any(name))
            for name in ("out", "end", "misuse", "verdict")
        )
        # Every field is zero unless a result is going out.
        with m.If(~port.valid | port.ready):
            m.d.sync += [port.valid.eq(out), port.payload.data.eq(data), port.payload.keep.eq(keep)]
            m.d.sync += port.payload.last.eq(ends)
            m.d.sync += port.payload.error.eq(Cat(misuse, judged & self.forged))

    def term(self, *, marked: bool) -> Value:
        """The block to hash: completed with a 1 bit and zeros if ``marked``, and otherwise with zeros."""
        data, keep = self._masked("term", Const(1), self._any("hash"))
        return data | markers(Cat(0, keep[:-1]) & ~keep) if marked else data
