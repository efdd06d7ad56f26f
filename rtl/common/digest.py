"""A digest on its way out of a hash."""

from typing import Any

from amaranth import Module, Mux, Signal, Value

from . import layers
from .core import transfers, words


def offer_word(m: Module, port: Any, word: Value, *, when: Value, last: Value, size: int) -> None:
    """A word of a digest of ``size`` bytes. ``word`` must hold still while it is stalled."""
    beat = port.payload
    tail = (size - 1) % len(beat.keep) + 1
    with m.If(when):
        m.d.comb += [port.valid.eq(1), beat.last.eq(last), beat.keep.eq(Mux(last, (1 << tail) - 1, -1))]
        m.d.comb += [beat.data.eq(word), beat.data[8 * tail :].eq(Mux(last, 0, word[8 * tail :]))]


def unload(m: Module, port: Any, digest: Value, *, when: Value) -> Value:
    """Offer each word of a register in turn. Returns whether the last is leaving."""
    parts = words(digest, len(port.payload.data))
    index, last = (
        Signal(range(len(parts)), name="digest_word"),
        Signal(name="last_word", init=len(parts) == 1),
    )
    offer_word(m, port, layers.choose(index, parts), when=when, last=last, size=len(digest) // 8)
    with m.If(transfers(port)):
        m.d.sync += [index.eq(Mux(last, 0, index + 1)), last.eq(index == max(len(parts) - 2, 0))]
    return transfers(port) & last
