"""The datapath of the pipelined profiles: rings of rounds that run free, and the keys that feed them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from math import gcd

from amaranth import Cat, Const, Module, Mux, Signal, Value

from . import keys, layers
from .cells import Lookup, connect
from .cipher import Cipher, Op, Step
from .core import WORD, words
from .layers import delay
from .microcode import PacedMicrocode
from .style import Style

ADDER_STAGES = 2
FETCH_STAGES = 3
"""From a control word to its operand."""


def _add_words(m: Module, name: str, x: Value, key: Value, *, subtract: bool = False) -> Value:
    """Word by word, half a word in each stage; ``key`` must hold still."""
    half, sums = WORD // 2, []
    for a, b in zip(words(x), words(~key if subtract else key), strict=True):
        low, carry = layers.add(a[:half], b[:half], Const(subtract, 1))
        early = delay(m, f"{name}_low", Cat(low, a[half:], carry))
        sums += [early[:half], layers.add(early[half:WORD], b[half:], early[WORD])[0]]
    return delay(m, name, Cat(sums))


class Route:
    """One direction's program, regrouped: an outer key, a key XORed in before each round, an outer key."""

    def __init__(self, name: str, steps: Sequence[Step], round_layers: layers.Round) -> None:
        self.name, self.layers = name, round_layers
        first, *rest = steps
        if first.op == Op.XOR:
            self.head, self.inner, self.tail = None, [first, *rest[:-1]], replace(rest[-1], op=Op.XOR)
        else:
            self.head, self.inner, self.tail = first, [Step(Op.XOR), *rest[:-2]], rest[-1]


