"""The iterative profile of any block cipher."""

from collections.abc import Collection, Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory

from . import layers
from .cipher import Cipher, Op, Step
from .core import WORD, Core, Timing, offer, transfers
from .keys import KeyRegister
from .layers import RoundRegister, Style
from .microcode import Microcode, Word


class IterativeCipher(Core):
    """One round a cycle and one block at a time; the key schedule runs on the same datapath.

    ``i`` carries ``data`` and, unless the core only encrypts, each block's direction in ``decrypt``.
    A block that enters with a key's first beat is the last under the old key.
    No output depends combinationally on an input.
    """

    kind = "block"

    def __init__(self, cipher: Cipher, *, encrypt_only: bool = False, style: Style | None = None) -> None:
        self._cipher, self.style = cipher, style or Style()
        self._programs = {"encrypt": cipher.encrypt} | ({} if encrypt_only else {"decrypt": cipher.decrypt})
        self._ops = {step.op for program in (cipher.schedule, *self._programs.values()) for step in program}
        self.algorithms = (cipher.name,)
        self.functions = layers.function_names(cipher.forward, () if encrypt_only else cipher.inverse)
        self.block_bits, self.key_bits = cipher.block_bits, cipher.key_bits
        steps = len(cipher.encrypt)
        self.timing = Timing(
            wipe=cipher.slots + 2, key_setup=len(cipher.schedule) + 1, latency=steps + 1, block=steps
        )
        block = {"data": cipher.block_bits}
        super().__init__(key={"data": WORD}, i=block | ({} if encrypt_only else {"decrypt": 1}), o=block)

    def _fetch(self, step: Step) -> Word:
        """The fields that read a step's operand. The slot after the cipher's own stays zero."""
        return {
            "slot": self._cipher.slots if step.slot is None else step.slot,
            "turned": step.turned,
            "constant": step.constant,
            "complement": step.op == Op.SUBTRACT,
        }

    def _words(self, steps: Sequence[Step], **ending: int) -> list[Word]:
        """Operands are read a cycle ahead, so each word holds its step and the next one's fetch."""
        words: list[Word] = [
            {
                step.op.name: 1,
                "write": step.store is not None,
                "store": step.store or 0,
                "rotate_key": step.rotate_key,
                **self._fetch(following),
            }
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
        key = KeyRegister(m, self.key, cipher.key_bits, rotate=word.rotate_key)
        decrypt = self.i.payload.decrypt if "decrypt" in self._programs else Const(0)

        # The last step writes the output register, so the next block can enter in the same cycle.
        emits = word.emits & ~self.o.valid
        free = word.idle | emits
        working = ~word.idle & ~word.emits
        starts = transfers(self.i)
        m.d.comb += [self.key.ready.eq(free), self.i.ready.eq(free & key.complete)]

        with m.If(starts):
            m.d.sync += code.jump("encrypt")
            if "decrypt" in self._programs:
                with m.If(decrypt):
                    m.d.sync += code.jump("decrypt")
        with m.Elif(key.last_beat):
            m.d.sync += code.jump("schedule")
        with m.Elif(~word.ends):
            m.d.sync += code.step()
        with m.Elif(working | emits):
            m.d.sync += code.jump("idle")

        state = RoundRegister(cipher.block_bits, "state", self.style)
        operand = Signal(cipher.block_bits)
        first = [self._fetch(steps[0]) for steps in self._programs.values()]
        fetch = {
            name: Mux(word.ends, Mux(decrypt, first[-1][name], first[0][name]), word[name])
            for name in first[0]
        }
        fetched = self._key_store(m, word, state.value, fetch)
        with m.If(~word.ends | starts):
            m.d.sync += operand.eq(fetched)

        result = self._arithmetic(m, word, state, operand)
        entering = Mux(word.TAKE_KEY, key.value[: cipher.block_bits], self.i.payload.data)
        state.drive(
            m,
            Mux(word.TAKE_KEY | ~working, entering, result["any"]),
            enable=working | starts,
            clear=self.wiping | word.CLEAR,
        )
        offer(m, self.o, emits, data=result["last"])

    def _key_store(self, m: Module, word: Any, state: Signal, fetch: dict[str, Value]) -> Value:
        """Add the round keys' memory, and return the operand that ``fetch`` describes."""
        cipher = self._cipher
        width, size = cipher.block_bits, cipher.block_bits // 8
        m.submodules.round_keys = memory = Memory(shape=width, depth=cipher.slots + 1, init=[])
        write, read = memory.write_port(), memory.read_port(domain="comb")
        m.d.comb += [
            write.en.eq(word.write),
            write.addr.eq(word.store),
            write.data.eq(state),
            read.addr.eq(fetch["slot"]),
        ]
        turned = layers.permute_bytes(read.data, lambda byte: (byte + cipher.turn_bytes) % size)
        constant = layers.combine(fetch["constant"], cipher.constants, width)
        if Op.SUBTRACT in self._ops:
            constant ^= fetch["complement"][0].replicate(width)
        return Mux(fetch["turned"], turned, read.data) ^ constant

    def _arithmetic(self, m: Module, word: Any, state: RoundRegister, operand: Signal) -> dict[str, Value]:
        """The result of the current step, and of a last step, which has fewer operations to choose from."""
        cipher, x = self._cipher, state.value
        mixed = {Op.XOR: x, Op.FORWARD: layers.apply(m, "forward", cipher.forward, state.source, self.style)}
        if Op.INVERSE in self._ops:
            mixed[Op.INVERSE] = layers.apply(m, "inverse", cipher.inverse, state.source, self.style)
        # The operand of a subtraction is already complemented, so a carry in completes it.
        borrow = word.SUBTRACT if Op.SUBTRACT in self._ops else Const(0)
        words = range(cipher.block_bits // WORD)
        sums = (
            Cat(borrow, x.word_select(n, WORD)) + Cat(borrow, operand.word_select(n, WORD)) for n in words
        )
        total = Cat(word_sum[1 : WORD + 1] for word_sum in sums)

        def select(ops: Collection[Op]) -> Value:
            choices = [(op, value) for op, value in mixed.items() if op in ops]
            if not choices:
                return total
            value = choices[0][1]
            for op, other in choices[1:]:
                value = Mux(word[op.name], other, value)
            return Mux(word.ADD | borrow, total, value ^ operand) if Op.ADD in ops else value ^ operand

        return {"any": select(self._ops), "last": select({steps[-1].op for steps in self._programs.values()})}
