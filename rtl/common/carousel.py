"""The timetable of the pipelined profiles: where each block is, in a ring that never stops."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from math import gcd

from amaranth import Module, Mux, Signal, Value

from .cells import Lookup, connect
from .cipher import Cipher, Op, Step
from .layers import Round, delay
from .microcode import PacedMicrocode
from .style import Style

ADDER_STAGES = 2


class Route:
    """One direction's program, regrouped: an outer key, a key XORed in before each round, an outer key."""

    def __init__(self, name: str, steps: Sequence[Step], round_layers: Round) -> None:
        self.name, self.layers = name, round_layers
        first, *rest = steps
        if first == Step(Op.XOR):  # The rounds take their own keys.
            self.head, self.inner, self.tail = None, rest, first
        elif first.op == Op.XOR:
            self.head, self.inner, self.tail = None, [first, *rest[:-1]], replace(rest[-1], op=Op.XOR)
        else:
            self.head, self.inner, self.tail = first, [Step(Op.XOR), *rest[:-2]], rest[-1]


class Shape:
    """Where a block is at each age, counted in cycles from its transfer."""

    def __init__(
        self, cipher: Cipher, routes: Sequence[Route], rounds: int, lanes: int, *, fast: bool
    ) -> None:
        self.cipher, self.routes, self.rounds, self.lanes = cipher, routes, rounds, lanes
        route = routes[0]
        self.passes = -(-len(route.inner) // rounds)
        unrolled = cipher.unrolled_stages if self.passes == 1 else None
        self.stages = unrolled[fast] if unrolled else cipher.stages
        self.round_cycles = 1 + self.stages.cycles
        # If the ring's length shares no factor with the passes, no two blocks ever want the same place.
        # A Feistel round fills its cycle, so the way back takes another.
        shortest = rounds * self.round_cycles + (cipher.feistel is not None)
        self.ring = next(n for n in count(shortest) if gcd(n, self.passes) == 1)
        # An unrolled core is so large that a block needs a cycle to reach its first round.
        self.travel = int(self.passes == 1 and route.head is None)
        self.to_ring = 1 + self.travel + ADDER_STAGES * (route.head is not None)
        self.exit = (len(route.inner) - 1) % rounds
        in_ring = (self.passes - 1) * self.ring + (self.exit + 1) * self.round_cycles
        from_ring = (1 if route.tail.op == Op.XOR else ADDER_STAGES) + (
            len(routes) > 1 and not cipher.feistel
        )
        self.depth = self.to_ring + in_ring + from_ring

        outer = [step for route in routes for step in (route.head, route.tail) if step]
        inner = (
            [step for route in routes for step in route.inner][1:]
            if self.passes == 1 and not cipher.feistel
            else []
        )
        self.chain = sorted({step.slot for step in outer + inner if step.slot is not None})
        """The slots whose keys sit in registers of their own."""


class Carousel:
    """What the datapaths share: the phase of the passes, and the way in."""

    def __init__(self, m: Module, shape: Shape, style: Style, code: PacedMicrocode) -> None:
        self._m, self._shape, self._style, self._code = m, shape, style, code
        self._phase = Signal(range(shape.passes), name="phase", reset_less=True)
        m.d.sync += self._phase.eq(Mux(code.word.run & (self._phase != shape.passes - 1), self._phase + 1, 0))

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

    def _admit(self, beat: Value) -> tuple[Value, Value]:
        """The beat as it reaches the ring, and whether a block that is going round has its place."""
        m, shape = self._m, self._shape
        shut = delay(m, "shut", ~self._code.word.run, 1 + (shape.passes == 1))
        entering = delay(m, "entering", Mux(shut, 0, beat))
        entering = delay(m, "travelling", entering, shape.travel)
        return entering, self.by_pass("returns", [laps > 0 for laps in range(shape.passes)], shape.to_ring)

    def result(self, beat: Value) -> Value:
        """What a beat that enters in its turn has become ``depth`` cycles later."""
        raise NotImplementedError
