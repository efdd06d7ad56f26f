"""The looped and unrolled profiles of any block cipher."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from math import gcd
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ...support.errors import CiphersliceError
from . import keys, layers
from .cells import Lookup, connect
from .cipher import BlockCore, Cipher, Op, Step
from .core import WORD, Queue, Timing, transfers
from .layers import delay
from .ledger import LINK_DEPTH, Ledger
from .microcode import PacedMicrocode, Word
from .style import Style

MOST_LANES = 8
_ADDER_STAGES = 2
_FETCH_STAGES = 3


def _add_words(m: Module, name: str, x: Value, key: Value, *, subtract: bool = False) -> Value:
    """Word by word, half a word in each stage; ``key`` must hold still."""
    half, sums = WORD // 2, []
    for n in range(len(x) // WORD):
        a, b = x.word_select(n, WORD), (~key if subtract else key).word_select(n, WORD)
        low, carry = layers.add(a[:half], b[:half], Const(subtract, 1))
        early = delay(m, f"{name}_low", Cat(low, a[half:], carry))
        sums += [early[:half], layers.add(early[half:WORD], b[half:], early[WORD])[0]]
    return delay(m, name, Cat(sums))


class _Route:
    """One direction's program, regrouped: an outer key, a key XORed in before each round, an outer key."""

    def __init__(self, steps: Sequence[Step], rounds: layers.Round) -> None:
        self.rounds = rounds
        first, *inner = steps
        if first.op == Op.XOR:
            self.head, self.inner, self.tail = None, [first, *inner[:-1]], replace(inner[-1], op=Op.XOR)
        else:
            self.head, self.inner, self.tail = first, [Step(Op.XOR), *inner[:-2]], inner[-1]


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
        self._lanes = lanes
        self._routes = [_Route(cipher.encrypt, cipher.forward), _Route(cipher.decrypt, cipher.inverse)]
        del self._routes[2 - encrypt_only :]
        route = self._routes[0]
        total = len(route.inner)
        self._rounds = total if rounds is None else rounds
        if not 1 <= self._rounds <= total:
            raise CiphersliceError(f"{cipher.name} can have 1 to {total} rounds in its loop, not {rounds}")
        if not 1 <= lanes <= MOST_LANES:
            raise CiphersliceError(f"a core can have 1 to {MOST_LANES} lanes, not {lanes}")
        self._describe(cipher, style, "smallest", *(route.rounds for route in self._routes))

        self._passes = -(-total // self._rounds)
        self._round_cycles = 1 + cipher.stages.substitution + cipher.stages.linear
        # If the ring's length shares no factor with the passes, no two blocks ever want the same place.
        self._ring = next(n for n in count(self._rounds * self._round_cycles) if gcd(n, self._passes) == 1)
        self._to_ring = 1 + _ADDER_STAGES * (route.head is not None)
        self._exit = (total - 1) % self._rounds
        in_ring = (self._passes - 1) * self._ring + (self._exit + 1) * self._round_cycles
        from_ring = (1 if route.tail.op == Op.XOR else _ADDER_STAGES) + (not encrypt_only)
        depth = self._to_ring + in_ring + from_ring
        self.queue = Queue(depth=depth, links=Ledger.links(depth, self._passes))

        self._chain = sorted({step.slot for step in self._static_steps() if step.slot is not None})
        self._program = self._routines(flush=depth + (LINK_DEPTH + 1) * self.queue.links + _FETCH_STAGES)
        self.timing = Timing(
            wipe=PacedMicrocode.cycles(self._program["wipe"]) + 1,
            key_setup=PacedMicrocode.cycles(self._program["schedule"]) + 4,
            latency=Ledger.latency(depth, self._passes),
            block=self._passes / lanes,
        )
        beat = {"data": cipher.block_bits * lanes}
        super().__init__(key={"data": WORD}, i=beat | ({} if encrypt_only else {"decrypt": 1}), o=beat)

    def _static_steps(self) -> list[Step]:
        """The steps whose keys sit in registers of their own. The first round's comes from the schedule's."""
        outer = [step for route in self._routes for step in (route.head, route.tail) if step]
        inner = [step for route in self._routes for step in route.inner]
        return outer + inner[1:] * (self._passes == 1)

    def _routines(self, flush: int) -> dict[str, list[Word]]:
        cipher, lasting = self._cipher, PacedMicrocode.lasting
        cycles = {Op.FORWARD: self._round_cycles, Op.ADD: _FETCH_STAGES + _ADDER_STAGES + 1}

        def word(step: Step) -> Word:
            wait = max(cycles.get(step.op, 0) - PacedMicrocode.SHORTEST, 0)
            return {step.op.name: 1, "wait": wait, **keys.fetch(cipher, step), **keys.store(step)}

        nothing = word(Step(Op.CLEAR))
        # The chain shifts from its far end first, so a key has to wait for the pulse to come back.
        static = [
            entry
            for slot in reversed(self._chain)
            for entry in lasting(len(self._chain), {**word(Step(Op.CLEAR, slot)), "shifts": 1})
        ]
        clears = [word(Step(Op.CLEAR, store=slot)) for slot in (0, *range(cipher.slots + 1))]
        return {
            "wipe": [*({**entry, "wipes": 1} for entry in clears), *static, *lasting(flush, nothing)],
            "idle": [{**nothing, "idle": 1, "run": 1}],
            "schedule": [*map(word, cipher.schedule), *static, {**nothing, "run": 1, "finishes": 1}],
        }

    def build(self, m: Module) -> None:
        cipher = self._cipher
        resume, pending, keyed = Signal(), Signal(), Signal()
        code = PacedMicrocode(m, self._program, resume=resume)
        word = self._word = code.word

        def at_end(field: str) -> Value:
            pulse = Signal(name=f"{field}_pulse")
            m.d.sync += pulse.eq(code.due & word[field])
            return pulse

        wipes = delay(m, "wipes", word.wipes)
        key = keys.KeyRegister(m, self.key, cipher.key_bits, rotate=at_end("rotate_key"), clear=wipes)
        with m.If(transfers(self.key)):
            m.d.sync += [keyed.eq(0), pending.eq(key.last_beat)]
        with m.If(at_end("finishes")):
            m.d.sync += [keyed.eq(1), pending.eq(0)]

        self._phase = Signal(range(self._passes), name="phase")
        m.d.sync += self._phase.eq(Mux(word.run & (self._phase != self._passes - 1), self._phase + 1, 0))
        state = Signal(cipher.block_bits, reset_less=True)
        self._store = {"write": at_end("write"), "slot": delay(m, "store", word.store), "data": state}
        operand = delay(m, "operand", Mux(wipes, 0, self._operand(m, key.value)))
        self._load_chain(m, operand, code.due)

        result = Signal(len(self.o.payload.data))
        m.d.comb += result.eq(self._datapath(m, state, operand, moves=delay(m, "moves", code.due | word.run)))
        assert self.queue is not None
        ledger = Ledger(
            m,
            self.i,
            self.o,
            result,
            depth=self.queue.depth,
            period=self._passes,
            reset=self.wiping,
            wiped=word.idle,
        )
        m.d.comb += [
            resume.eq(pending & ledger.drained),
            self.key.ready.eq(word.idle & ~pending),
            self.i.ready.eq(self._by_pass(m, "vacant", [1], 0) & keyed & ledger.room),
        ]

    def _by_pass(self, m: Module, name: str, values: Sequence[int], age: int, idle: Value | int = 0) -> Value:
        """A register that holds ``values[n]`` when a block is ``age`` cycles old, plus ``n`` times round."""
        table = [0] * self._passes
        for laps, value in enumerate(values):
            # The first block can enter as soon as the word that starts the phase has ended.
            table[(PacedMicrocode.SHORTEST + age + laps * self._ring - 1) % self._passes] = value
        width = max(max(values).bit_length(), 1)
        by_phase = (
            connect(m, f"{name}_table", Lookup(table, width), self._phase)
            if self._passes > 1
            else Const(table[0], width)
        )
        return delay(m, name, Mux(self._word.run, by_phase, idle))

    def _read(self, m: Module, name: str, steps: Sequence[Step], age: int, slot: Value) -> Value:
        """The key of each pass, a cycle before a block is ``age`` cycles old. Outside a run, ``slot``."""
        fetches = [keys.fetch(self._cipher, step) for step in steps]
        fetches += fetches[-1:] * (self._passes - len(fetches))
        memory = keys.RoundKeys(m, name, self._cipher, **self._store)
        slots = [fetch["slot"] for fetch in fetches]
        m.d.comb += memory.slot.eq(self._by_pass(m, f"{name}_slot", slots, age - 2, slot))
        read = delay(m, f"{name}_read", memory.value)
        if not any(step.turned for step in steps):
            return read
        turned = self._by_pass(m, f"{name}_turned", [fetch["turned"] for fetch in fetches], age - 1)
        return Mux(turned, keys.turn(self._cipher, read), read)

    def _operand(self, m: Module, key: Value) -> Value:
        """The schedule's operand, and in a run the key of the ring's first round."""
        cipher, word = self._cipher, self._word
        read = self._read(m, "round_keys", self._routes[0].inner[:: self._rounds], self._to_ring, word.slot)
        selected = delay(m, "constant_bits", word.constant)
        constant = delay(m, "constant", layers.combine(selected, cipher.constants, cipher.block_bits))
        taken = Mux(delay(m, "takes_key", word.TAKE_KEY), key[: cipher.block_bits], 0)
        return read ^ constant ^ taken

    def _load_chain(self, m: Module, source: Value, due: Value) -> None:
        """The static keys are a shift register, so that each is wired only to its neighbours."""
        word = self._word
        started = delay(m, "started", due, 1 + _FETCH_STAGES)
        pulse = started & word.shifts
        self._static = {slot: Signal.like(source, name=f"key{slot}", reset_less=True) for slot in self._chain}
        registers = list(self._static.values())
        for register, before in reversed(list(zip(registers, [source, *registers], strict=False))):
            pulse = delay(m, f"{register.name}_shifts", pulse)
            with m.If(pulse):
                m.d.sync += register.eq(before)

    def _static_key(self, step: Step) -> Value:
        if step.slot is None:
            return Const(0, self._cipher.block_bits)
        key = self._static[step.slot]
        return keys.turn(self._cipher, key) if step.turned else key

    def _round_key(self, m: Module, name: str, route: _Route, place: int) -> Value:
        steps = route.inner[place :: self._rounds]
        if self._passes == 1:
            return self._static_key(steps[0])
        age = self._to_ring + place * self._round_cycles
        return delay(m, f"{name}_key", self._read(m, name, steps, age, Const(self._cipher.slots)))

    def _outer(self, m: Module, name: str, step: Step | None, x: Value) -> Value:
        if step is None:
            return x
        if step.op == Op.XOR:
            return delay(m, name, x ^ self._static_key(step))
        return _add_words(m, name, x, self._static_key(step), subtract=step.op == Op.SUBTRACT)

    def _datapath(self, m: Module, state: Signal, operand: Value, *, moves: Value) -> Value:
        """Each direction and lane has a ring of its own; the first also runs the key schedule."""
        cipher, width = self._cipher, self._cipher.block_bits
        entering = delay(m, "entering", Mux(delay(m, "open", self._word.run), self.i.payload.as_value(), 0))
        returns = self._by_pass(m, "returns", [laps > 0 for laps in range(self._passes)], self._to_ring)
        results = []
        for direction, route in zip(("forward", "inverse"), self._routes, strict=False):
            round_keys = [
                operand if (direction, n) == ("forward", 0) else self._round_key(m, f"{direction}{n}", route, n)
                for n in range(self._rounds)
            ]
            lanes = []
            for lane in range(self._lanes):
                name = f"{direction}_lane{lane}"
                first = state if name == "forward_lane0" else Signal(width, name=name, reset_less=True)
                ends: list[Value] = []
                for n, key in enumerate(round_keys):
                    x = delay(m, f"{name}_keyed{n}", ends[-1] ^ key) if ends else first
                    ends.append(layers.pipeline(m, f"{name}_{n}", route.rounds, x, self.style, cipher.stages))
                head = self._outer(m, f"{name}_head", route.head, entering.word_select(lane, width))
                back = delay(m, f"{name}_back", ends[-1], self._ring - self._rounds * self._round_cycles)
                if first is state:
                    following = self._accumulate(m, state, operand, head, ends[0], back, returns)
                    m.d.sync += state.eq(Mux(moves, following, state))
                else:
                    m.d.sync += first.eq((Mux(returns, back, head) if self._passes > 1 else head) ^ round_keys[0])
                lanes.append(self._outer(m, f"{name}_tail", route.tail, ends[self._exit]))
            results.append(Cat(lanes))
        if len(results) == 1:
            return results[0]
        assert self.queue is not None
        decrypts = delay(m, "decrypts", entering[-1], self.queue.depth - 2)
        return delay(m, "chosen", layers.choose(decrypts, results))

    def _accumulate(
        self, m: Module, state: Signal, operand: Value, head: Value, first: Value, back: Value, returns: Value
    ) -> Value:
        """The next ``state``, given a new block, the ring's first round and the ring's end."""
        word: Any = self._word
        sources = [(self._by_pass(m, "enters", [1], self._to_ring), head)]
        sources += [(delay(m, "forwards", word.FORWARD), first)] + [(returns, back)] * (self._passes > 1)
        sources += [(delay(m, "xors", word.XOR), state)] if self._uses(Op.XOR) else []
        value = layers.any_of(*sources) ^ operand
        if self._uses(Op.ADD):
            value = Mux(delay(m, "adds", word.ADD), _add_words(m, "sum", state, operand), value)
        return value

    def _uses(self, op: Op) -> bool:
        return any(step.op == op for step in self._cipher.schedule)
