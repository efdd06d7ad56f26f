"""The modes of a block cipher, around a core of any profile."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..common.core import Core, transfers
from . import field, rules
from .flight import Flight
from .intake import Intake
from .keys import Keys
from .pace import RELAXED_PERIOD, Pace, xor_of
from .protocol import ONE_PASS, SECTION_BITS
from .results import Results, markers
from .sequencer import Sequencer, flags_of
from .wrapper import Wrapper

_STANDARDS = {"kalyna": "dstu", "kuznyechik": "gost", "magma": "gost", "gost28147": "gost"}
_MOST_LENGTH_BITS = 48
_MGM_SLACK = 6
"""Cycles from the end of a product until the next factor is in place."""
_OWN_IN_FLIGHT = 4
"""Operations that the wrapper's registers hold, and the queue's spare word."""


def standard(core: Core) -> str:
    return _STANDARDS[core.family]


class BlockModes(Wrapper):
    """Each message on ``i`` gets one result on ``o``; `protocol` has their fields.

    A message is a header beat, which has the IV and chooses the mode, then its other parts in order.
    ``keep`` matters on every beat, and only a part's last beat may be short. A message that breaks a rule is
    read to its end, and its result ends with an error.
    A key is taken between messages, and goes first if it is offered together with a header.
    ``i.ready`` depends combinationally on ``key.valid``.
    """

    kind = "block"

    def __init__(self, inner: Core, modes: Sequence[str]) -> None:
        bits = inner.block_bits
        self.modes = tuple(mode for mode in modes if mode != ONE_PASS)
        self.one_pass = ONE_PASS in modes
        self._dstu = standard(inner) == "dstu"
        self._rules = rules.write(standard(inner), modes, bits // 8, inverts=inner.inverts)
        # MGM's limit is the lowest: both lengths together, in bits, fit in half a block.
        self.length_bits = min(_MOST_LENGTH_BITS, bits // 2 - bits.bit_length())
        """A counting mode takes fewer than ``2 ** length_bits`` blocks of text, and of associated data."""

        lanes = max(inner.payloads["i"]["data"] // bits, 1)
        self.period = round(inner.timing.block * lanes)
        """Cycles between the blocks that the cipher takes."""
        self.relaxed = RELAXED_PERIOD <= self.period < inner.timing.latency / 2
        self.depth = 1 << (ceil(inner.timing.latency / self.period) + _OWN_IN_FLIGHT - 1).bit_length()
        """Words in the side queue."""
        self._digit = field.digit_bits(bits, self.period - 2 if self._dstu else 2 * self.period - _MGM_SLACK)
        wipe = max(inner.timing.wipe, self.depth + 1) + 1
        self.timing = replace(inner.timing, wipe=wipe, block=self.period)

        beat = {"data": bits, "keep": bits // 8, "last": 1}
        header = {"mode": 4, "decrypt": 1, "verify": 1}
        if "ctr-acpkm" in modes:
            header["section"] = SECTION_BITS
        super().__init__(
            inner, key=inner.payloads["key"], i=beat | {"part": 2} | header, o=beat | {"error": 2}
        )

    def block_cycles(self, mode: str, *, decrypt: bool) -> int | None:
        """Between the blocks of a long message, in the modes that keep the cipher or the multiplier busy."""
        steps = field.steps(self.block_bits, self._digit)
        if mode == "gcm":
            return max(self.period, steps + 2)
        if mode == "mgm":
            return 2 * self.period if steps <= 2 * self.period - _MGM_SLACK else None
        return self.period if mode in ("ecb", "ctr", "xts") or (decrypt and mode in ("cbc", "cfb")) else None

    def _number(self, block: Value) -> Value:
        """A block as its standard reads it, or the reverse."""
        return block if self._dstu else Cat(block.word_select(n, 8) for n in reversed(range(len(block) // 8)))

    def build(self, m: Module) -> None:
        bits, used = self.block_bits, flags_of(self._rules) | {"decrypt"}
        pace = self.pace = Pace(m, self.verdicts, relaxed=self.relaxed)
        control = self.control = Sequencer(pace, self._rules)
        routes = [route for route in control.named("to_") if route not in ("whole", "nothing")]
        keys = Keys(pace, self.key, self.inner)
        admits = keys.settled & ~self.key.valid
        beat = self._beat = Intake(pace, self.i, used, admits=admits, take=control["take"])
        flight = Flight(pace, self.inner, self.depth, bits + len(beat.keep) + len(routes) + 1)
        hashes = "multiply" in routes
        multiplier = field.Multiplier(pace, bits, self._digit, chained=self._dstu) if hashes else None
        results = Results(pace, flight, [*routes, "end"], self.o, multiplier)

        flags = dict(beat.flags)
        registers = {
            "counter": self._counter(results),
            "chain": self._chain(results, flags),
            "lengths": self._number(self._lengths(flags)),
        }
        quiet = flight.empty
        if multiplier:
            multiplier.drive(
                (results.strobe("hash_input", "hash"), self._number(results.term(marked=self._dstu))),
                (results.strobe("factor"), self._number(results.cipher)),
                go=results.strobe("multiply"),
                restart=control["restart"],
            )
            registers["sum"], quiet = self._number(multiplier.sum), quiet & multiplier.idle
        if "verified" in used:
            flags["verified"] = self._permission(results)
        if "section_over" in used:
            flags["section_over"] = self._section()

        flight.drive(
            issue=control["issue"],
            x=self._x(registers),
            inverse=control["x_directed"] & flags["decrypt"],
            side=self._side(registers | {"data": beat.data}, routes),
            retire=results.retires,
        )
        gather = (results.strobe("key"), results.cipher) if "key" in routes else None
        keys.drive(between=~beat.valid & ~beat.inside & flight.empty, rekey=control["rekey"], gather=gather)
        control.drive(flags, valid=beat.valid, quiet=quiet, room=flight.room & ~keys.busy)

    def _x(self, registers: dict[str, Value]) -> Value:
        """The beat counts only in its kept bytes; ``rest`` is the chain in the others."""
        control, beat = self.control, self._beat
        selects: dict[str, Value | None] = {name: control.get(f"x_{name}") for name in registers}
        if control.get("x_rest") is not None:
            everywhere = Const(1).replicate(len(beat.keep))
            selects["chain"] = control.by_byte("x_chain_bytes", x_chain=everywhere, x_rest=~beat.keep)
        constants = control.named("constant_")
        x = xor_of(
            (control.by_byte("x_data_bytes", x_data=beat.keep), beat.data),
            *((selects[name], value) for name, value in registers.items()),
            *((control[f"constant_{text}"], Const(int(text, 16), self.block_bits)) for text in constants),
        )
        marker = control.by_byte("x_marker_bytes", x_marker=beat.marker)
        return x if marker is None else x ^ markers(marker)

    def _side(self, operands: dict[str, Value], routes: Sequence[str]) -> Value:
        """What `Results` unpacks."""
        control, beat, y = self.control, self._beat, Signal(self.block_bits, name="y")
        terms = ((control.get(f"y_{name}"), value) for name, value in operands.items())
        self.pace.m.d.comb += y.eq(xor_of(*terms))
        keep = Mux(control["issue"] & ~control["to_nothing"], beat.keep, 0)
        keep |= control["to_whole"].replicate(len(keep))
        return Cat(y, keep, *(control[f"to_{name}"] for name in routes), control["take"] & beat.flags["last"])

    def _counter(self, results: Results) -> Value:
        pace, control, half = self.pace, self.control, self.block_bits // 2
        counter = pace.wide("counter", self.block_bits)
        number = self._number(counter)
        sources = [
            (results.get("counter"), results.cipher),
            (control.get("load_counter"), self._beat.data[:half]),
            (control.get("double"), self._number(field.times_x(number))),
            (control.get("halve"), self._number(field.over_x(number))),
        ]
        if (counts := control.get("count")) is not None:
            following = pace.increment("counter", number[:half], counts).following
            sources += [(counts, self._number(Cat(following, number[half:])))]
        pace.load(counter, sources)
        return counter

    def _chain(self, results: Results, flags: dict[str, Value]) -> Value:
        pace, control, beat, half = self.pace, self.control, self._beat, self.block_bits // 2
        chain = pace.wide("chain", self.block_bits)
        sources = [
            (results.get("chain"), results.both),
            (results.get("keystream"), results.cipher),
            (control.get("load_chain"), beat.data),
            (control.get("clear_chain"), Const(0)),
            (control.get("shift_chain"), chain[8:]),
        ]
        if (counts := control.get("count_chain")) is not None:
            number = self._number(chain)
            following = pace.increment("chain", number[half:], counts).following
            sources += [(counts, self._number(Cat(number[:half], following)))]
        pace.load(chain, sources)
        if control.get("measure") is not None:
            shifted = Signal.like(beat.keep, name="shifted_keep")
            with pace.m.If(control["measure"] | control["shift_chain"]):
                pace.m.d.sync += shifted.eq(Mux(control["measure"], beat.keep, Cat(1, shifted)))
            flags["aligned"] = shifted[-1]
        return chain

    def _lengths(self, flags: dict[str, Value]) -> Value:
        """Count both parts; GCM has the associated data's bits in the lower half, and MGM in the upper."""
        pace, control, marker = self.pace, self.control, self._beat.marker
        places = range((len(marker) - 1).bit_length())
        size = Cat(Cat(marker[n] for n in range(len(marker)) if n >> place & 1).any() for place in places)
        size = pace.stage("beat_size", size)
        halves, restart = [], control["restart"]
        for part in ("aad", "text") if self._dstu else ("text", "aad"):
            blocks = Signal(self.length_bits, name=f"{part}_blocks")
            tail = Signal(len(size), name=f"{part}_tail")
            halves.append(Cat(Const(0, 3), tail, blocks, Const(0, self.block_bits))[: self.block_bits // 2])
            if (tallies := control.get(f"tally_{part}")) is None:
                continue
            _, following, flags[f"{part}_spent"], _ = pace.increment(blocks.name, blocks, tallies)
            pace.hold(blocks, following, tallies & flags["full"], restart)
            pace.hold(tail, size, tallies, restart)
        return Cat(halves)

    def _section(self) -> Value:
        """Whether the current key has done its blocks."""
        m, control = self.pace.m, self.control
        left = Signal(SECTION_BITS, name="section_left")
        with m.If(control["use_section"]):
            m.d.sync += left.eq(left - 1)
        with m.If(control["new_section"]):
            m.d.sync += left.eq(self._beat.section)
        return self.pace.stage("section_over", left == 0)

    def _permission(self, results: Results) -> Value:
        """Whether the message before this one was a first pass that passed, under this key and IV."""
        pace, m, control, data = self.pace, self.pace.m, self.control, self._beat.data
        saved = pace.wide("saved_iv", len(data))
        passed, permitted = Signal(), Signal()
        pace.hold(saved, data, control["save_iv"])
        with m.If(results.strobe("permit")):
            m.d.sync += passed.eq(~results.forged)
        with m.If(control["restart"] | transfers(self.key)):
            m.d.sync += passed.eq(0)
        with m.If(control["restart"]):
            m.d.sync += permitted.eq(passed)
        same = Cat((saved ^ data).word_select(n, 8) == 0 for n in range(len(data) // 8))
        return permitted & pace.verdict(
            "same_iv", pace.stage("same_iv", pace.stage("same_iv_bytes", same).all())
        )
