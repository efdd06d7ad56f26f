"""The datapath of the pipelined profiles for a Feistel cipher."""

from amaranth import Cat, Const, Module, Mux, Signal, Value

from . import keys, layers
from .carousel import Carousel, Shape
from .core import words
from .layers import delay
from .microcode import PacedMicrocode
from .style import Style


class FeistelRings(Carousel):
    """A ring for each lane, a round a cycle. Both directions share it, and each block picks its own keys.

    The schedule may only move the key into its slots, and the first two rounds' keys suit both directions.
    """

    def __init__(
        self, m: Module, shape: Shape, style: Style, code: PacedMicrocode, key: Value, wipes: Value
    ) -> None:
        super().__init__(m, shape, style, code)
        cipher = shape.cipher
        assert cipher.feistel is not None
        self._feistel = cipher.feistel
        state, *self._slots = (
            Signal(cipher.block_bits, name=name, reset_less=True)
            for name in ("state", *(f"key{slot}" for slot in range(cipher.slots)))
        )
        layers.load(m, state, key[: len(state)], enable=code.at_end("TAKE_KEY"), clear=wipes)
        writes = code.due & code.word.write
        for slot, register in enumerate(self._slots):
            pulse = delay(m, f"{register.name}_writes", writes & (code.word.store == slot))
            layers.load(m, register, state, enable=pulse, clear=delay(m, "clears", wipes))

    def _round_key(self, place: int, decrypts: Value) -> Value:
        """``decrypts`` is of the block that is two cycles from this round."""
        m, shape = self._m, self._shape
        wanted = [
            [(step.slot or 0, step.turned) for step in route.inner[place :: shape.rounds]]
            for route in shape.routes
        ]
        choices = sorted({choice for laps in wanted for choice in laps})

        def number(direction: int) -> Value:
            numbers = list(map(choices.index, wanted[direction]))
            if len(set(numbers)) == 1:
                return Const(numbers[0])
            return self.by_pass(f"round{place}_key{direction}", numbers, shape.to_ring + place - 1)

        select = Signal(range(len(choices)), name=f"round{place}_select", reset_less=True)
        m.d.sync += select.eq(Mux(decrypts, number(-1), number(0)) if wanted[0] != wanted[-1] else number(0))
        stored = (
            keys.turn(shape.cipher, self._slots[slot]) if turned else self._slots[slot]
            for slot, turned in choices
        )
        halves = [key[: len(key) // 2] for key in stored]
        return delay(m, f"round{place}_key", layers.choose(select, halves))

    def result(self, beat: Value) -> Value:
        m, shape, feistel = self._m, self._shape, self._feistel
        entering, returns = self._admit(beat)
        headings = Signal(shape.ring, reset_less=True)
        if len(shape.routes) > 1:
            m.d.sync += headings.eq(Cat(Mux(returns, headings[-1], entering[-1]), headings))
        else:
            m.d.sync += headings.eq(0)
        round_keys = [
            self._round_key(place, headings[(place - 2) % shape.ring]) for place in range(shape.rounds)
        ]
        results = []
        for lane, block in enumerate(words(entering, shape.cipher.block_bits)[: shape.lanes]):
            name = f"lane{lane}"
            first = Signal(len(block), name=name, reset_less=True)
            ends: list[Value] = []
            for place, key in enumerate(round_keys):
                x = delay(m, f"{name}_{place}_q", ends[-1]) if ends else first
                ends.append(feistel.round(m, f"{name}_{place}", x, key, self._style))
            head = feistel.enter(block)
            if shape.passes > 1:
                head = Mux(returns, delay(m, f"{name}_back", ends[-1], shape.ring - shape.rounds), head)
            m.d.sync += first.eq(head)
            results.append(delay(m, f"{name}_tail", feistel.leave(ends[shape.exit])))
        return Cat(results)
