"""The iterative profile of any block cipher."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from . import keys, layers
from .cipher import BlockCore, Cipher, Op, Step
from .core import WORD, Timing, offer, transfers, words
from .microcode import Microcode, Word
from .style import Style


def _add_words(x: Value, key: Value, borrow: Value) -> Value:
    """The key of a subtraction is already complemented, so a carry in completes it."""
    return Cat(layers.add(a, b, borrow)[0] for a, b in zip(words(x), words(key), strict=True))


class IterativeCipher(BlockCore):
    """One round a cycle and one block at a time; the key schedule runs on the same datapath.

    A block takes its first step as it enters, and its last as it goes to the output register.
    A block that enters with a key's first beat is the last under the old key.
    No output depends combinationally on an input.
    """

    def __init__(self, cipher: Cipher, *, encrypt_only: bool = False, style: Style | None = None) -> None:
        self._mirror = None if encrypt_only else cipher.mirror
        inverse = () if encrypt_only else cipher.inverse[-1:] if self._mirror else cipher.inverse
        self._describe(cipher, style, "shallowest", cipher.forward, inverse)
        self._programs = {"encrypt": cipher.encrypt} | ({} if encrypt_only else {"decrypt": cipher.decrypt})
        if self._mirror:
            # Each inverse round's linear layer moves to the end of the step before, where encryption has it.
            first, *rest = cipher.decrypt
            self._programs["decrypt"] = [first, Step(Op.UNMIX), *rest]
        self._ops = {step.op for program in (cipher.schedule, *self._programs.values()) for step in program}
        self.timing, *others = (
            Timing(
                wipe=cipher.slots + 2,
                key_setup=len(cipher.schedule) + 1,
                latency=len(steps),
                block=len(steps) - 1,
            )
            for steps in self._programs.values()
        )
        self.decrypt_timing = next((timing for timing in others if timing != self.timing), None)
        block = {"data": cipher.block_bits}
        super().__init__(key={"data": WORD}, i=block | ({} if encrypt_only else {"decrypt": 1}), o=block)

    def _fetch(self, step: Step) -> Word:
        return {**keys.fetch(self._cipher, step), "complement": step.op == Op.SUBTRACT}

    def _words(self, steps: Sequence[Step], **ending: int) -> list[Word]:
        """Operands are read a cycle ahead, so each word holds its step and the next one's fetch."""
        code: list[Word] = [
            {step.op.name: 1, **keys.store(step), **self._fetch(following)}
            for step, following in zip(steps, [*steps[1:], steps[-1]], strict=True)
        ]
        return [*code[:-1], {**code[-1], "complement": 0, **ending}]

    def build(self, m: Module) -> None:
        cipher = self._cipher
        code = Microcode(
            m,
            {
                # The slot that stays zero goes first, as the operand register reads it throughout.
                "wipe": self._words([Step(Op.CLEAR, store=slot) for slot in range(cipher.slots, -1, -1)]),
                "idle": [{"idle": 1, "ends": 1}],
                "schedule": self._words(cipher.schedule, ends=1),
                **{name: self._words(steps[1:], ends=1, emits=1) for name, steps in self._programs.items()},
            },
        )
        word = code.word
        key = keys.KeyRegister(m, self.key, cipher.key_bits, rotate=word.rotate_key, clear=self.wiping)
        decrypt = self.i.payload.decrypt if "decrypt" in self._programs else Const(0)

        # The last step writes the output register, so the next block can enter in the same cycle.
        emits = word.emits & ~self.o.valid
        free = word.idle | emits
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
        with m.Elif(~word.emits | emits):
            code.jump("idle")

        state = Signal(cipher.block_bits, reset_less=True)
        upcoming = Signal.like(state, name="upcoming")
        operand = Signal(cipher.block_bits)
        second = [self._fetch(steps[1]) for steps in self._programs.values()]
        fetch = {
            name: Mux(word.ends, Mux(decrypt, second[-1][name], second[0][name]), word[name])
            for name in ("slot", "turned")
        }
        fetched = self._operand(m, word, state, fetch)
        with m.If(~word.ends | starts):
            m.d.sync += operand.eq(fetched)

        # Block RAM reads take a cycle, so in that style the rounds start from what the state is about to be.
        rounds, results = self._rounds(
            m, word, state, upcoming if self.style.sbox == "bram" else state, operand
        )
        total = _add_words(state, operand, word.SUBTRACT if Op.SUBTRACT in self._ops else Const(0))
        keyed = word.FORWARD if self._mirror else ~word.TAKE_KEY
        value = Mux(0 if cipher.feistel else keyed, operand, 0) | Mux(
            word.TAKE_KEY, key.value[: cipher.block_bits], 0
        )
        if any(step.op == Op.XOR for step in cipher.schedule):
            value = Mux(word.XOR, state ^ operand, value)
        if Op.ADD in self._ops:
            value = Mux(word.ADD, total, value)
        value = Mux(word.ends, self._first_step(m, word, state, decrypt), value)
        for name, flag, result in rounds:
            value = layers.xor_in(m, name, value, flag & ~word.ends, [result], self.style)
        m.d.comb += upcoming.eq(Mux(self.wiping | word.CLEAR, 0, Mux(~word.ends | starts, value, state)))
        m.d.sync += state.eq(upcoming)

        if cipher.feistel:
            offer(m, self.o, emits, data=cipher.feistel.leave(results[0]))
        elif cipher.encrypt[-1].op == Op.ADD:
            offer(m, self.o, emits, data=total)
        else:
            offer(m, self.o, emits, data=layers.choose(~word.FORWARD, results) ^ operand)

    def _operand(self, m: Module, word: Any, state: Signal, fetch: dict[str, Value]) -> Value:
        """Add the round keys' memory, and return the operand that ``fetch`` describes."""
        cipher = self._cipher
        memory = keys.RoundKeys(m, "round_keys", cipher, write=word.write, slot=word.store, data=state)
        m.d.comb += memory.slot.eq(fetch["slot"])
        constant = layers.combine(word.constant, cipher.constants, cipher.block_bits)
        if Op.SUBTRACT in self._ops:
            constant ^= word.complement.replicate(cipher.block_bits)
        return Mux(fetch["turned"], keys.turn(cipher, memory.value), memory.value) ^ constant

    def _first_step(self, m: Module, word: Any, state: Signal, decrypt: Value) -> Value:
        """The operand register still serves the block before, so each first key has a register of its own."""
        if self._cipher.feistel:
            return self._cipher.feistel.enter(self.i.payload.data)
        first_keys = []
        for name, steps in self._programs.items():
            register = Signal.like(state, name=f"{name}_key")
            with m.If(word.write & (word.store == steps[0].slot)):
                m.d.sync += register.eq(state)
            first_keys.append(~register if steps[0].op == Op.SUBTRACT else register)
        key, data = layers.choose(decrypt, first_keys), self.i.payload.data
        return data ^ key if self._cipher.encrypt[0].op == Op.XOR else _add_words(data, key, decrypt)

    def _rounds(
        self, m: Module, word: Any, state: Value, source: Value, operand: Value
    ) -> tuple[list[tuple[str, Value, Value]], list[Value]]:
        """What each step XORs into the state, slowest last; and each direction's last step, less its key."""
        cipher, style = self._cipher, self.style
        if cipher.feistel:
            result = cipher.feistel.round(m, "forward", state, operand, style)
            return [("forward", word.FORWARD, result)], [result]
        if self._mirror is None:
            results = [layers.apply(m, "forward", cipher.forward, source, style)]
            if Op.INVERSE not in self._ops:
                return [("forward", word.FORWARD, results[0])], results
            results.append(layers.apply(m, "inverse", cipher.inverse, source, style))
            return [("inverse", word.INVERSE, results[1]), ("forward", word.FORWARD, results[0])], results
        substituted = layers.apply(m, "forward", cipher.forward[:1], source, style)
        restored = layers.apply(m, "inverse", cipher.inverse[-1:], source, style)
        mirrored = layers.permute_bytes(Mux(word.UNMIX, state, restored ^ operand), self._mirror)
        mixed = layers.apply(m, "mix", cipher.forward[1:], Mux(word.FORWARD, substituted, mirrored), style)
        unmixed = layers.permute_bytes(mixed, self._mirror)
        return [("inverse", word.INVERSE | word.UNMIX, unmixed), ("forward", word.FORWARD, mixed)], [
            mixed,
            restored,
        ]
