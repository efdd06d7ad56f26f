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

_STANDARDS = {"kalyna": "dstu", "kuznyechik": "gost"}
_MOST_LENGTH_BITS = 48
_MGM_SLACK = 6
"""Cycles from the end of a product until the next factor is in place."""
_OWN_IN_FLIGHT = 4
"""Operations that the wrapper's registers hold, and the queue's spare word."""


def standard(core: Core) -> str:
    return _STANDARDS[core.algorithms[0].partition("-")[0]]


class BlockModes(Wrapper):
    """Each message on ``i`` gets one result on ``o``; `protocol` has their fields.

    A message is a header beat, which has the IV and chooses the mode, then its other parts in order.
    ``keep`` matters on every beat, and only a part's last beat may be short. A message that breaks a rule is
    read to its end, and its result ends with an error.
    A key is taken between messages, and goes first if it is offered together with a header.
    ``i.ready`` depends combinationally on ``key.valid``.
    """

    kind = "block"

    def __init__(self, inner: Core, modes: Sequence[str], *, length_bits: int | None = None) -> None:
        """A counting mode takes fewer than ``2 ** length_bits`` blocks of text, and of associated data."""
        bits = inner.block_bits
        self.modes = tuple(mode for mode in modes if mode != ONE_PASS)
        self.one_pass = ONE_PASS in modes
        self.inverts = "decrypt" in inner.payloads["i"]
        self._dstu = standard(inner) == "dstu"
        self._rules = rules.write(standard(inner), modes, bits // 8, inverts=self.inverts)
        # MGM's limit is the lowest: both lengths together, in bits, fit in half a block.
        self.length_bits = length_bits or min(_MOST_LENGTH_BITS, bits // 2 - bits.bit_length())

        lanes = max(inner.payloads["i"]["data"] // bits, 1)
        self.period = round(inner.timing.block * lanes)
        """Cycles between the blocks that the cipher takes."""
        self.relaxed = RELAXED_PERIOD <= self.period < inner.timing.latency / 2
        self.depth = 1 << (ceil(inner.timing.latency / self.period) + _OWN_IN_FLIGHT - 1).bit_length()
        self._digit = field.digit_bits(bits, self.period - 2 if self._dstu else 2 * self.period - _MGM_SLACK)
        self.timing = replace(
            inner.timing, wipe=max(inner.timing.wipe, self.depth + 1) + 1, block=self.period
        )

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
        bits = self.block_bits
        pace = self._pace = Pace(m, relaxed=self.relaxed)
        control = self._control = Sequencer(pace, self._rules)
        controls = sorted({name for rule in self._rules for name in rule.controls})
        routes = [
            name[3:] for name in controls if name.startswith("to_") and name[3:] not in ("whole", "nothing")
        ]
        keys = Keys(pace, self.key, self.inner)
        used = flags_of(self._rules) | {"decrypt"}
        beat = self._beat = Intake(
            pace, self.i, used, admits=keys.settled & ~self.key.valid, take=control["take"]
        )
        flight = Flight(pace, self.inner, self.depth, bits + bits // 8 + len(routes) + 1)
        multiplier = (
            field.Multiplier(pace, bits, self._digit, chained=self._dstu) if "multiply" in routes else None
        )
        results = Results(pace, flight, [*routes, "end"], self.o, multiplier)

        flags = dict(beat.flags)
        lengths = self._lengths(flags)
        operands = {
            "counter": self._counter(results),
            "lengths": self._number(lengths),
            "sum": self._number(multiplier.sum) if multiplier else Const(0),
        }
        chain = self._chain(results, flags)
        everywhere = Const(-1, len(beat.keep)).as_unsigned()
        marker = control.by_byte("x_marker", x_marker=beat.marker)
        x = xor_of(
            (control.by_byte("x_data", x_data=beat.keep), beat.data),
            (control.by_byte("x_chain", x_chain=everywhere, x_rest=~beat.keep), chain),
            *((control.get(f"x_{name}"), value) for name, value in operands.items()),
            *(
                (control[name], Const(int(name[9:], 16), bits))
                for name in controls
                if name.startswith("constant_")
            ),
        ) ^ (0 if marker is None else markers(marker))
        y = Signal(bits)
        operands |= {"data": beat.data, "chain": chain}
        m.d.comb += y.eq(xor_of(*((control.get(f"y_{name}"), value) for name, value in operands.items())))
        keep = Mux(
            control["to_whole"], everywhere, Mux(control["issue"] & ~control["to_nothing"], beat.keep, 0)
        )
        flight.drive(
            issue=control["issue"],
            x=x,
            inverse=control["x_directed"] & flags["decrypt"],
            side=Cat(y, keep, *(control[f"to_{name}"] for name in routes), control["take"] & flags["last"]),
            retire=results.retires,
        )

        quiet = flight.empty
        if multiplier:
            term, factor, go = (
                results.strobe("hash_input", "hash"),
                results.strobe("factor"),
                results.strobe("multiply"),
            )
            assert term is not None and factor is not None and go is not None
            multiplier.drive(
                (term, self._number(results.term(marked=self._dstu))),
                (factor, self._number(results.cipher)),
                go=go,
                restart=control["restart"],
            )
            quiet = quiet & multiplier.idle
        if "verified" in used:
            flags["verified"] = self._permission(results)
        if "section_over" in used:
            flags["section_over"] = self._section()
        between = ~beat.valid & ~beat.inside & flight.empty
        keys.drive(between=between, rekey=control["rekey"], gather=(results.strobe("key"), results.cipher))
        control.drive(flags, valid=beat.valid, quiet=quiet, room=flight.room & ~keys.busy)

    def _counter(self, results: Results) -> Value:
        pace, control, half = self._pace, self._control, self.block_bits // 2
        counter = pace.wide("counter", self.block_bits)
        number = self._number(counter)
        sources = [
            (results.strobe("counter"), results.cipher),
            (control.get("load_counter"), self._beat.data[:half]),
            (control.get("double"), self._number(field.times_x(number))),
            (control.get("halve"), self._number(field.over_x(number))),
        ]
        if (counts := control.get("count")) is not None:
            sources += [
                (counts, self._number(Cat(pace.successor("counter", number[:half])[0], number[half:])))
            ]
        pace.load(counter, sources)
        return counter

    def _chain(self, results: Results, flags: dict[str, Value]) -> Value:
        pace, control, beat, half = self._pace, self._control, self._beat, self.block_bits // 2
        chain = pace.wide("chain", self.block_bits)
        sources = [
            (results.strobe("chain"), results.both),
            (results.strobe("keystream"), results.cipher),
            (control.get("load_chain"), beat.data),
            (control.get("clear_chain"), Const(0)),
            (control.get("shift_chain"), chain[8:]),
        ]
        if (counts := control.get("count_chain")) is not None:
            number = self._number(chain)
            sources += [(counts, self._number(Cat(number[:half], pace.successor("chain", number[half:])[0])))]
        pace.load(chain, sources)
        if control.get("measure") is not None:
            shifted = Signal.like(beat.keep, name="shifted_keep")
            with pace.m.If(control["measure"] | control["shift_chain"]):
                pace.m.d.sync += shifted.eq(Mux(control["measure"], beat.keep, Cat(1, shifted)))
            flags["aligned"] = shifted[-1]
        return chain

    def _lengths(self, flags: dict[str, Value]) -> Value:
        """Count both parts; GCM has the associated data's bits in the lower half, and MGM in the upper."""
        pace, m, control, marker = self._pace, self._pace.m, self._control, self._beat.marker
        places = range((len(marker) - 1).bit_length())
        size = Cat(Cat(marker[n] for n in range(len(marker)) if n >> place & 1).any() for place in places)
        size = pace.stage("beat_size", size)
        halves = []
        for part in ("aad", "text") if self._dstu else ("text", "aad"):
            blocks, tail = (
                Signal(self.length_bits, name=f"{part}_blocks"),
                Signal(len(size), name=f"{part}_tail"),
            )
            halves.append(Cat(Const(0, 3), tail, blocks, Const(0, self.block_bits))[: self.block_bits // 2])
            if (tallies := control.get(f"tally_{part}")) is None:
                continue
            following, flags[f"{part}_spent"] = pace.successor(f"{part}_blocks", blocks)
            with m.If(control["restart"]):
                m.d.sync += [blocks.eq(0), tail.eq(0)]
            with m.Elif(tallies):
                m.d.sync += tail.eq(size)
                with m.If(flags["full"]):
                    m.d.sync += blocks.eq(following)
        return Cat(halves)

    def _section(self) -> Value:
        """Whether the current key has done its blocks."""
        m, control = self._pace.m, self._control
        left = Signal(SECTION_BITS, name="section_left")
        with m.If(control["use_section"]):
            m.d.sync += left.eq(left - 1)
        with m.If(control["new_section"]):
            m.d.sync += left.eq(self._beat.section)
        return self._pace.stage("section_over", left == 0)

    def _permission(self, results: Results) -> Value:
        """Whether the message before this one was a first pass that passed, under this key and IV."""
        pace, m, control, data = self._pace, self._pace.m, self._control, self._beat.data
        saved, passed, permitted = (
            pace.wide("saved_iv", len(data)),
            Signal(name="passed"),
            Signal(name="permitted"),
        )
        pace.hold(saved, data, control["save_iv"])
        with m.If(results.strobe("permit")):
            m.d.sync += passed.eq(~results.forged)
        with m.If(control["restart"] | transfers(self.key)):
            m.d.sync += passed.eq(0)
        with m.If(control["restart"]):
            m.d.sync += permitted.eq(passed)
        same = pace.stage(
            "same_iv_bytes", Cat((saved ^ data).word_select(n, 8) == 0 for n in range(len(data) // 8))
        )
        return permitted & pace.stage("same_iv", same.all())
