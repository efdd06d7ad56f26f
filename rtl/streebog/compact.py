"""Streebog 32 bits at a time."""

from amaranth import Module, Mux, Signal

from ..common.core import NARROW, Place, StateMap, Timing, flags, transfers
from ..common.microcode import RomMicrocode, Word
from ..common.narrow import FIELDS, NarrowMachine, Source
from ..common.padding import Padder
from ..common.style import Style
from .definition import BITS, BLOCK, CONSTANTS, LENGTH, LPS, SIZE, TOTAL, H, StreebogCore

_WORDS = BITS // NARROW
_H, _LENGTH, _TOTAL, _BLOCK, _KEY, _DATA = _SLOTS = range(6)


def _routines(machine: NarrowMachine) -> dict[str, list[Word]]:
    sweep, (sboxes, *others) = machine.sweep, LPS

    def lps(before: Word) -> list[Word]:
        return [
            *machine.layer(sboxes, before=before),
            *(word for layer in others for word in machine.layer(layer)),
        ]

    def close_with(slot: int, *also_zeroed: int) -> list[Word]:
        zeroing = [*(sweep(write=other) for other in also_zeroed), sweep(write=slot, to_compress=1)]
        return [sweep(read=slot, blank=1), sweep(write=_BLOCK, blank=1), *zeroing]

    # The key and the data take turns in the state; each is written out as the other is read in.
    rounds = [
        word
        for n, constant in enumerate(CONSTANTS)
        for word in lps(sweep(read=_DATA if n else _BLOCK, write=_KEY))
        + lps(sweep(read=_KEY, write=_DATA, constant=constant, blank=1))
    ]
    half = {"repeats": _WORDS // 2 - 1}
    second_half = {**sweep(read=_H, blank=1), **half, "address": _H * _WORDS + _WORDS // 2}
    return {
        "wipe": [{**word, "wipes": 1} for word in machine.wipe(len(_SLOTS))],
        "gather": [sweep(source=Source.PORT, gathers=1), sweep(write=_BLOCK, gathered=1)],
        "seed": [sweep(blank=1, seeds=1), sweep(write=_H)],
        "compress": [
            {"starts": 1},
            sweep(read=_H, blank=1),
            *lps(sweep(read=_LENGTH)),
            *rounds,
            *(sweep(read=slot) for slot in (_DATA, _BLOCK, _H)),
            sweep(write=_H, read=_LENGTH, blank=1, compressed=1),
        ],
        "tally": [
            sweep(sums=1, adds_size=1),
            sweep(write=_LENGTH, read=_TOTAL, blank=1),
            sweep(read=_BLOCK, sums=1),
            sweep(write=_TOTAL, tallied=1),
        ],
        "length": close_with(_LENGTH),
        # The length is zero already, but a proof from any state cannot know that.
        "total": close_with(_TOTAL, _LENGTH),
        # The short digest is loaded twice over, so that both sizes start after the same delay.
        "short": [second_half, {**second_half, "to_half": 1}],
        "long": [sweep(read=_H, blank=1), {**half, "emits": 1}],
        "half": [{"repeats": _WORDS // 2 - 2, "emits": 1}, {"emits": 1, "last": 1}],
    }


class CompactStreebog(StreebogCore):
    """The hash's state and the program are in block RAM. A block is gathered after the last is done."""

    state_map = StateMap(
        "starts",
        (
            *(
                Place("memory", (offset,), range(slot * _WORDS, (slot + 1) * _WORDS))
                for slot, offset in ((_H, H), (_LENGTH, LENGTH), (_TOTAL, TOTAL), (_BLOCK, BLOCK))
            ),
            Place("block_size", (SIZE,)),
        ),
    )

    def __init__(self, *, style: Style | None = None) -> None:
        self._machine = NarrowMachine(BITS, LPS, sum_bits=BITS)
        self._program = _routines(self._machine)
        cycles = {name: RomMicrocode.cycles(words) for name, words in self._program.items()}
        block = cycles["gather"] + cycles["compress"] + cycles["tally"]
        closing = cycles["length"] + cycles["total"] + 2 * cycles["compress"]
        self.timing = Timing(
            wipe=cycles["wipe"] + 2, latency=2 * block + cycles["seed"] + closing + _WORDS, block=block
        )
        super().__init__(NARROW, style, "smallest")

    def build(self, m: Module) -> None:
        go, starts, fresh, short, ended = flags("go starts fresh short ended")
        closings = Signal(2)
        code = RomMicrocode(m, self._program, FIELDS, go=go, reset=self.wiping)
        word, ahead = code.word, code.ahead

        padder = Padder(m, self.i, wanted=word.gathers, words=_WORDS, marker=1)
        bits = Mux(ahead.adds_size & (code.index_ahead == 0), padder.size.shift_left(3), 0)
        # The short digest starts from 01 in every byte, and is the second half of h.
        extra = bits | Mux(ahead.seeds & short, 0x01010101, 0)
        lowest = self._machine.build(
            m, code, self.style, slots=len(_SLOTS), go=go, port=padder.word, extra=extra
        )
        beat = self.o.payload
        with m.If(word.emits):
            m.d.comb += [self.o.valid.eq(1), beat.data.eq(lowest), beat.keep.eq(-1), beat.last.eq(word.last)]
        m.d.comb += [
            go.eq(~(word.gathers & ~padder.strobe | self.o.valid & ~self.o.ready)),
            starts.eq(word.starts),
        ]

        with m.If(fresh & transfers(self.i) & (code.index == 0)):
            m.d.sync += short.eq(~self.i.payload.variant)
        with m.If(padder.ends_message):
            m.d.sync += ended.eq(1)
        with m.If(word.starts):
            m.d.sync += fresh.eq(0)
        with m.If(word.to_compress & (code.index == 0)):
            m.d.sync += closings.eq(closings + 1)
        with m.If(word.wipes):
            m.d.sync += [fresh.eq(1), ended.eq(0), closings.eq(0)]

        for routine, condition in {
            "compress": ahead.gathered & ~fresh | ahead.to_compress,
            "gather": ahead.tallied & ~ended,
            "total": ahead.compressed & closings[0],
            "short": ahead.compressed & closings[1] & short,
            "long": ahead.compressed & closings[1] & ~short,
            "half": ahead.to_half,
            "wipe": ahead.last,
        }.items():
            with m.If(condition):
                code.jump(routine)
