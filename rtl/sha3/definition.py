"""What SHA-3's profiles share: Keccak's constants, the padding and the ports."""

from collections.abc import Iterator, Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream

from ...support.errors import unknown_name
from ..common.core import Core, message, transfers
from ..common.padding import Padder
from ..common.style import Style

RATES = {
    "sha3-224": 1152,
    "sha3-256": 1088,
    "sha3-384": 832,
    "sha3-512": 576,
    "shake128": 1344,
    "shake256": 1088,
}
LANE, LANES, ROUNDS = 64, 25, 24


def _moves() -> Iterator[tuple[int, tuple[int, int]]]:
    """FIPS 202, 3.2.2 and 3.2.3: pi leads through every lane but the first."""
    x, y = 1, 0
    for step in range(LANES - 1):
        source, x, y = x + 5 * y, y, (2 * x + 3 * y) % 5
        yield source, (x + 5 * y, (step + 1) * (step + 2) // 2 % LANE)


def _constants() -> Iterator[int]:
    """FIPS 202, 3.2.5."""
    register = 1
    for _ in range(ROUNDS):
        bits = 0
        for place in range(7):
            bits |= (register & 1) << place
            register = register << 1 ^ 0x171 * (register >> 7)
        yield bits


MOVES = {0: (0, 0), **dict(_moves())}
"""For lane x + 5y, where pi sends it and how far rho turns it."""
CONSTANTS: Sequence[int] = tuple(_constants())
"""The seven bits of each round's constant that can be set."""


def spread(constant: Value) -> Value:
    """One of `CONSTANTS` as a lane."""
    return Cat(constant[bit.bit_length()] if bit & bit + 1 == 0 else Const(0) for bit in range(LANE))


class Sha3Core(Core):
    """The next message enters after the digest has left. No output depends combinationally on an input.

    SHAKE gives a block of output. If ``more`` was set on the message's first beat, the next beat on ``i``
    asks for the next block, and only its own ``more`` counts.
    """

    kind = "hash"
    functions = ()

    def __init__(self, algorithm: str, beat_bits: int, style: Style | None) -> None:
        if algorithm not in RATES:
            raise unknown_name("algorithm", algorithm, RATES)
        self.algorithms, self.style, self.block_bits = (algorithm,), style or Style(), RATES[algorithm]
        self.extendable = algorithm.startswith("shake")
        self.digest_bits = self.block_bits if self.extendable else (LANE * LANES - self.block_bits) // 2
        super().__init__(
            i=message(beat_bits) | ({"more": 1} if self.extendable else {}), o=message(beat_bits)
        )

    def _pad(self, m: Module, *, wanted: Value, asks: Value) -> tuple[Padder, Value]:
        """Also returns ``more``. While the core ``asks``, a beat is a request and is not padded."""
        fields = self.payloads["i"]
        port: Any = stream.Signature(data.StructLayout(fields)).create(path=("message",))
        m.d.comb += [port.valid.eq(self.i.valid), port.payload.eq(self.i.payload)]
        m.d.comb += self.i.ready.eq(port.ready | asks)
        marker, width = 0x1F if self.extendable else 0x06, fields["data"]
        padder = Padder(m, port, wanted=wanted, words=self.block_bits // width, marker=marker)
        padder.word ^= Mux(padder.ends_message, 1 << width - 1, 0)
        if not self.extendable:
            return padder, Const(0)
        more, inside = Signal(), Signal()
        with m.If(transfers(self.i)):
            m.d.sync += [
                more.eq(Mux(inside, more, self.i.payload.more)),
                inside.eq(~self.i.payload.last & ~asks),
            ]
        return padder, more
