"""The datapath of the pipelined profiles: rings of rounds that run free, and the keys that feed them."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal, Value

from . import keys, layers
from .carousel import Carousel, Route, Shape
from .cipher import Op, Step
from .core import WORD, words
from .layers import delay
from .microcode import PacedMicrocode
from .style import Style

FETCH_STAGES = 3
"""From a control word to its operand."""
_COMPACT_BITS = 128
"""A wider state spans the chip, so a LUT that joined two of its selects would cost a second crossing."""


def _add_words(m: Module, name: str, x: Value, key: Value, *, subtract: bool = False) -> Value:
    """Word by word, half a word in each stage; ``key`` must hold still."""
    half, sums = WORD // 2, []
    for a, b in zip(words(x), words(~key if subtract else key), strict=True):
        low, carry = layers.add(a[:half], b[:half], Const(subtract, 1))
        early = delay(m, f"{name}_low", Cat(low, a[half:], carry))
        sums += [early[:half], layers.add(early[half:WORD], b[half:], early[WORD])[0]]
    return delay(m, name, Cat(sums))


class Rings(Carousel):
    """A ring for each direction and lane. The first one's first round also runs the key schedule."""

    def __init__(
        self, m: Module, shape: Shape, style: Style, code: PacedMicrocode, key: Value, wipes: Value
    ) -> None:
        super().__init__(m, shape, style, code)
        cipher, word = shape.cipher, code.word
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
        m, shape = self._m, self._shape
        entering, returns = self._admit(beat)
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
            rounded = delay(m, "rounded", ends[0], shape.stages.open_end)
            self._accumulate([(self.by_pass("enters", [1], shape.to_ring), head), *sources], rounded)
        else:
            m.d.sync += first.eq((Mux(*sources[0], head) if sources else head) ^ round_keys[0])
        return self._outer(f"{name}_tail", route.tail, ends[shape.exit])

    def _accumulate(self, sources: list[tuple[Value, Value]], rounded: Value) -> None:
        """Drive ``state`` from ``sources`` in a run, and otherwise by the schedule's steps."""
        m, word, state = self._m, self._code.word, self._state
        ops = {step.op for step in self._shape.cipher.schedule}
        if sources[-1][1] is rounded and len(state) > _COMPACT_BITS:
            laps = [lap > 0 for lap in range(self._shape.passes)]
            sources[-1] = self.by_pass("rounds", laps, self._shape.to_ring, word.FORWARD), rounded
        else:
            sources.append((delay(m, "forwards", word.FORWARD), rounded))
        if Op.XOR in ops:
            sources.append((delay(m, "xors", word.XOR), state))
        value = layers.any_of(*sources) ^ self._operand
        if Op.ADD in ops:
            value = Mux(delay(m, "adds", word.ADD), _add_words(m, "sum", state, self._operand), value)
        m.d.sync += state.eq(Mux(delay(m, "moves", self._code.due | word.run), value, state))
