"""Taking in a key, and holding round keys."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory

from . import layers
from .cipher import Cipher, Step
from .core import WORD, transfers


class KeyRegister:
    """Gathers a key from its stream, whose ``ready`` the core drives.

    ``complete`` falls with a key's first beat and rises after its last, so a partial key is never used.
    ``rotate`` turns the key by one word, lowest to highest; it must not coincide with a beat.
    ``buffers``, if given, is high whenever the port is ready. Each beat then reaches ``value`` a cycle late,
    which keeps the handshake off its wide enable.
    """

    def __init__(
        self,
        m: Module,
        port: Any,
        bits: int,
        *,
        clear: Value,
        rotate: Value | None = None,
        buffers: Value | None = None,
    ) -> None:
        self.value = Signal(bits, name="key", reset_less=True)
        self.complete = Signal(name="key_complete")
        beat = Signal(range(bits // WORD), name="key_beat")
        is_last = beat == bits // WORD - 1
        self.last_beat = transfers(port) & is_last

        with m.If(transfers(port)):
            m.d.sync += [beat.eq(beat + 1), self.complete.eq(is_last)]
        word, shift = port.payload.data, transfers(port)
        if buffers is not None:
            word, shift = Signal(WORD, name="key_word", reset_less=True), layers.delay(m, "key_shifts", shift)
            layers.load(m, word, port.payload.data, enable=buffers, clear=clear)
        if rotate is not None:
            word, shift = Mux(rotate, self.value[:WORD], word), shift | rotate
        layers.load(m, self.value, Cat(self.value[WORD:], word), enable=shift, clear=clear)


class RoundKeys:
    """A cipher's slots in distributed RAM, and one more that the wipe leaves zero."""

    def __init__(
        self, m: Module, name: str, cipher: Cipher, *, write: Value, slot: Value, data: Value
    ) -> None:
        m.submodules[name] = memory = Memory(shape=cipher.block_bits, depth=cipher.slots + 1, init=[])
        writer, reader = memory.write_port(), memory.read_port(domain="comb")
        m.d.comb += [writer.en.eq(write), writer.addr.eq(slot), writer.data.eq(data)]
        self.slot, self.value = reader.addr, reader.data


def turn(cipher: Cipher, key: Value) -> Value:
    return layers.permute_bytes(key, lambda byte: (byte + cipher.turn_bytes) % (cipher.block_bits // 8))


def fetch(cipher: Cipher, step: Step) -> Mapping[str, int]:
    """The control fields that name a step's operand."""
    slot = cipher.slots if step.slot is None else step.slot
    return {"slot": slot, "turned": step.turned, "constant": step.constant}


def store(step: Step) -> Mapping[str, int]:
    """The control fields for what a step does to the keys."""
    return {"write": step.store is not None, "store": step.store or 0, "rotate_key": step.rotate_key}
