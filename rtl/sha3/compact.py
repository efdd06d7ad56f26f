"""SHA-3 a lane at a time."""

from collections.abc import Iterator
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value

from ..common import digest, layers
from ..common.cells import Lookup, connect
from ..common.core import NARROW, Place, StateMap, Timing, flags
from ..common.microcode import RomMicrocode, Word
from ..common.narrow import block_memory
from ..common.style import Style
from .definition import CONSTANTS, LANE, LANES, MOVES, ROUNDS, Sha3Core, spread

_ROWS = 64
_MOVED, _PARITY, _TURNED_PARITY = 32, 25, 57
"""First rows in the memory, which starts with the state."""
_LANDING: list[Word] = [{"repeats": 2}]
"""Until the last write can be read."""


def _word(read: int, write: int | None = None, **fields: int) -> Word:
    """XOR a row with the accumulator. The result can be kept there, and can be turned and written."""
    return {"address": read, "reads": 1, "target": write or 0, "writes": write is not None, **fields}


def _round() -> Iterator[Word]:
    for x in range(5):
        yield from (_word(x + 5 * y, blank=y == 0, keeps=1) for y in range(4))
        yield from (_word(x + 20, row + x, turn=turn) for turn, row in enumerate((_PARITY, _TURNED_PARITY)))
    # In this order, no word reads a row that is still on its way to the memory.
    for x in (1, 2, 3, 4, 0):
        yield _word(_PARITY + (x - 1) % 5, blank=1, keeps=1)
        yield _word(_TURNED_PARITY + (x + 1) % 5, keeps=1)
        yield from (_word(n, _MOVED + MOVES[n][0], turn=MOVES[n][1]) for n in range(x, LANES, 5))
    for start in (0, 10, 20, 5, 15):
        for x in range(-2, 5):
            lane = start + x if x >= 0 else None
            yield _word(_MOVED + start + (x + 2) % 5, lane, chi=1, iota=lane == 0)


def _rotate(value: Value, amount: Value, unit: int) -> Value:
    for place in range(len(amount)):
        value = Mux(amount[place], value.rotate_left(unit << place), value)
    return value


class CompactSha3(Sha3Core):
    """The state and the program are in block RAM, and each cycle reads one lane and writes one."""

    state_map = StateMap("starts", (Place("memory", (0,), range(LANES)),))

    def __init__(self, algorithm: str, *, style: Style | None = None) -> None:
        super().__init__(algorithm, NARROW, style)
        beats = self.digest_bits // NARROW
        emit = [
            word
            for n in range(beats)
            for word in (
                *[_word(n // 2, blank=1, keeps=1)] * (n % 2 == 0),
                {"emits": 1, "upper": n % 2, "last": n == beats - 1},
            )
        ]
        absorb = [
            word
            for lane in range(self.block_bits // LANE)
            for word in ({"gathers": 1, "repeats": 1}, _word(lane, lane, blank=1))
        ]
        erase = {"wipes": 1, "blank": 1, "keeps": 1}
        self._program: dict[str, list[Word]] = {
            "wipe": [erase, {**erase, "writes": 1, "repeats": _ROWS - 1}, {**erase, "repeats": 3}],
            "absorb": [*absorb, *_LANDING],
            "start": [{"starts": 1}],
            "round": [*_round(), {"repeats": 1}, {"ends": 1}],
            "emit": emit,
            # A jump is decided a word ahead, when that word's own beat has not yet been seen.
            "request": [{"asks": 1}, {"to_start": 1}],
        }
        cycles = {name: RomMicrocode.cycles(words) for name, words in self._program.items()}
        block = cycles["absorb"] + cycles["start"] + ROUNDS * cycles["round"]
        self.timing = Timing(wipe=cycles["wipe"] + 2, latency=2 * block + 1, block=block)

    def build(self, m: Module) -> None:
        go, starts, ended, last_round = flags("go starts ended last_round")
        code = RomMicrocode(m, self._program, go=go, reset=self.wiping)
        word, ahead = code.word, code.ahead
        asks = word.asks & self.extendable
        padder, more = self._pad(m, wanted=word.gathers, asks=asks)
        waits = word.gathers & ~padder.strobe | asks & ~self.i.valid | self.o.valid & ~self.o.ready
        m.d.comb += [go.eq(~waits), starts.eq(word.starts)]

        number = Signal(range(ROUNDS), name="round")
        with m.If(word.iota):
            m.d.sync += [
                number.eq(Mux(number == ROUNDS - 1, 0, number + 1)),
                last_round.eq(number == ROUNDS - 1),
            ]
        with m.If(padder.ends_message | word.wipes):
            m.d.sync += ended.eq(~word.wipes)
        for routine, condition in {
            "round": ahead.ends & ~last_round,
            "absorb": ahead.ends & last_round & ~ended,
            "wipe": ahead.last & ~more,
            "start": ahead.to_start,
        }.items():
            with m.If(condition):
                code.jump(routine)

        gathered = Signal(LANE, reset_less=True)
        clear = ~word.gathers
        layers.load(m, gathered, Cat(gathered[NARROW:], padder.word), enable=padder.strobe, clear=clear)
        constant = connect(m, "constants", Lookup([*CONSTANTS, *[0] * 8], 7), number)
        iota = layers.delay(m, "iota", Mux(ahead.iota, constant, 0))
        lane = self._datapath(m, code, gathered ^ spread(iota), go)
        halves = Mux(word.upper, lane[NARROW:], lane[:NARROW])
        digest.offer_word(m, self.o, halves, when=word.emits, last=word.last, size=self.digest_bits // 8)

    def _datapath(self, m: Module, code: RomMicrocode, extra: Value, go: Value) -> Value:
        """Returns the accumulator. For chi, that and ``before`` hold the last two lanes read."""
        word: Any = code.word
        writer, reader = block_memory(m, _ROWS, LANE)
        accumulator, before = (Signal(LANE, name=name, reset_less=True) for name in ("accumulator", "before"))
        m.d.comb += reader.addr.eq(code.ahead.address)
        # With `before` all ones, the row that was read has no effect.
        m.d.sync += before.eq(
            Mux(word.chi & code.ahead.chi, reader.data, 0) | (~code.ahead.reads).replicate(LANE)
        )
        result = Mux(word.blank, 0, accumulator) ^ reader.data & ~before
        with m.If(word.keeps | word.chi):
            m.d.sync += accumulator.eq(Mux(word.chi, before, result))

        def stage(name: str, value: Value) -> Signal:
            """These stop with the program, so that the state is the same however long a port has waited."""
            register = Signal(len(value), name=name, reset_less=True)
            with m.If(go):
                m.d.sync += register.eq(value)
            return register

        turn, target = stage("turn", word.turn), (word.target | code.index)[: len(writer.addr)]
        half_turned = stage("half_turned", _rotate(stage("entering", result ^ extra), turn[:3], 1))
        m.d.comb += [
            writer.data.eq(_rotate(half_turned, stage("byte_turn", turn[3:]), 8)),
            writer.addr.eq(stage("row", stage("target", target))),
            writer.en.eq(go & stage("lands", stage("writes", word.writes))),
        ]
        return accumulator
