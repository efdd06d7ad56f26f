"""What every core has: its streams, `zeroize`, and the facts that benches and proofs hold it to."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from amaranth import Cat, Elaboratable, Module, ResetInserter, ResetSignal, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from .style import Style

WORD = 64
"""Bits in a beat of a key, an IV or a message."""
NARROW = 32
"""Bits in every beat of a compact core."""


def message(bits: int) -> dict[str, int]:
    """A message's beat. ``keep`` matters on the last beat only: bytes count up to its first clear bit."""
    return {"data": bits, "keep": bits // 8, "last": 1}


@dataclass(frozen=True, kw_only=True)
class Timing:
    """A core's cycle counts when nothing stalls it. None depends on a key or on data."""

    wipe: int
    """From a cycle of reset or ``zeroize`` until every secret is overwritten and the core is ready."""
    key_setup: int = 0
    """From a key's last beat until the core is ready for data or an IV."""
    iv_setup: int = 0
    """From an IV's first beat until the core is ready for data."""
    latency: int
    """From the first beat of a message of one block until the first beat of its result."""
    block: float
    """Between the blocks of a long message."""


@dataclass(frozen=True)
class Place:
    """A signal or part of a memory: the C model's state from each of the byte ``offsets``, XORed."""

    name: str
    offsets: tuple[int, ...]
    rows: range | None = None
    """Of a memory."""
    turn: str | None = None
    """If those rows are a ring, the register that says by how many 64-bit words it has turned."""
    constant: int = 0
    """Also XORed in."""


@dataclass(frozen=True)
class StateMap:
    """Where the C model's state lives in a core whose messages are unbounded. Proofs verify it."""

    strobe: str
    """The signal that is high when the places hold the state on which the model takes a step."""
    places: tuple[Place, ...]
    controls: tuple[str, ...] = ()
    """Signals that steer the state and no handshake. A proof must keep their values apart."""


@dataclass(frozen=True)
class Queue:
    """The shape of a pipelined core's `Ledger`, at which its proof is cut in two."""

    depth: int
    links: int
    capacity: int


class Core(wiring.Component):
    """Streams ``i`` and ``o``, and ``key`` and ``iv`` where the algorithm has them.

    Every stream carries bytes in memory order, byte 0 in bits 7 to 0.
    One cycle of ``zeroize`` is a reset; beats that enter in that cycle are discarded.
    """

    kind: ClassVar[Literal["block", "stream", "hash"]]
    algorithms: tuple[str, ...]
    functions: tuple[str, ...]
    """The names of its S-boxes and linear layers."""
    style: Style
    block_bits: int
    key_bits: int = 0
    digest_bits: int = 0
    """Of a hash that has only one size."""
    timing: Timing
    decrypt_timing: Timing | None = None
    """Where it differs."""
    state_map: StateMap | None = None
    queue: Queue | None = None

    _MustUse__silence = True  # Callers often want only a core's description, which Amaranth would warn about.

    key: Any
    iv: Any
    i: Any
    o: Any
    zeroize: Signal

    def __init__(self, **payloads: dict[str, int]) -> None:
        self.payloads = payloads
        streams = {
            name: (Out if name == "o" else In)(stream.Signature(data.StructLayout(fields)))
            for name, fields in payloads.items()
        }
        super().__init__(streams | {"zeroize": In(1)})

    @property
    def wiping(self) -> Value:
        return ResetSignal() | self.zeroize

    @property
    def family(self) -> str:
        return "sha3" if self.algorithms[0].startswith("shake") else self.algorithms[0].partition("-")[0]

    @property
    def inverts(self) -> bool:
        """Whether it has a block cipher's inverse."""
        return "decrypt" in self.payloads["i"]

    @property
    def most_in_flight(self) -> int:
        """A bound on the beats that a bare block cipher has taken and not yet given back."""
        if self.queue:
            return self.queue.capacity + 2
        return 3 * max(self.block_bits // self.payloads["i"]["data"], 1)

    def build(self, m: Module) -> None:
        """Add the core's logic; ``zeroize`` then resets every register that has a reset."""
        raise NotImplementedError

    def elaborate(self, platform: object) -> Elaboratable:
        m = Module()
        self.build(m)
        return ResetInserter(self.zeroize)(m)


def flags(names: str) -> list[Signal]:
    """One-bit signals, with these names in the Verilog."""
    return [Signal(name=name) for name in names.split()]


def transfers(port: Any) -> Value:
    return port.valid & port.ready


def words(value: Value, bits: int = WORD) -> list[Value]:
    return [value[start : start + bits] for start in range(0, len(value), bits)]


def kept_bytes(beat: Any) -> Value:
    """A bit for each byte of a message's beat, set if the byte belongs to the message."""
    return Cat(~beat.last | beat.keep[: byte + 1].all() for byte in range(len(beat.keep)))


def byte_mask(flags: Value) -> Value:
    return Cat(flags[byte].replicate(8) for byte in range(len(flags)))


def offer(m: Module, port: Any, when: Value, **fields: Value) -> None:
    """Make an output stream a register that is loaded ``when`` asked, and is zero unless valid."""
    # In this order the zero is a flip-flop's own reset, and costs no LUT.
    with m.If(port.ready & ~when):
        m.d.sync += [port.valid.eq(0), port.payload.eq(0)]
    with m.Elif(when):
        m.d.sync += [port.valid.eq(1), *(port.payload[name].eq(value) for name, value in fields.items())]


def shift_in(register: Signal, word: Value) -> Any:
    """The statement that drops a register's lowest word and puts ``word`` on top."""
    return register.eq(Cat(register[len(word) :], word))
