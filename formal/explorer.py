"""The function proof: a search of every state that a core can reach, under every handshake.

It starts with every register unknown, so it covers reset and ``zeroize`` at any moment. States are told apart
by their control registers, which are those that can affect a handshake, and by the protocol's record. The
other registers of states that meet are joined, a bit becoming unknown where they differ. The search ends
when nothing changes, so its verdict has no bound on time or on the length of a message.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from itertools import count

from ..rtl.common.core import WORD, Place
from .algebra import Bit, NotProved, Word, constant, number
from .circuit import Frame, Machine, Node, State
from .protocols import UNCHECKED, Protocol, Record, Result

STATE_LIMIT = 200_000
OWED_LIMIT = 64
RESETS = ("rst", "zeroize")

Forced = dict[Node, dict[int, Bit]]


@dataclass(frozen=True)
class _Key:
    control: tuple[int, ...]
    record: Record
    seen: bool = False
    """The beat on offer has been checked; that it holds still is another proof's claim."""
    age: int = 0
    """Of the known block, in a pipeline."""
    fresh: bool = False
    """A word has just entered, and may still be in a buffer. Joining that state would lose it."""


class Explorer:
    """With a queue, ``room`` and ``drained`` are free, and results are checked as they enter it."""

    def __init__(self, machine: Machine, protocol: Protocol) -> None:
        self._machine, self._protocol, self._core = machine, protocol, protocol.core
        core, self._algebra = protocol.core, protocol.model.algebra
        # Data goes first, because what enters with a key's first beat is under the old key.
        self._ports = [port for port in ("i", "iv", "key") if port in core.payloads]
        self._free = {name: machine.gather(machine.net(name)) for name in ("room", "drained") if core.queue}
        self._choices = [*(self._free or ["o_ready"]), *(f"{port}_valid" for port in self._ports)]
        self._outputs = (
            {"data": "result"} if core.queue else {name: f"o_{name}" for name in core.payloads["o"]}
        )
        self._strobe = core.state_map.strobe if core.state_map else None
        self._places = core.state_map.places if core.state_map else ()

        controls = [*(f"{port}_ready" for port in self._ports), *([] if core.queue else ["o_valid"])]
        controls += filter(None, [self._strobe, *(place.turn for place in self._places)])
        controls += core.state_map.controls if core.state_map else ()
        self._nodes = {
            name: machine.gather(machine.net(name)) for name in [*controls, *self._outputs.values()]
        }
        stops = self._free.values()
        control = machine.cone((self._nodes[name] for name in controls), stops)
        if secret := next((port for port in self._ports if machine.inputs[f"{port}_data"] in control), None):
            raise NotProved(f"the handshakes depend on {secret}_data")
        self._control = [n for n, node in enumerate(machine.elements) if node in control]
        self._live = machine.cone(self._nodes.values(), stops)

        self._states: dict[_Key, State] = {}
        self._parents: dict[_Key, tuple[_Key | None, str]] = {}
        self._stalls: dict[_Key, set[_Key]] = {}
        self._reached: dict[str, _Key] = {}
        self._forgotten: dict[int, Word] = {}

    def run(self) -> str:
        """Returns the size of the search, and a way to a checked result."""
        machine, order = self._machine, count()
        waiting: list[tuple[tuple[bool, bool], int, _Key]] = []
        queued: set[_Key] = set()

        def visit(key: _Key, state: State, parent: _Key | None, event: str) -> None:
            old = self._states.get(key)
            self._parents.setdefault(key, (parent, event))
            if old is not None:
                state = tuple(map(machine.join, old, state))
                if all(a is b for a, b in zip(old, state, strict=True)):
                    return
            self._states[key] = state
            if key not in queued:
                queued.add(key)
                # Settling the runs with unknown keys first saves repeating those with the known one.
                heappush(
                    waiting, ((key.record.key_known or key.record.key_used_up, key.age > 0), next(order), key)
                )

        for reset in RESETS:
            state = machine.following(machine.frame(machine.unknown, {reset: machine.words([1])}))
            visit(_Key(self._control_of(state), Record()), state, None, reset)
        while waiting:
            key = heappop(waiting)[2]
            queued.remove(key)
            try:
                if len(self._states) > STATE_LIMIT or len(key.record.owed) > OWED_LIMIT:
                    raise NotProved("the control state does not come back to one already covered")
                for after, state, event in self._successors(
                    key, self._states[key], {"drained": (0,)} if key.age else {}
                ):
                    visit(after, state, key, event)
            except NotProved as failure:
                raise NotProved(f"{failure}; {self._trace(key)}") from None

        if missed := self._protocol.claims - self._reached.keys():
            raise NotProved(f"no run reaches {' or '.join(sorted(missed))}")
        try:
            TopologicalSorter(self._stalls).prepare()
        except CycleError as error:
            raise NotProved(f"the core can hang; {self._trace(error.args[1][0])}") from None
        return f"{len(self._states):,} states; {self._trace(next(iter(self._reached.values())))}"

    def _trace(self, key: _Key | None) -> str:
        """The cycles of the transfers on the first way found to a state."""
        events = []
        while key is not None:
            key, event = self._parents[key]
            events.append(event)
        steps = (f"{event}@{cycle}" for cycle, event in enumerate(reversed(events)) if event)
        return f"cycle {len(events)}, after {' '.join(steps)}"

    def _control_of(self, state: State) -> tuple[int, ...]:
        return tuple(id(state[n]) for n in self._control)

    def _frame(self, state: State, choice: Mapping[str, Word], forced: Forced | None = None) -> Frame:
        words, forced = self._machine.words, dict(forced or {})
        forced |= {node: {0: choice.get(name, (None,))[0]} for name, node in self._free.items()}
        inputs = {name: words(word) for name, word in choice.items()} | dict.fromkeys(RESETS, words([0]))
        return self._machine.frame(state, inputs, forced)

    def _successors(self, key: _Key, state: State, choice: dict[str, Word]) -> list[tuple[_Key, State, str]]:
        """A handshake input stays unknown, which covers both its values, unless the cycle turns on it."""
        frame = self._frame(state, choice)
        open_ = [name for name in self._choices if name not in choice]
        ready = {f"{port}_valid": frame[self._nodes[f"{port}_ready"]] for port in self._ports}
        ready |= {} if self._free else {"o_ready": frame[self._nodes["o_valid"]]}
        deciding = [name for name in open_ if ready.get(name, (0,)) != (0,)]
        if not deciding and not (open_ and (None,) in ready.values()):
            successors = list(self._cycle(key, state, choice, frame))
            if not open_ or all(None not in after[n] for _, after, _ in successors for n in self._control):
                return successors
        name = (deciding or open_)[0]
        return [item for value in (0, 1) for item in self._successors(key, state, choice | {name: (value,)})]

    def _flag(self, frame: Frame, name: str) -> int:
        value = number(frame[self._nodes[name]])
        if value is None:
            raise NotProved(f"{name} is unknown: it depends on data or on a register that reset misses")
        return value

    def _cycle(
        self, key: _Key, state: State, choice: dict[str, Word], frame: Frame
    ) -> Iterator[tuple[_Key, State, str]]:
        """Observe the output, then any step of the model, then try every payload for the beats that enter."""
        after, moved = self._observe(key, choice, frame)
        entering = [
            port
            for port in self._ports
            if choice.get(f"{port}_valid") != (0,) and self._flag(frame, f"{port}_ready")
        ]
        record, forced = after.record, {}
        if self._strobe and self._flag(frame, self._strobe):
            expected, record = self._protocol.step(record)
            if expected is not None:
                forced, state = self._rename(frame, expected), tuple(map(self._forget, state))

        options: list[tuple[dict[str, Word], Record]] = [(choice, record)]
        for port in entering:
            options = [
                (inputs | {f"{port}_{name}": word for name, word in payload.items()}, taken)
                for inputs, before in options
                for payload, taken in self._protocol.take(before, port)
            ]
        for inputs, record in options:
            age = 0
            if self._core.queue:
                record = replace(record, owed=tuple(result for result in record.owed if result.claim))
                age = key.age + 1 if record.owed else 0
            if self._protocol.finished(record):
                continue
            following = self._machine.following(
                self._frame(state, inputs, forced) if entering or forced else frame, self._live
            )
            fresh = ("i" if self._core.kind == "hash" else "key") in entering
            successor = _Key(self._control_of(following), record, after.seen, age, fresh)
            eager = all(value != (0,) for value in choice.values())
            owing = key.record.owed and not after.seen
            if not entering and not moved and (eager or owing):
                self._stalls.setdefault(key, set()).add(successor)
            yield successor, following, "+".join(entering + ["o"] * moved)

    def _observe(self, key: _Key, choice: dict[str, Word], frame: Frame) -> tuple[_Key, bool]:
        """Check any result on offer. Returns the key after that, and whether the result left."""
        queue, owed = self._core.queue, key.record.owed
        if not (key.age == queue.depth if queue else self._flag(frame, "o_valid")):
            if key.seen:
                raise NotProved("a stalled result is withdrawn")
            return key, False
        if not owed:
            raise NotProved("a result is offered when none is due")
        if not key.seen:
            self._check(owed[0], frame)
            if owed[0].claim:
                self._reached.setdefault(owed[0].claim, key)
        if choice.get("o_ready") == (0,):
            return replace(key, seen=True, record=replace(key.record, owed=(UNCHECKED, *owed[1:]))), False
        return replace(key, seen=False, record=replace(key.record, owed=owed[1:])), True

    def _check(self, result: Result, frame: Frame) -> None:
        for name, expected in result.fields.items():
            self._compare(f"{result.claim}: o_{name}", frame[self._nodes[self._outputs[name]]], expected)

    def _compare(self, what: str, got: Word, expected: Word) -> None:
        for n, (bit, wanted) in enumerate(zip(map(self._algebra.form, got), expected, strict=True)):
            if bit is None or bit != wanted:
                cause = (
                    "is not a value that the C model computes" if bit is None else "differs from the C model"
                )
                raise NotProved(f"{what} bit {n} {cause}")

    def _rename(self, frame: Frame, expected: Word) -> Forced:
        """Check that the core holds the model's state; from here on both call it by the same symbols."""
        forced: Forced = {}
        for place in self._places:
            bits = self._machine.locate(place)
            turn = WORD * self._flag(frame, place.turn) if place.turn else 0
            bits = bits[turn:] + bits[:turn]

            def view(state: Word, place: Place = place, size: int = len(bits)) -> Word:
                parts = [constant(place.constant, size), *(state[8 * at :][:size] for at in place.offsets)]
                while parts[1:]:
                    parts[:2] = [tuple(map(self._algebra.xor, *parts[:2]))]
                return parts[0]

            rows = f" from row {place.rows.start}" if place.rows else ""
            held = tuple(frame[node][n] for node, n in bits)
            self._compare(f"at a step, {place.name}{rows}", held, view(expected))
            for (node, n), symbol in zip(bits, view(self._protocol.model.state), strict=True):
                forced.setdefault(node, {})[n] = symbol
        return forced

    def _forget(self, word: Word) -> Word:
        """After a step the symbols of the state, the IV and the data mean new values; only the key's last."""
        if id(word) not in self._forgotten:
            atoms = len(self._protocol.model.key)
            self._forgotten[id(word)] = self._machine.words(
                bit if self._algebra.within(bit, atoms) else None for bit in word
            )
        return self._forgotten[id(word)]
