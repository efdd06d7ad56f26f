"""The looped and unrolled profiles of any block cipher."""

from amaranth import Module, Signal

from ...support.errors import CiphersliceError
from . import keys
from .carousel import ADDER_STAGES, Route, Shape
from .cipher import BlockCore, Cipher, Op, Step
from .core import WORD, Queue, Timing, flags, transfers
from .feistel_rings import FeistelRings
from .layers import delay
from .ledger import LINK_DEPTH, Ledger
from .microcode import PacedMicrocode, Word
from .rings import FETCH_STAGES, Rings
from .style import Style

MOST_LANES = 8


class PipelinedCipher(BlockCore):
    """A ring of ``rounds`` pipelined rounds that blocks share; with every round in it, it is unrolled.

    Each beat is ``lanes`` blocks, the first lowest, and ``decrypt`` gives the direction of them all.
    ``i`` is ready once in every ``timing.block * lanes`` cycles, while the output queue has room.
    A block that enters with a key's first beat is the last under the old key.
    The new key's schedule starts once every earlier result has left.
    No output depends combinationally on an input.
    """

    def __init__(
        self,
        cipher: Cipher,
        *,
        rounds: int | None = None,
        lanes: int = 1,
        encrypt_only: bool = False,
        style: Style | None = None,
    ) -> None:
        routes = [
            Route("forward", cipher.encrypt, cipher.forward),
            Route("inverse", cipher.decrypt, cipher.inverse),
        ]
        del routes[2 - encrypt_only :]
        total = len(routes[0].inner)
        if rounds is not None and not 1 <= rounds <= total:
            raise CiphersliceError(f"{cipher.name} can have 1 to {total} rounds in its loop, not {rounds}")
        if not 1 <= lanes <= MOST_LANES:
            raise CiphersliceError(f"a core can have 1 to {MOST_LANES} lanes, not {lanes}")
        self._describe(cipher, style, "smallest", *(route.layers for route in routes))
        self._shape = shape = Shape(cipher, routes, rounds or total, lanes, fast=self.style.fast)
        links = Ledger.links(shape.depth, shape.passes)
        self.queue = Queue(depth=shape.depth, links=links, capacity=LINK_DEPTH * links)
        self._program = self._routines(flush=FETCH_STAGES + shape.depth + (LINK_DEPTH + 1) * links)
        self.timing = Timing(
            wipe=PacedMicrocode.cycles(self._program["wipe"]) + 3,
            key_setup=PacedMicrocode.cycles(self._program["schedule"]) + PacedMicrocode.SHORTEST,
            latency=shape.depth + 2 * links,
            block=shape.passes / lanes if shape.passes % lanes else shape.passes // lanes,
        )
        beat = {"data": cipher.block_bits * lanes}
        super().__init__(key={"data": WORD}, i=beat | ({} if encrypt_only else {"decrypt": 1}), o=beat)

    def _routines(self, flush: int) -> dict[str, list[Word]]:
        cipher, chain, lasting = self._cipher, self._shape.chain, PacedMicrocode.lasting
        round_cycles = self._shape.round_cycles + self._shape.stages.open_end
        cycles = {Op.FORWARD: round_cycles, Op.ADD: FETCH_STAGES + ADDER_STAGES + 1}

        def word(step: Step) -> Word:
            fields = {step.op.name: 1, **keys.fetch(cipher, step), **keys.store(step)}
            return lasting(cycles.get(step.op, 1), fields)[0]

        nothing = word(Step(Op.CLEAR))
        # The chain shifts from its far end first, so a key has to wait for the pulse to come back.
        static = [
            lasting(len(chain), {**word(Step(Op.CLEAR, slot)), "shifts": 1})[0] for slot in reversed(chain)
        ]
        clears = [{**word(Step(Op.CLEAR, store=slot)), "wipes": 1} for slot in (0, *range(cipher.slots + 1))]
        return {
            "wipe": [*clears, *static, *lasting(flush, nothing)],
            "idle": [{**nothing, "idle": 1, "run": 1}],
            "schedule": [*map(word, cipher.schedule), *static, {**nothing, "run": 1, "finishes": 1}],
        }

    def build(self, m: Module) -> None:
        shape = self._shape
        resume, pending, keyed, awake = flags("resume pending keyed awake")
        # The sequencer can be across the chip from the output, so it is reset late, and ignored until then.
        wiped = delay(m, "wiped", self.wiping)
        m.d.sync += awake.eq(~wiped)
        code = PacedMicrocode(m, self._program, resume=resume, reset=delay(m, "restarts", wiped))
        wipes, idle = delay(m, "wipes", code.word.wipes), code.word.idle & awake
        rotate = code.at_end("rotate_key")
        key = keys.KeyRegister(m, self.key, self.key_bits, rotate=rotate, clear=wipes, buffers=code.word.idle)
        with m.If(transfers(self.key)):
            m.d.sync += [keyed.eq(0), pending.eq(key.last_beat)]
        with m.If(code.at_end("finishes") & awake):
            m.d.sync += [keyed.eq(1), pending.eq(0)]

        rings = (FeistelRings if self._cipher.feistel else Rings)(
            m, shape, self.style, code, key.value, wipes
        )
        result = Signal(len(self.o.payload.data))
        m.d.comb += result.eq(rings.result(self.i.payload.as_value()))
        ledger = Ledger(
            m,
            self.i,
            self.o,
            result,
            depth=shape.depth,
            period=shape.passes,
            reset=self.wiping,
            wiped=idle,
        )
        m.d.comb += [
            resume.eq(pending & ledger.drained),
            self.key.ready.eq(idle & ~pending),
            self.i.ready.eq(rings.by_pass("vacant", [1], 0) & keyed & ledger.room),
        ]
