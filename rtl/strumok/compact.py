"""Strumok half a word at a time, with its shift register as a ring in block RAM."""

from amaranth import Cat, Module, Mux, Signal, Value

from ..common import layers
from ..common.core import NARROW, WORD, Place, StateMap, Timing, flags, shift_in, transfers, words
from ..common.microcode import RomMicrocode, Word
from ..common.narrow import block_memory
from ..common.style import Style
from ..kalyna import MIX, SBOXES
from .definition import INIT_STEPS, R1, R2, StrumokCore, over_alpha, times_alpha

_RING = 16
# A word that repeats handles the low half of a 64-bit word, then the high half.
_STEP: list[Word] = [
    {"starts": 1},
    {"repeats": 1, "tap": 15, "combines": 1, "turns_r1": 1, "turns_f": 1},
    {"repeats": 1, "tap": 0, "encrypts": 1, "turns_f": 1, "gathers": 1},
    {"repeats": 1, "tap": 11, "gathers": 1, "divides": 1},
    {"repeats": 1, "tap": 13, "feeds": 1, "turns_r1": 1, "turns_f": 1, "reads": 1, "writes": 1},
    {"mixes": 1, "advances": 1},
]
_CYCLES = RomMicrocode.cycles(_STEP)


class CompactStrumok(StrumokCore):
    """A word in ten cycles. A key or an IV is ready only once it has been seen to be valid."""

    state_map = StateMap(
        "steps",
        (Place("memory", (0,), range(2 * _RING), "oldest"), Place("r1", (R1,)), Place("r2", (R2,))),
    )

    def __init__(self, key_bits: int, *, style: Style | None = None) -> None:
        super().__init__(key_bits, NARROW, style, "smallest")
        places = range(key_bits // WORD)
        write, ring = {"repeats": 1, "writes": 1}, {"repeats": 1, "writes": 1, "advances": 1, "clears": 1}
        self._program: dict[str, list[Word]] = {
            "wipe": [*[ring] * _RING, *({**write, "key_place": 1, "tap": n} for n in places), {"repeats": 1}],
            "idle": [{"idle": 1}],
            "key": [*({**write, "key_place": 1, "tap": n, "takes_key": 1} for n in places), {"ends": 1}],
            "load": [
                {
                    **ring,
                    "reads": 1,
                    "from_key": 1,
                    "tap": load.key_word,
                    "invert": load.invert,
                    "iv": load.iv,
                }
                for load in self._loads
            ],
            "step": _STEP,
        }
        self.timing = Timing(
            wipe=RomMicrocode.cycles(self._program["wipe"]) + 3,
            key_setup=3,
            iv_setup=2 * _RING + (INIT_STEPS + 1) * _CYCLES + 3,
            latency=1,
            block=_CYCLES,
        )

    def build(self, m: Module) -> None:
        go, keyed, ended, steps = flags("go keyed ended steps")
        code = RomMicrocode(m, self._program, go=go, reset=self.wiping)
        word, ahead, high = code.word, code.ahead, code.index
        taken = Signal(range(INIT_STEPS + 2))
        initialising, running = ~taken[-1], taken[-1] & taken[0]
        wanted = word.encrypts & running & ~ended

        waits = word.takes_key & ~self.key.valid | word.iv & ~self.iv.valid | wanted & ~transfers(self.i)
        m.d.comb += [
            go.eq(~waits),
            self.key.ready.eq(word.takes_key),
            self.iv.ready.eq(word.iv),
            steps.eq(word.starts),
        ]
        with m.If(word.takes_key):
            m.d.sync += keyed.eq(1)
        with m.If(transfers(self.i) & self.i.payload.last):
            m.d.sync += ended.eq(1)
        with m.If(word.mixes & ~running):
            m.d.sync += taken.eq(taken + 1)
        oldest = Signal(range(_RING))
        with m.If(go & word.advances & (high | word.mixes)):
            m.d.sync += oldest.eq(oldest + 1)
        with m.If(word.idle):
            m.d.sync += Cat(ended, taken, oldest).eq(0)

        with m.If(ahead.idle & self.key.valid):
            code.jump("key")
        with m.Elif(ahead.idle & self.iv.valid & keyed):
            code.jump("load")
        with m.Elif(ahead.idle | ahead.ends | ahead.mixes & ended):
            code.jump("idle")
        with m.Elif(ahead.mixes):
            code.jump("step")

        writer, reader = block_memory(m, 2 * _RING + self.key_bits // NARROW)
        read = reader.data
        f, feedback = self._machine(m, code, read, go)
        port = layers.any_of((word.takes_key, self.key.payload.data), (word.iv, self.iv.payload.data))
        fed = Mux(word.feeds, feedback, 0) ^ Mux(word.feeds & initialising, f, 0)
        m.d.comb += [
            reader.en.eq(go),
            reader.addr.eq(
                Cat(code.index_ahead, (Mux(ahead.from_key, 0, oldest) + ahead.tap)[:4], ahead.from_key)
            ),
            writer.en.eq(word.writes & go),
            writer.addr.eq(Cat(high, Mux(word.key_place, word.tap, oldest), word.key_place)),
            writer.data.eq(Mux(word.reads, read, 0) ^ word.invert.replicate(NARROW) ^ port ^ fed),
        ]
        self._encrypt(m, read ^ f, wanted=wanted)

    def _machine(self, m: Module, code: RomMicrocode, read: Value, go: Value) -> tuple[Value, Value]:
        """r1 and r2. Returns this cycle's halves of their output, and of the feedback from s0 and s11."""
        word, high = code.word, code.index
        r1, r2, f, feedback = (
            Signal(WORD, name=name, reset_less=True) for name in ("r1", "r2", "f", "feedback")
        )
        r2_half = layers.choose(high, words(r2, NARROW))
        carry = Signal()
        total, carry_out = layers.add(read, Mux(word.combines, r1[:NARROW], r2_half), carry)
        m.d.sync += carry.eq(carry_out & code.index_ahead)
        # The old r1 passes the S-boxes as the new one takes its place.
        substituted = layers.look_up(m, [SBOXES], high, r1[:NARROW], self.style)
        mixed = layers.apply(
            m, "mix", [MIX], Cat(layers.delay(m, "low", substituted), substituted), self.style
        )

        previous = Signal(NARROW, reset_less=True)
        whole = Cat(previous, read)
        with m.If(go):
            m.d.sync += previous.eq(read)
            with m.If(word.turns_r1):
                m.d.sync += shift_in(r1, Mux(word.combines, r1[:NARROW], total))
            with m.If(word.turns_f):
                m.d.sync += shift_in(f, Mux(word.combines, total ^ r2_half, f[:NARROW]))
            with m.If(word.gathers & high):
                m.d.sync += feedback.eq(Mux(word.divides, feedback ^ over_alpha(whole), times_alpha(whole)))
            with m.If(word.mixes):
                m.d.sync += r2.eq(mixed)
            with m.If(word.clears):
                m.d.sync += Cat(r1, r2, f, feedback).eq(0)
        return f[:NARROW], layers.choose(high, words(feedback, NARROW))
