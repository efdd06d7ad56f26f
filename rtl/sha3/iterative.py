"""SHA-3 with one whole round."""

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..common import digest, layers
from ..common.core import WORD, Place, StateMap, Timing, flags, words
from ..common.microcode import Microcode
from ..common.style import Style
from .definition import CONSTANTS, LANE, LANES, MOVES, ROUNDS, Sha3Core, spread


def _round(m: Module, state: Value, addend: Value, style: Style) -> Value:
    """Three LUTs deep. ``addend``, which is iota's constant and any block, has the last one's spare input."""
    planes = words(state, 5 * LANE)
    parity = layers.bitwise(m, "parity", lambda a, b, c, d, e: a ^ b ^ c ^ d ^ e, planes, style)
    left = parity.rotate_left(LANE)
    right = Cat(lane.rotate_left(1) for lane in words(parity.rotate_right(LANE)))
    terms = [state, left.replicate(5), right.replicate(5)]
    mixed = words(layers.bitwise(m, "theta", lambda a, b, c: a ^ b ^ c, terms, style))
    moved = {target: mixed[source].rotate_left(turn) for source, (target, turn) in MOVES.items()}
    rows = [Cat(moved[n - n % 5 + (n + step) % 5] for n in range(LANES)) for step in range(3)]
    return layers.bitwise(
        m,
        "chi",
        lambda a, b, c, k: a ^ ~b & c ^ k,
        [*rows, Cat(addend, Const(0, len(state) - len(addend)))],
        style,
    )


class IterativeSha3(Sha3Core):
    """A round a cycle, while the next block is gathered. That block enters with the last round.

    A round of zeros gives zeros, so the first block enters in the same way.
    """

    state_map = StateMap("starts", (Place("state", (0,)),), controls=("runs",))

    def __init__(self, algorithm: str, *, style: Style | None = None) -> None:
        super().__init__(algorithm, WORD, style)
        self.timing = Timing(wipe=3, latency=self.block_bits // WORD + 3 + 2 * ROUNDS, block=ROUNDS)

    def build(self, m: Module) -> None:
        # The words run a cycle ahead of the state, so that its wide controls come straight from registers.
        rounds = [{"runs": 1, "constant": constant} for constant in CONSTANTS[:-1]]
        code = Microcode(
            m,
            {
                "erase": [{"erases": 1}, {"erased": 1}],
                "first": [{"waits": 1}],
                "rounds": [
                    {**rounds[0], "took": 1},
                    {**rounds[1], "starts": 1},
                    *rounds[2:],
                    {"waits": 1, "constant": CONSTANTS[-1]},
                ],
                "digest": [{}, {"emits": 1}],
                "request": [{"asks": 1}],
            },
        )
        word = code.word
        state = Signal(LANE * LANES, reset_less=True)
        block, addend = (Signal(self.block_bits, name=name, reset_less=True) for name in ("block", "addend"))
        gathering, loaded, ended, absorbed, arrives, completes, starts, runs = flags(
            "gathering loaded ended absorbed arrives completes starts runs"
        )
        asks = word.asks & self.extendable
        padder, more = self._pad(m, wanted=gathering, asks=asks)
        takes, finishes = word.waits & loaded, word.waits & absorbed
        leaves = digest.unload(m, self.o, state[: self.digest_bits], when=word.emits)
        with m.If(takes | asks & self.i.valid):
            code.jump("rounds")
        with m.Elif(leaves & ~more):
            code.jump("erase")
        with m.Elif(finishes | leaves | ~(word.waits | word.emits | word.asks)):
            code.step()

        padded = layers.delay(m, "padded", Mux(gathering, padder.word, 0))
        erases = layers.delay(m, "erases", word.erases)
        m.d.sync += [arrives.eq(padder.strobe), completes.eq(padder.ends_block)]
        layers.load(m, block, Cat(block[WORD:], padded), enable=arrives, clear=erases)
        with m.If(padder.ends_block):
            m.d.sync += [gathering.eq(0), ended.eq(padder.ends_message)]
        with m.If(completes):
            m.d.sync += loaded.eq(1)
        with m.If(word.took):
            m.d.sync += [loaded.eq(0), gathering.eq(~ended), absorbed.eq(ended)]
        with m.If(word.erased):
            m.d.sync += [gathering.eq(1), ended.eq(0), absorbed.eq(0)]

        m.d.comb += starts.eq(word.starts)
        m.d.sync += runs.eq(word.runs | takes | finishes)
        m.d.sync += addend.eq(Mux(takes, block, 0) ^ spread(word.constant))
        layers.load(m, state, _round(m, state, addend, self.style), enable=runs, clear=erases)
