"""The register that holds the current beat, and the flags that rules test."""

from collections.abc import Collection
from typing import Any

from amaranth import Cat, Signal, Value

from ..common.core import transfers
from .pace import Pace, lowest_ones
from .protocol import CODES, Part


class Intake:
    """A header enters only while ``admits``; ``take`` frees the register. Only ``used`` flags are built."""

    def __init__(self, pace: Pace, port: Any, used: Collection[str], *, admits: Value, take: Value) -> None:
        m, beat = pace.m, port.payload
        size = len(beat.keep)
        self.valid = Signal(name="beat_valid")
        self.inside = Signal(name="inside_message")
        self.data = pace.wide("beat_data", 8 * size)
        self.keep = Signal(size, name="beat_keep")
        self.marker = Cat(1, self.keep[:-1]) & ~self.keep
        """The first byte that is not kept."""

        free = pace.free(self.valid, take)
        m.d.comb += port.ready.eq(free & (self.inside | admits))
        pace.hold(self.data, beat.data, free)

        # A beat that is out of order, or empty, is none of the parts, so no rule fits it.
        header, aad, text = (Signal(name=f"beat_is_{name}") for name in ("header", "aad", "text"))
        full, counts = self.keep[-1], self.inside & beat.keep[0]
        parts = {
            "header": (header, ~self.inside),
            "aad": (aad, counts & (beat.part == Part.AAD) & (header | aad & full)),
            "text": (text, counts & (beat.part == Part.TEXT) & (header | aad | text & full)),
            "tag": (Signal(name="beat_is_tag"), counts & (beat.part == Part.TAG) & (aad | text)),
        }
        chosen = {mode: (beat.part == Part.HEADER) & (beat.mode == code) for mode, code in CODES.items()}
        chosen |= {
            "encrypt": ~beat.decrypt & ~beat.verify,
            "decrypt": beat.decrypt & ~beat.verify,
            "verify": beat.verify,
            "top": pace.verdict("nonce_bit", beat.data[7]),
        }
        if "sectioned" in used:
            self.section = Signal.like(beat.section)
            chosen["sectioned"] = beat.section.any()
        settings = {name: Signal(name=f"is_{name.replace('-', '_')}") for name in chosen if name in used}

        with m.If(take):
            m.d.sync += self.valid.eq(0)
        with m.If(transfers(port)):
            m.d.sync += [self.valid.eq(1), self.inside.eq(~beat.last)]
            m.d.sync += self.keep.eq(lowest_ones(beat.keep))
            m.d.sync += [flag.eq(value) for flag, value in parts.values()]
        with m.If(free & ~self.inside):
            m.d.sync += [flag.eq(chosen[name]) for name, flag in settings.items()]
            if "sectioned" in used:
                m.d.sync += self.section.eq(beat.section)

        self.flags: dict[str, Value] = {
            **settings,
            **{name: flag for name, (flag, _) in parts.items()},
            "last": ~self.inside,
            "empty": ~self.keep[0],
            "four": self.keep[3],
            "eight": self.keep[7],
            "half": self.marker[size // 2],
            "full": full,
        }
