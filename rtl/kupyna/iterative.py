"""Kupyna with one whole round."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..common import digest, layers
from ..common.core import WORD, Place, StateMap, Timing, flags, words
from ..common.microcode import Microcode, Word
from ..common.padding import LengthPadder
from ..common.style import Style
from .definition import BLOCK, COUNT, H, KupynaCore


def _compression(rounds: int) -> list[Word]:
    """Even steps give P's next input, and odd ones Q's. The first also takes the block before to its end."""
    steps: list[Word] = [
        {"runs": 1, **({"adds": 1, "q_round": n // 2} if n % 2 else {"xors": 1, "p_round": n // 2})}
        for n in range(2 * rounds)
    ]
    steps[0] = {**steps[0], "merges": 1, "flushes": 1, "knows_block": 1}
    steps[1] = {**steps[1], "saves": 1, "starts": 1}
    steps[-1] = {**steps[-1], "knows_chain": 1}
    return [*steps, {"runs": 1, "knows_block": 1, "knows_result": 1, "ends": 1}]


class IterativeKupyna(KupynaCore):
    """One round in two stages serves P and Q in turn, while the next block is gathered."""

    def __init__(self, digest_bits: int, *, style: Style | None = None) -> None:
        super().__init__(digest_bits, WORD, style, "shallowest")
        steps = 2 * self.rounds + 1
        self.timing = Timing(wipe=4, latency=self.columns + 2 + 3 * steps, block=steps)
        self._first_constant = sum(column << 4 + WORD * column for column in range(self.columns))
        places = Place("state", (H, BLOCK), constant=self._first_constant), Place("known", (BLOCK,))
        self.state_map = StateMap("starts", (*places, Place("blocks", (COUNT,))))

    def build(self, m: Module) -> None:
        erase = {"erases": 1, "flushes": 1}
        code = Microcode(
            m,
            {
                "erase": [erase, {**erase, "saves": 1, "seeds": 1}, {"runs": 1, "flushes": 1, "erased": 1}],
                "wait": [{"knows_block": 1, "knows_state": 1, "ends": 1}],
                "compress": _compression(self.rounds),
                "digest": [{"emits": 1}],
            },
        )
        word = code.word
        state, block = (Signal(self.block_bits, name=name, reset_less=True) for name in ("state", "block"))
        gathering, loaded, padded_all, closing, finishing, starts = flags(
            "gathering loaded padded_all closing finishing starts"
        )
        m.d.comb += starts.eq(word.starts)
        leaves = digest.unload(m, self.o, state[-self.digest_bits :], when=word.emits)
        with m.If(word.ends & finishing):
            code.jump("digest")
        with m.Elif(word.ends & loaded):
            code.jump("compress")
        with m.Elif(word.ends):
            code.jump("wait")
        with m.Elif(leaves):
            code.jump("erase")
        with m.Elif(~word.emits):
            code.step()

        padder = LengthPadder(
            m, self.i, wanted=gathering, words=self.columns, counts=starts, clear=word.erases
        )
        padded = layers.delay(m, "padded", Mux(gathering, padder.word, 0))
        arrives, completes = flags("arrives completes")
        m.d.sync += [arrives.eq(padder.strobe), completes.eq(padder.ends_block)]
        layers.load(m, block, Cat(block[WORD:], padded), enable=arrives, clear=word.flushes)
        with m.If(padder.ends_block):
            m.d.sync += [gathering.eq(0), padded_all.eq(padder.ends_message)]
        with m.If(completes):
            m.d.sync += loaded.eq(1)
        # The step that makes the output follows the last block, and has a block of zeros.
        with m.If(word.merges):
            m.d.sync += [gathering.eq(~padded_all), loaded.eq(padded_all)]
            m.d.sync += [closing.eq(padded_all), finishing.eq(closing)]
        with m.If(word.erased):
            m.d.sync += [gathering.eq(1), Cat(loaded, padded_all, closing, finishing).eq(0)]
        self._compress(m, word, state, block)

    def _compress(self, m: Module, word: Any, state: Signal, block: Value) -> None:
        """After the last step ``state`` is P's result XORed with the chaining value, and Q's is on its way.

        ``known`` is what joins the next result. It is a register, as a select would reach that path too late.
        """
        chain = Signal.like(state, name="chain")
        known = Signal.like(state, name="known")
        with m.If(word.saves):
            m.d.sync += chain.eq(state ^ known ^ self._first_constant)
        *before, mix = self.layers
        substituted = layers.substitute(m, before, state, self.style, enable=word.runs, clear=word.flushes)
        mixed = layers.mix_with(m, mix, substituted, known, self.style)
        stored = layers.any_of(
            (word.knows_state, state), (word.knows_chain, chain), (word.seeds, Const(self.seed))
        )
        stored ^= Mux(word.knows_block, block, 0)
        m.d.sync += known.eq(layers.xor_in(m, "known", stored, word.knows_result, [mixed], self.style))
        columns = (
            (x + self.added(column, word.adds, word.q_round))[:WORD]
            ^ self.xored(column, word.xors, word.p_round)
            for column, x in enumerate(words(mixed))
        )
        layers.load(m, state, Cat(columns), enable=word.runs, clear=word.erases)
