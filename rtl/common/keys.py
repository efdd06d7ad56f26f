"""Taking in a key."""

from typing import Any

from amaranth import Module, Mux, Signal, Value

from .core import WORD, shift_in, transfers


class KeyRegister:
    """Gathers a key from its stream, whose ``ready`` the core drives.

    ``complete`` falls with a key's first beat and rises after its last, so a partial key is never used.
    ``rotate`` turns the key by one word, lowest to highest; it must not coincide with a beat.
    """

    def __init__(self, m: Module, port: Any, bits: int, *, rotate: Value | None = None) -> None:
        self.value = Signal(bits, name="key")
        self.complete = Signal(name="key_complete")
        beat = Signal(range(bits // WORD), name="key_beat")
        is_last = beat == bits // WORD - 1
        self.last_beat = transfers(port) & is_last

        with m.If(transfers(port)):
            m.d.sync += [beat.eq(beat + 1), self.complete.eq(is_last)]
        word, shift = port.payload.data, transfers(port)
        if rotate is not None:
            word, shift = Mux(rotate, self.value[:WORD], word), shift | rotate
        with m.If(shift):
            m.d.sync += shift_in(self.value, word)
