"""The datapath of the compact block ciphers and hashes: a state that passes through a 32-bit lane."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory

from ...networks import functions
from . import layers
from .cells import Lookup, Rom, connect
from .core import NARROW
from .layers import Names, Permutation, Round
from .microcode import RomMicrocode, Word
from .style import Style

_FLAGS = ("reads", "writes", "turned", "blank", "late", "sums", "subtract")
FIELDS = ("action", "source", "table", "address", "flip", "constant", *_FLAGS)
_CONSTANTS_IN_LOGIC = 16
"""Distinct words; more go to block RAM."""


class Source(IntEnum):
    """What enters the top of the state as its lowest word ``x`` leaves, given the operand ``k``.

    With ``sums`` it is x + k instead, or x - k with ``subtract``.
    """

    XOR = 0  # x ^ k, or k if `blank`
    SBOX = 1  # the last cycle's XOR, substituted; or, if `late`, its x substituted and XORed with this k
    PORT = 2


def block_memory(m: Module, depth: int, width: int = NARROW) -> tuple[Any, Any]:
    """The write and read ports of a block RAM. No word is used that was read while it was being written."""
    m.submodules.memory = memory = Memory(shape=width, depth=depth, init=[], attrs={"no_rw_check": 1})
    return memory.write_port(), memory.read_port()


class NarrowMachine:
    """Makes control words for passes over the state, and then the circuit that obeys them.

    Memory is in slots the size of the state. The operand is a slot or zero, XORed with a constant.
    """

    def __init__(self, bits: int, *rounds: Round, sum_bits: int, turn_bytes: int = 0) -> None:
        self.words = bits // NARROW
        self._bits, self._sum_words, self._turn = bits, sum_bits // NARROW, 8 * turn_bytes
        every = [layer for layers in rounds for layer in layers]
        named = (layer for layer in dict.fromkeys(every) if isinstance(layer, tuple))
        self._sboxes = [layer for layer in named if layers.is_substitution(layer)]
        self._actions = {self._identity(layer): layer for layer in every if layer not in self._sboxes}
        self._constants = [0]

    def _identity(self, layer: Names | Permutation) -> tuple[object, ...]:
        return layer if isinstance(layer, tuple) else tuple(map(layer, range(self._bits // 8)))

    def sweep(
        self, *, read: int | None = None, write: int | None = None, constant: int = 0, **fields: int
    ) -> Word:
        """A pass over every word, which can read one slot and write the state as it was to another."""
        if constant not in self._constants:
            self._constants.append(constant)
        slot = next((slot for slot in (read, write) if slot is not None), 0)
        return {
            "repeats": self.words - 1,
            "address": slot * self.words,
            "reads": read is not None,
            "writes": write is not None,
            "flip": 0 if write is None else slot ^ write,
            "constant": self._constants.index(constant),
            **fields,
        }

    def layer(
        self, layer: Names | Permutation, *, before: Word | None = None, after: Word | None = None
    ) -> list[Word]:
        """A layer of a round. An S-box layer can take in a sweep that comes ``before`` or ``after`` it."""
        if isinstance(layer, tuple) and layer in self._sboxes:
            table = {"source": Source.SBOX, "table": self._sboxes.index(layer)}
            if after:
                return [table, {**after, **table, "late": 1}]
            return [{**(before or self.sweep()), **table}, table]
        shift = functions.named(layer[0]).outputs if isinstance(layer, tuple) else self._bits
        return [
            {
                "action": 1 + list(self._actions).index(self._identity(layer)),
                "repeats": self._bits // shift - 1,
            }
        ]

    def wipe(self, slots: int) -> list[Word]:
        """The last word reads zeros, which flushes the block RAMs' own registers."""
        return [*(self.sweep(write=slot, blank=1) for slot in (None, *range(slots))), self.sweep(blank=1)]

    def build(
        self,
        m: Module,
        code: RomMicrocode,
        style: Style,
        *,
        slots: int,
        go: Value,
        port: Value,
        extra: Value | int = 0,
    ) -> Value:
        """Returns the state's lowest word. Only a port may stop ``go``.

        ``extra`` is XORed into the operand of the word that is ahead.
        """
        word, ahead = code.word, code.ahead
        state = Signal(self._bits, reset_less=True)
        x = state[:NARROW]

        writer, reader = block_memory(m, slots * self.words)
        m.d.comb += [
            reader.addr.eq(ahead.address + code.index_ahead),
            writer.en.eq(word.writes),
            writer.addr.eq(layers.delay(m, "written", reader.addr) ^ word.flip * self.words),
            writer.data.eq(Mux(word.turned, state[self._turn :][:NARROW], x)),
        ]
        operand = Signal(NARROW)
        known = self._constant(m, code, style, extra ^ ahead.subtract.replicate(NARROW))
        m.d.comb += operand.eq(Mux(word.reads, reader.data, 0) ^ known)

        mixed = Mux(word.blank, 0, x) ^ Mux(word.late, 0, operand)
        substituted = layers.look_up(m, self._sboxes, word.table, mixed, style) ^ Mux(word.late, operand, 0)
        entering = layers.choose(word.source, [mixed, substituted, port])
        following = layers.choose(
            word.action, [Cat(state[NARROW:], entering), *self._whole_state_actions(m, state, style)]
        )
        if self._sum_words:
            carry = Signal(reset_less=True)
            total, carry_out = layers.add(x, operand, carry)
            m.d.sync += carry.eq(
                Mux((code.index_ahead & self._sum_words - 1).any(), carry_out, ahead.subtract)
            )
            # The sum is the last signal to settle, so it takes the last multiplexer.
            following = Cat(following[:-NARROW], Mux(word.sums, total, following[-NARROW:]))
        with m.If(go):
            m.d.sync += state.eq(following)
        return x

    def _constant(self, m: Module, code: RomMicrocode, style: Style, extra: Value) -> Value:
        entries = [
            value >> n * NARROW & (1 << NARROW) - 1 for value in self._constants for n in range(self.words)
        ]
        address = Cat(code.index_ahead, code.ahead.constant)
        if style.sbox == "bram" and len(set(entries)) > _CONSTANTS_IN_LOGIC:
            return connect(m, "constants", Rom(entries, NARROW), address) ^ layers.delay(m, "extra", extra)
        return layers.delay(m, "constant", connect(m, "constants", Lookup(entries, NARROW), address) ^ extra)

    def _whole_state_actions(self, m: Module, state: Signal, style: Style) -> Sequence[Value]:
        """A linear layer reads the bottom of the state, and shifts its output in at the top."""
        results = []
        for number, layer in enumerate(self._actions.values()):
            if isinstance(layer, tuple):
                mixed = layers.apply(
                    m, f"mix{number}", [layer], state[: functions.named(layer[0]).inputs], style
                )
                results.append(Cat(state[len(mixed) :], mixed))
            else:
                results.append(layers.permute_bytes(state, layer))
        return results
