"""Kupyna 32 bits at a time."""

from amaranth import Module, Mux

from ..common import digest
from ..common.core import NARROW, Place, StateMap, Timing, flags
from ..common.microcode import RomMicrocode, Word
from ..common.narrow import FIELDS, NarrowMachine, Source
from ..common.padding import LengthPadder
from ..common.style import Style
from .definition import BLOCK, COUNT, H, KupynaCore

_H, _BLOCK = _SLOTS = range(2)


class CompactKupyna(KupynaCore):
    """The hash's state and the program are in block RAM. A block is gathered after the last is done."""

    def __init__(self, digest_bits: int, *, style: Style | None = None) -> None:
        super().__init__(digest_bits, NARROW, style, "smallest")
        self._machine = machine = NarrowMachine(
            self.block_bits, self.layers, sum_bits=64, turn_bytes=-digest_bits % NARROW // 8
        )
        self._program = self._routines()
        cycles = {name: RomMicrocode.cycles(words) for name, words in self._program.items()}
        block = cycles["gather"] + cycles["p"] + cycles["q"]
        latency = 2 * block + cycles["close"] + cycles["p"] + cycles["align"]
        self.timing = Timing(wipe=cycles["wipe"] + 2, latency=latency, block=block)
        slots = (
            Place("memory", (offset,), range(slot * machine.words, (slot + 1) * machine.words))
            for slot, offset in ((_H, H), (_BLOCK, BLOCK))
        )
        self.state_map = StateMap("starts", (*slots, Place("blocks", (COUNT,))))

    def _routines(self) -> dict[str, list[Word]]:
        machine, (sboxes, *others) = self._machine, self.layers
        sweep, rest = machine.sweep, [word for layer in others for word in machine.layer(layer)]
        p, q = list[Word](), list[Word]()
        for n in range(self.rounds):
            p += [*machine.layer(sboxes, before=sweep(xors=1, p_round=n)), *rest]
            q += [sweep(sums=1, q_round=n), *machine.layer(sboxes), *rest]
        beats = -(-self.digest_bits // NARROW)
        # A digest that does not start on a word goes through the memory, which turns it.
        turn = [sweep(write=_BLOCK, turned=1), sweep(read=_BLOCK, blank=1)] * bool(self.digest_bits % NARROW)
        wipe = [*machine.wipe(len(_SLOTS)), sweep(blank=1, seeds=1), sweep(write=_H)]
        return {
            "wipe": [{**word, "wipes": 1} for word in wipe],
            "gather": [sweep(source=Source.PORT, gathers=1), sweep(write=_BLOCK)],
            "p": [{"starts": 1}, sweep(read=_BLOCK, blank=1), sweep(read=_H), *p, sweep(read=_H, after_p=1)],
            "q": [sweep(write=_H, read=_BLOCK, blank=1), *q, sweep(read=_H), sweep(write=_H, after_q=1)],
            "close": [sweep(blank=1, closes=1), sweep(write=_BLOCK, to_p=1)],
            "align": [*turn, {"repeats": machine.words - beats - 1}],
            "emit": [*[{"repeats": beats - 2, "emits": 1}] * (beats > 1), {"emits": 1, "last": 1}],
        }

    def build(self, m: Module) -> None:
        go, starts, ended, closing = flags("go starts ended closing")
        code = RomMicrocode(m, self._program, FIELDS, go=go, reset=self.wiping)
        word, ahead = code.word, code.ahead
        padder = LengthPadder(
            m, self.i, wanted=word.gathers, words=self._machine.words, counts=starts, clear=word.wipes
        )
        upper, column = code.index_ahead[0], code.index_ahead[1:]
        added = self.added(column, ahead.sums, ahead.q_round)
        seed = Mux(ahead.seeds & (code.index_ahead == 0), self.seed, 0)
        extra = Mux(
            upper, added[NARROW:], added[:NARROW] | self.xored(column, ahead.xors, ahead.p_round) | seed
        )
        lowest = self._machine.build(
            m, code, self.style, slots=len(_SLOTS), go=go, port=padder.word, extra=extra
        )
        digest.offer_word(m, self.o, lowest, when=word.emits, last=word.last, size=self.digest_bits // 8)
        m.d.comb += [
            go.eq(~(word.gathers & ~padder.strobe | self.o.valid & ~self.o.ready)),
            starts.eq(word.starts),
        ]

        with m.If(padder.ends_message):
            m.d.sync += ended.eq(1)
        with m.If(word.closes):
            m.d.sync += closing.eq(1)
        with m.If(word.wipes):
            m.d.sync += [ended.eq(0), closing.eq(0)]
        for routine, condition in {
            "align": ahead.after_p & closing,
            "gather": ahead.after_q & ~ended,
            "p": ahead.to_p,
            "wipe": ahead.last,
        }.items():
            with m.If(condition):
                code.jump(routine)
