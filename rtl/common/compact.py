"""The compact profile of any block cipher."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import xor

from amaranth import Module, Mux

from . import layers
from .cipher import BlockCore, Cipher, Op, Step
from .core import NARROW, WORD, Timing, flags, transfers
from .microcode import RomMicrocode, Word
from .narrow import FIELDS, NarrowMachine, Source
from .style import Style


class CompactCipher(BlockCore):
    """32 bits at a time, with the keys and the program in block RAM.

    A block is several beats, and ``decrypt`` counts on its first. A key offered with it goes first.
    An input is ready only once it has been seen to be valid. No output depends combinationally on an input.
    """

    def __init__(self, cipher: Cipher, *, encrypt_only: bool = False, style: Style | None = None) -> None:
        rounds = (cipher.narrow or (cipher.forward, cipher.inverse))[: 2 - encrypt_only]
        self._describe(cipher, style, "smallest", *rounds)
        self._rounds: dict[Op, layers.Round] = dict(zip((Op.FORWARD, Op.INVERSE), rounds, strict=False))
        adds = any(step.op == Op.ADD for step in cipher.schedule)
        self._machine = machine = NarrowMachine(
            cipher.block_bits, *rounds, sum_bits=WORD * adds, turn_bytes=cipher.turn_bytes
        )
        # After the cipher's slots come those that are also needed turned, and then the key itself.
        turned = sorted({step.slot or 0 for step in cipher.encrypt if step.turned})
        self._turned = {slot: cipher.slots + n for n, slot in enumerate(turned)}
        self._key_slot = cipher.slots + len(turned)
        self._slots = self._key_slot + cipher.key_bits // cipher.block_bits

        take_key = [
            word
            for slot in range(self._key_slot, self._slots)
            for word in (machine.sweep(source=Source.PORT, takes_key=1), machine.sweep(write=slot))
        ]
        schedule = [*self._compile(cipher.schedule), {"ends": 1}]
        programs = {"encrypt": cipher.encrypt} | ({} if encrypt_only else {"decrypt": cipher.decrypt})
        self._program = {
            "wipe": machine.wipe(self._slots),
            "idle": [{"idle": 1}],
            "key": [*take_key, *schedule],
            "block": [machine.sweep(source=Source.PORT, takes_block=1)],
        } | {
            name: [*self._compile(steps), machine.sweep(emits=1, ends=1)] for name, steps in programs.items()
        }

        cycles = {name: RomMicrocode.cycles(words) for name, words in self._program.items()}
        self.timing, *others = (
            Timing(
                wipe=cycles["wipe"] + 3,
                key_setup=machine.words + RomMicrocode.cycles(schedule) + 2,
                latency=cycles[name],
                block=1 + machine.words + cycles[name],
            )
            for name in programs
        )
        self.decrypt_timing = next((timing for timing in others if timing != self.timing), None)
        beat = {"data": NARROW}
        super().__init__(key=beat, i=beat | ({} if encrypt_only else {"decrypt": 1}), o=beat)

    def _compile(self, steps: Sequence[Step]) -> list[Word]:
        machine, words = self._machine, list[Word]()
        key_word = 0
        for step, following in zip(steps, [*steps[1:], None], strict=True):
            if step.store is not None:
                words.append(machine.sweep(write=step.store))
                if step.store in self._turned:
                    words.append(machine.sweep(write=self._turned[step.store], turned=1))
            if step.op == Op.TAKE_KEY:
                overwritten = following and following.op == Op.TAKE_KEY and following.store is None
                words += [] if overwritten else self._take_key(key_word)
            elif step.op == Op.CLEAR:
                words.append(machine.sweep(blank=1))
            else:
                self._compute(step, words)
            key_word += step.rotate_key * WORD // NARROW
        return words

    def _take_key(self, start: int) -> list[Word]:
        """A block of the key from word ``start``, in two parts if it wraps round."""
        machine, size = self._machine, self.key_bits // NARROW
        first = min(machine.words, size - start % size)
        return [
            {
                **machine.sweep(read=0, blank=1),
                "address": self._key_slot * machine.words + offset,
                "repeats": count - 1,
            }
            for offset, count in ((start % size, first), (0, machine.words - first))
            if count
        ]

    def _compute(self, step: Step, words: list[Word]) -> None:
        """Append a step. A key's XOR shares a pass with any S-box layer next to it."""
        machine = self._machine
        chosen = (vector for n, vector in enumerate(self._cipher.constants) if step.constant >> n & 1)
        slot = self._turned[step.slot or 0] if step.turned else step.slot
        key: Word | None = machine.sweep(read=slot, constant=reduce(xor, chosen, 0))
        if step.op in (Op.ADD, Op.SUBTRACT):
            words.append({**key, "sums": 1, "subtract": step.op == Op.SUBTRACT})
            return
        if replace(step, op=Op.XOR, store=None) == Step(Op.XOR):
            key = None
        rounds = self._rounds.get(step.op, ())
        for number, layer in enumerate(rounds, 1):
            if not layers.is_substitution(layer):
                words += machine.layer(layer)
            elif number == len(rounds):
                words += machine.layer(layer, after=key)
                key = None
            else:
                words += machine.layer(layer, before=words.pop() if words and words[-1].get("xors") else None)
        words += [{**key, "xors": 1}] if key else []

    def build(self, m: Module) -> None:
        go, keyed, decrypt = flags("go keyed decrypt")
        # Keys that need four of an iCE40's block RAMs leave four of the profile's twelve for the program.
        ram_bits = 32 if self._slots * self._machine.words > 256 else None
        code = RomMicrocode(m, self._program, FIELDS, go=go, reset=self.wiping, ram_bits=ram_bits)
        word, ahead = code.word, code.ahead
        port = Mux(word.takes_key, self.key.payload.data, self.i.payload.data)
        lowest = self._machine.build(m, code, self.style, slots=self._slots, go=go, port=port)
        waits = (
            word.takes_key & ~self.key.valid | word.takes_block & ~self.i.valid | word.emits & ~self.o.ready
        )
        m.d.comb += [
            go.eq(~waits),
            self.key.ready.eq(word.takes_key),
            self.i.ready.eq(word.takes_block),
            self.o.valid.eq(word.emits),
            self.o.payload.data.eq(Mux(word.emits, lowest, 0)),
        ]

        with m.If(word.takes_key):
            m.d.sync += keyed.eq(1)
        with m.If(ahead.idle & self.key.valid):
            code.jump("key")
        with m.Elif(ahead.idle & self.i.valid & keyed):
            code.jump("block")
        with m.Elif(ahead.idle | ahead.ends):
            code.jump("idle")
        if "decrypt" in self._program:
            with m.If(transfers(self.i) & (code.index == 0)):
                m.d.sync += decrypt.eq(self.i.payload.decrypt)
            with m.If(ahead.takes_block & decrypt):
                code.jump("decrypt")