class Shape:
    """Where a block is at each age, counted in cycles from its transfer."""

    def __init__(self, cipher: Cipher, routes: Sequence[Route], rounds: int, lanes: int) -> None:
        self.cipher, self.routes, self.rounds, self.lanes = cipher, routes, rounds, lanes
        route = routes[0]
        self.passes = -(-len(route.inner) // rounds)
        self.stages = (self.passes == lanes == 1 and cipher.fastest_stages) or cipher.stages
        self.round_cycles = 1 + self.stages.substitution + self.stages.linear
        # If the ring's length shares no factor with the passes, no two blocks ever want the same place.
        self.ring = next(n for n in count(rounds * self.round_cycles) if gcd(n, self.passes) == 1)
        # An unrolled core is so large that a block needs a cycle to reach its first round.
        self.travel = int(self.passes == 1 and route.head is None)
        self.to_ring = 1 + self.travel + ADDER_STAGES * (route.head is not None)
        self.exit = (len(route.inner) - 1) % rounds
        in_ring = (self.passes - 1) * self.ring + (self.exit + 1) * self.round_cycles
        from_ring = (1 if route.tail.op == Op.XOR else ADDER_STAGES) + (len(routes) > 1)
        self.depth = self.to_ring + in_ring + from_ring

        outer = [step for route in routes for step in (route.head, route.tail) if step]
        inner = [step for route in routes for step in route.inner][1:] if self.passes == 1 else []
        self.chain = sorted({step.slot for step in outer + inner if step.slot is not None})
        """The slots whose keys sit in registers of their own."""


class Rings:
    """A ring for each direction and lane. The first one's first round also runs the key schedule."""

    def __init__(
        self, m: Module, shape: Shape, style: Style, code: PacedMicrocode, key: Value, wipes: Value
    ) -> None:
        self._m, self._shape, self._style, self._code = m, shape, style, code
        cipher, word = shape.cipher, code.word
        self._phase = Signal(range(shape.passes), name="phase", reset_less=True)
        m.d.sync += self._phase.eq(Mux(word.run & (self._phase != shape.passes - 1), self._phase + 1, 0))
        self._state = Signal(cipher.block_bits, name="state", reset_less=True)
        self._store = {
            "write": code.at_end("write"),
            "slot": delay(m, "store", word.store),
            "data": self._state,
        }

        # In a run, the schedule's operand is the key of the first round.
        read = self._read("round_keys", shape.routes[0].inner[:: shape.rounds], shape.to_ring, word.slot)
        constant = layers.combine(
            delay(m, "constant_bits", word.constant), cipher.constants, cipher.block_bits
        )
        taken = Mux(delay(m, "takes_key", word.TAKE_KEY), key[: cipher.block_bits], 0)
        self._operand = delay(m, "operand", Mux(wipes, 0, read ^ delay(m, "constant", constant) ^ taken))
        self._static = self._load_chain()

    def by_pass(self, name: str, values: Sequence[int], age: int, otherwise: Value | int = 0) -> Value:
        """A register that, in a run, holds ``values[n]`` when a block is ``n`` times round past ``age``."""
        m, shape = self._m, self._shape
        table = [0] * shape.passes
        for laps, value in enumerate(values):
            # The first block can enter as soon as the word that starts the phase has ended.
            table[(PacedMicrocode.SHORTEST + age + laps * shape.ring - 1) % shape.passes] = value
        width = max(max(values).bit_length(), 1)
        by_phase = connect(m, f"{name}_table", Lookup(table, width), self._phase) if table[1:] else table[0]
        return delay(m, name, Mux(self._code.word.run, by_phase, otherwise))

    def _read(self, name: str, steps: Sequence[Step], age: int, slot: Value) -> Value:
        """The key of each pass, a cycle before a block reaches ``age``. Outside a run, that of ``slot``."""
        m, cipher = self._m, self._shape.cipher
        fetches = [keys.fetch(cipher, step) for step in steps]
        memory = keys.RoundKeys(m, name, cipher, **self._store)
        m.d.comb += memory.slot.eq(
            self.by_pass(f"{name}_slot", [fetch["slot"] for fetch in fetches], age - 2, slot)
        )
        read = delay(m, f"{name}_read", memory.value)
        if not any(step.turned for step in steps):
            return read
        turned = self.by_pass(f"{name}_turned", [fetch["turned"] for fetch in fetches], age - 1)
        return Mux(turned, keys.turn(cipher, read), read)

    def _load_chain(self) -> dict[int, Signal]:
        """The static keys are a shift register, so that each is wired only to its neighbours."""
        m, code = self._m, self._code
        static = {slot: Signal.like(self._operand, name=f"key{slot}") for slot in self._shape.chain}
        registers = list(static.values())
        pulse = delay(m, "started", code.due, 1 + FETCH_STAGES) & code.word.shifts
        for register, before in reversed(list(zip(registers, [self._operand, *registers], strict=False))):
            pulse = delay(m, f"{register.name}_shifts", pulse)
            with m.If(pulse):
                m.d.sync += register.eq(before)
        return static

    def _static_key(self, step: Step) -> Value:
        if step.slot is None:
            return Const(0, len(self._state))
        key = self._static[step.slot]
        return keys.turn(self._shape.cipher, key) if step.turned else key

    def _round_key(self, route: Route, place: int) -> Value:
        shape, name = self._shape, f"{route.name}{place}"
        steps = route.inner[place :: shape.rounds]
        if route is shape.routes[0] and place == 0:
            return self._operand
        if shape.passes == 1:
            return self._static_key(steps[0])
        age = shape.to_ring + place * shape.round_cycles
        return delay(self._m, f"{name}_key", self._read(name, steps, age, Const(shape.cipher.slots)))

    def _outer(self, name: str, step: Step | None, x: Value) -> Value:
        if step is None:
            return x
        if step.op == Op.XOR:
            return delay(self._m, name, x ^ self._static_key(step))
        return _add_words(self._m, name, x, self._static_key(step), subtract=step.op == Op.SUBTRACT)

    def result(self, beat: Value) -> Value:
        """What a beat that enters in its turn has become ``depth`` cycles later."""
        m, shape = self._m, self._shape
        shut = delay(m, "shut", ~self._code.word.run, 1 + (shape.passes == 1))
        entering = delay(m, "entering", Mux(shut, 0, beat))
        entering = delay(m, "travelling", entering, shape.travel)
        returns = self.by_pass("returns", [laps > 0 for laps in range(shape.passes)], shape.to_ring)
        results = []
        for route in shape.routes:
            round_keys = [self._round_key(route, place) for place in range(shape.rounds)]
            blocks = words(entering, len(self._state))[: shape.lanes]
            results.append(
                Cat(self._ring(route, lane, block, round_keys, returns) for lane, block in enumerate(blocks))
            )
        if len(results) == 1:
            return results[0]
        decrypts = delay(m, "decrypts", entering[-1], shape.depth - shape.travel - 2)
        return delay(m, "chosen", layers.choose(decrypts, results))

    def _ring(
        self, route: Route, lane: int, block: Value, round_keys: Sequence[Value], returns: Value
    ) -> Value:
        m, shape, name = self._m, self._shape, f"{route.name}_lane{lane}"
        schedules = route is shape.routes[0] and lane == 0
        first = self._state if schedules else Signal.like(self._state, name=name)
        ends: list[Value] = []
        for place, key in enumerate(round_keys):
            x = delay(m, f"{name}_keyed{place}", ends[-1] ^ key) if ends else first
            ends.append(layers.pipeline(m, f"{name}_{place}", route.layers, x, self._style, shape.stages))
        head = self._outer(f"{name}_head", route.head, block)
        sources = []
        if shape.passes > 1:
            sources = [
                (returns, delay(m, f"{name}_back", ends[-1], shape.ring - shape.rounds * shape.round_cycles))
            ]
        if schedules:
            self._accumulate([(self.by_pass("enters", [1], shape.to_ring), head), *sources], ends[0])
        else:
            m.d.sync += first.eq((Mux(*sources[0], head) if sources else head) ^ round_keys[0])
        return self._outer(f"{name}_tail", route.tail, ends[shape.exit])

    def _accumulate(self, sources: list[tuple[Value, Value]], rounded: Value) -> None:
        """Drive ``state`` from ``sources`` in a run, and otherwise by the schedule's steps."""
        m, word, state = self._m, self._code.word, self._state
        ops = {step.op for step in self._shape.cipher.schedule}
        sources = [*sources, (delay(m, "forwards", word.FORWARD), rounded)]
        if Op.XOR in ops:
            sources.append((delay(m, "xors", word.XOR), state))
        value = layers.any_of(*sources) ^ self._operand
        if Op.ADD in ops:
            value = Mux(delay(m, "adds", word.ADD), _add_words(m, "sum", state, self._operand), value)
        m.d.sync += state.eq(Mux(delay(m, "moves", self._code.due | word.run), value, state))
