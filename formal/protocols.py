"""What each kind of core owes for the beats that it takes, in forms from the C model.

A protocol's record is the checker's own record of a run. It offers the payloads to try, and is moved on by
each step of the model and each beat that enters. A payload's field that it leaves out is unknown.
One key, chosen at any time, is the model's symbols; the keys before and after it are unknown.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from ..rtl.common.core import Core
from .algebra import NotProved, Word, constant
from .model import BlockModel, HashModel, Model, StreamModel, Trace

Payload = dict[str, Word]


@dataclass(frozen=True, eq=False)
class Result:
    """A beat that is due. ``claim`` names what it proves, and is None if its key or block is unknown."""

    fields: Payload
    claim: str | None = None


UNCHECKED = Result({})


@dataclass(frozen=True)
class Record:
    owed: tuple[Result, ...] = ()
    key_beats: int = 0
    key_known: bool = False
    key_used_up: bool = False
    """The known key has been replaced."""
    taken: int = 0
    """Bytes of the current block."""
    work: Any = None
    """What else the protocol has to remember."""


class Protocol:
    claims: set[str]
    """Each must be reached, or the proof is vacuous."""

    def __init__(self, core: Core, model: Model) -> None:
        self.core, self.model = core, model
        self._width, self._block = core.payloads["i"]["data"] // 8, len(model.data) // 8
        self._results: dict[object, tuple[Result, ...]] = {}

    def _beats(self, word: Word, claim: str, **fields: Word) -> tuple[Result, ...]:
        """``last``, if it is given, is for the last beat. Equal results are one object, so records merge."""
        size = 8 * self._width
        beats = [{"data": word[start : start + size], **fields} for start in range(0, len(word), size)]
        for beat in beats[:-1] if "last" in fields else ():
            beat["last"] = (0,)
        if spare := -len(word) % size:
            beats[-1] |= {
                "data": beats[-1]["data"] + (0,) * spare,
                "keep": constant((1 << (size - spare) // 8) - 1, self._width),
            }
        return self._results.setdefault(
            (word, claim, *fields.values()), tuple(Result(beat, claim) for beat in beats)
        )

    def take(self, record: Record, port: str) -> Iterator[tuple[Payload, Record]]:
        """Each payload worth trying when a beat enters on a port, and the record after it."""
        key_size = self.core.payloads.get("key", {}).get("data", 1)
        keyed = record.key_beats * key_size == self.core.key_bits
        if port != "key":
            if not keyed:
                raise NotProved(f"a beat of {port} is taken without a whole key")
            yield from self._take_iv(record) if port == "iv" else self._take_data(record)
            return
        if self._in_message(record):
            raise NotProved("a key is taken in the middle of a block or a message")
        choices = [record]
        if keyed or not record.key_beats:
            used_up = record.key_known or record.key_used_up
            choices = [
                replace(record, key_beats=0, key_known=known, key_used_up=used_up)
                for known in {False, not used_up}
            ]
        for choice in choices:
            word = self.model.key[choice.key_beats * key_size :][:key_size]
            yield {"data": word} if choice.key_known else {}, replace(choice, key_beats=choice.key_beats + 1)

    def _message_beats(self) -> Iterator[tuple[int, int, Payload]]:
        """Each way to send a beat: how many bytes count, whether it is the last, and its fields."""
        yield self._width, 0, {"last": (0,)}
        for size in range(self._width + 1):
            yield size, 1, {"last": (1,), "keep": ((1,) * size + (0,) + (None,) * self._width)[: self._width]}

    def _data(self, start: int, size: int) -> Word:
        return self.model.data[8 * start : 8 * (start + size)] + (None,) * 8 * (self._width - size)

    def _in_message(self, record: Record) -> bool:
        return record.taken > 0

    def _take_iv(self, record: Record) -> Iterator[tuple[Payload, Record]]:
        raise NotImplementedError

    def _take_data(self, record: Record) -> Iterator[tuple[Payload, Record]]:
        raise NotImplementedError

    def step(self, record: Record) -> tuple[Word | None, Record]:
        """The core says that it takes a step: the state that it must hold, if that is known."""
        raise NotImplementedError

    def finished(self, record: Record) -> bool:
        """Whether all that can follow is covered by runs in which the known key is still to come."""
        return record.key_used_up and not any(result.claim for result in record.owed)


class BlockProtocol(Protocol):
    """Under the known key one block, chosen at any time, is the model's symbols; the others are unknown.

    ``work`` is that block's direction, once it has been chosen.
    """

    def __init__(self, core: Core, model: BlockModel) -> None:
        super().__init__(core, model)
        names = ("encryption", "decryption")
        self._expected = [self._beats(word, name) for word, name in zip(model.results, names, strict=False)]
        self.claims = set(names[: len(self._expected)])

    def _take_data(self, record: Record) -> Iterator[tuple[Payload, Record]]:
        busy = any(result.claim for result in record.owed)
        choices: list[tuple[Payload, int | None]] = [({}, None if busy else record.work)]
        if not record.taken:
            payloads: list[Payload] = [{"decrypt": (direction,)} for direction in range(len(self._expected))]
            choices = [(payload, None) for payload in payloads]
            if record.key_known and record.work is None:
                choices.extend((payload, direction) for direction, payload in enumerate(payloads))
        taken = (record.taken + self._width) % self._block
        for payload, direction in choices:
            if direction is None:
                owed = () if taken else (UNCHECKED,) * (self._block // self._width)
                yield payload, replace(record, taken=taken, owed=record.owed + owed)
            else:
                owed = record.owed + (() if taken else self._expected[direction])
                data = self._data(record.taken, self._width)
                yield payload | {"data": data}, replace(record, taken=taken, owed=owed, work=direction)

    def finished(self, record: Record) -> bool:
        over = record.key_used_up or (record.work is not None and not record.taken)
        return over and not any(result.claim for result in record.owed)


@dataclass(frozen=True)
class _Keystream:
    iv_bits: int = 0
    steps: int = 0
    """Since the IV, counting no further than the second word."""


class StreamProtocol(Protocol):
    """``taken`` counts the bytes used of the latest step's word."""

    def __init__(self, core: Core, model: StreamModel) -> None:
        super().__init__(core, model)
        self._states, self._outputs = (
            model.setup.states + model.word.states,
            (model.setup.output, model.word.output),
        )
        self.claims = {"first word", "later words"}

    def _in_message(self, record: Record) -> bool:
        return record.work is not None

    def _take_iv(self, record: Record) -> Iterator[tuple[Payload, Record]]:
        size, start = self.core.payloads["iv"]["data"], (record.work or _Keystream()).iv_bits
        if start == len(self.model.iv):
            raise NotProved("an IV is taken in the middle of a message")
        payload: Payload = {"data": self.model.iv[start : start + size]} if record.key_known else {}
        yield payload, replace(record, work=_Keystream(start + size), taken=self._block)

    def step(self, record: Record) -> tuple[Word | None, Record]:
        work = record.work
        if work is None or work.iv_bits < len(self.model.iv) or record.taken < self._block:
            raise NotProved("a step is taken without an IV, or before the last word is used")
        steps = min(work.steps + 1, len(self._states))
        taken = self._block if steps < len(self._states) - 1 else 0
        state = self._states[steps - 1] if record.key_known else None
        return state, replace(record, work=replace(work, steps=steps), taken=taken)

    def _take_data(self, record: Record) -> Iterator[tuple[Payload, Record]]:
        if record.work is None or record.taken == self._block:
            raise NotProved("data is taken without a new IV and a step for it")
        later = record.work.steps == len(self._states)
        for size, last, payload in self._message_beats():
            owed = (UNCHECKED,)
            if record.key_known:
                word = self._outputs[later][8 * record.taken :][: 8 * size] + (0,) * 8 * (self._width - size)
                keep = constant((1 << size) - 1, self._width)
                owed = self._beats(word, "later words" if later else "first word", keep=keep, last=(last,))
                payload["data"] = self._data(record.taken, size)
            after = {"work": None, "taken": 0} if last else {"taken": record.taken + size}
            yield payload, replace(record, owed=record.owed + owed, **after)


