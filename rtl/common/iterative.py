"""The iterative profile of any block cipher."""

from collections.abc import Collection, Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from . import keys, layers
from .cipher import BlockCore, Cipher, Op, Step
from .core import WORD, Timing, offer, transfers
from .microcode import Microcode, Word
from .style import Style


class IterativeCipher(BlockCore):
    """One round a cycle and one block at a time; the key schedule runs on the same datapath.

    A block that enters with a key's first beat is the last under the old key.
    No output depends combinationally on an input.
    """

    def __init__(self, cipher: Cipher, *, encrypt_only: bool = False, style: Style | None = None) -> None:
        self._describe(cipher, style, "shallowest", cipher.forward, () if encrypt_only else cipher.inverse)
        self._programs = {"encrypt": cipher.encrypt} | ({} if encrypt_only else {"decrypt": cipher.decrypt})
        self._ops = {step.op for program in (cipher.schedule, *self._programs.values()) for step in program}
        steps = len(cipher.encrypt)
        self.timing = Timing(
            wipe=cipher.slots + 2, key_setup=len(cipher.schedule) + 1, latency=steps + 1, block=steps
        )
        block = {"data": cipher.block_bits}
        super().__init__(key={"data": WORD}, i=block | ({} if encrypt_only else {"decrypt": 1}), o=block)

    def _fetch(self, step: Step) -> Word:
        return {**keys.fetch(self._cipher, step), "complement": step.op == Op.SUBTRACT}

    def _words(self, steps: Sequence[Step], **ending: int) -> list[Word]:
        """Operands are read a cycle ahead, so each word holds its step and the next one's fetch."""
        words: list[Word] = [
            {step.op.name: 1, **keys.store(step), **self._fetch(following)}
            for step, following in zip(steps, [*steps[1:], steps[-1]], strict=True)
        ]
        return [*words[:-1], {**words[-1], **ending}]

    def build(self, m: Module) -> None:
        cipher = self._cipher
        code = Microcode(
            m,
            {
                "wipe": self._words([Step(Op.CLEAR, store=slot) for slot in range(cipher.slots + 1)]),
                "idle": [{"idle": 1, "ends": 1}],
                "schedule": self._words(cipher.schedule, ends=1),
                **{name: self._words(steps, ends=1, emits=1) for name, steps in self._programs.items()},
            },
        )
        word = code.word
        key = keys.KeyRegister(m, self.key, cipher.key_bits, rotate=word.rotate_key, clear=self.wiping)
        decrypt = self.i.payload.decrypt if "decrypt" in self._programs else Const(0)

        # The last step writes the output register, so the next block can enter in the same cycle.
        emits = word.emits & ~self.o.valid
        free = word.idle | emits
        working = ~word.idle & ~word.emits
        starts = transfers(self.i)
        m.d.comb += [self.key.ready.eq(free), self.i.ready.eq(free & key.complete)]

        with m.If(starts):
            code.jump("encrypt")
            if "decrypt" in self._programs:
                with m.If(decrypt):
                    code.jump("decrypt")
        with m.Elif(key.last_beat):
            code.jump("schedule")
        with m.Elif(~word.ends):
            code.step()
        with m.Elif(working | emits):
            code.jump("idle")

        state = Signal(cipher.block_bits, reset_less=True)
        upcoming, operand = Signal.like(state), Signal(cipher.block_bits)
        first = [self._fetch(steps[0]) for steps in self._programs.values()]
        fetch = {
            name: Mux(word.ends, Mux(decrypt, first[-1][name], first[0][name]), word[name])
            for name in first[0]
        }
        fetched = self._operand(m, word, state, fetch)
        with m.If(~word.ends | starts):
            m.d.sync += operand.eq(fetched)

        # Block RAM reads take a cycle, so in that style the rounds start from what the state is about to be.
        result = self._arithmetic(m, word, state, upcoming if self.style.sbox == "bram" else state, operand)
        entering = Mux(word.TAKE_KEY, key.value[: cipher.block_bits], self.i.payload.data)
        value = Mux(word.TAKE_KEY | ~working, entering, result["any"])
        m.d.comb += upcoming.eq(Mux(self.wiping | word.CLEAR, 0, Mux(working | starts, value, state)))
        m.d.sync += state.eq(upcoming)
        offer(m, self.o, emits, data=result["last"])

    def _operand(self, m: Module, word: Any, state: Signal, fetch: dict[str, Value]) -> Value:
        """Add the round keys' memory, and return the operand that ``fetch`` describes."""
        cipher = self._cipher
        memory = keys.RoundKeys(m, "round_keys", cipher, write=word.write, slot=word.store, data=state)
        m.d.comb += memory.slot.eq(fetch["slot"])
        constant = layers.combine(fetch["constant"], cipher.constants, cipher.block_bits)
        if Op.SUBTRACT in self._ops:
            constant ^= fetch["complement"][0].replicate(cipher.block_bits)
        return Mux(fetch["turned"], keys.turn(cipher, memory.value), memory.value) ^ constant

    def _arithmetic(self, m: Module, word: Any, x: Value, source: Value, operand: Value) -> dict[str, Value]:
        """The result of the current step, and of a last step, which has fewer operations to choose from."""
        cipher = self._cipher
        mixed = {Op.XOR: x, Op.FORWARD: layers.apply(m, "forward", cipher.forward, source, self.style)}
        if Op.INVERSE in self._ops:
            mixed[Op.INVERSE] = layers.apply(m, "inverse", cipher.inverse, source, self.style)
        # The operand of a subtraction is already complemented, so a carry in completes it.
        borrow = word.SUBTRACT if Op.SUBTRACT in self._ops else Const(0)
        total = Cat(
            layers.add(x.word_select(n, WORD), operand.word_select(n, WORD), borrow)[0]
            for n in range(cipher.block_bits // WORD)
        )

        def select(ops: Collection[Op]) -> Value:
            choices = [(op, value) for op, value in mixed.items() if op in ops]
            if not choices:
                return total
            value = choices[0][1]
            for op, other in choices[1:]:
                value = Mux(word[op.name], other, value)
            return Mux(word.ADD | borrow, total, value ^ operand) if Op.ADD in ops else value ^ operand

        return {"any": select(self._ops), "last": select({steps[-1].op for steps in self._programs.values()})}