@dataclass(frozen=True)
class _Hashing:
    variant: int
    first: bool = True
    ended: bool = False
    closing: Trace | None = None
    """The steps that remain after the message's last block."""
    more: int = 0
    asking: bool = False
    """The next beat is a request for more of SHAKE's output."""


class HashProtocol(Protocol):
    """``taken`` counts the bytes that have entered since the last step."""

    def __init__(self, core: Core, model: HashModel) -> None:
        super().__init__(core, model)
        self._traces = model.traces
        self._closings: dict[tuple[tuple[Word, ...], Word], Trace] = {}
        self._squeeze = model.squeeze
        self.claims = {*core.algorithms, *["more output"] * bool(model.squeeze)}

    def _starts(self) -> Iterator[tuple[Payload, _Hashing]]:
        for variant, more in product(range(len(self.core.algorithms)), range(1 + bool(self._squeeze))):
            fields: Payload = {"variant": (variant,), "more": (more,)}
            given = {name: word for name, word in fields.items() if name in self.core.payloads["i"]}
            yield given, _Hashing(variant, more=more)

    def _take_data(self, record: Record) -> Iterator[tuple[Payload, Record]]:
        if record.work and record.work.asking:
            for fields, work in self._starts():
                yield fields, replace(record, work=replace(work, ended=True, closing=self._squeeze))
            return
        for fields, work in [({}, record.work)] if record.work else self._starts():
            for size, last, payload in self._message_beats():
                if work.ended or record.taken + size > self._block:
                    raise NotProved(
                        "more than a block is taken before a step, or data before a digest is done"
                    )
                after = replace(record, taken=record.taken + size, work=replace(work, ended=bool(last)))
                yield fields | payload | {"data": self._data(record.taken, size)}, after

    def step(self, record: Record) -> tuple[Word | None, Record]:
        work = record.work
        if work is None or not (work.ended or record.taken == self._block):
            raise NotProved("a step is taken before its block has entered")
        trace = work.closing or self._traces[work.variant, work.first, record.taken]
        (state, *rest), owed = trace.states, record.owed
        work = replace(work, first=False)
        if rest:
            work = replace(
                work,
                closing=self._closings.setdefault(
                    (tuple(rest), trace.output), Trace(tuple(rest), trace.output)
                ),
            )
        elif trace.output:
            claim = "more output" if trace is self._squeeze else self.core.algorithms[work.variant]
            owed += self._beats(trace.output, claim, keep=(1,) * self._width, last=(1,))
            work = _Hashing(work.variant, asking=True) if work.more else None
        return state, replace(record, taken=0, work=work, owed=owed)
