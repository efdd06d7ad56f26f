"""What the C model computes, as forms: its public functions run on symbolic keys and data."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache

from ..sw_model.algorithms import Algorithm
from .algebra import Algebra, NotProved, Word, constant
from .interpreter import Interpreter, Value
from .llvm import compile_units


@dataclass(frozen=True, eq=False)
class Trace:
    """A stretch of a message: the state at each step that the model takes, and the bytes that it puts out."""

    states: tuple[Word, ...]
    output: Word


class Model:
    """One family's C, with a context. The key's atoms come first."""

    state: tuple[int, ...] = ()
    """The symbols of what it carries from one step to the next."""

    def __init__(self, sources: Mapping[str, str], algorithm: Algorithm, data_bytes: int) -> None:
        self.algebra = algebra = Algebra()
        self.key = algebra.symbols(8 * algorithm.key_size)
        self.iv = algebra.symbols(8 * algorithm.iv_size)
        self.data = algebra.symbols(8 * data_bytes)
        units = compile_units(sources)
        self._c, self._name = Interpreter(units, algebra), algorithm.family
        self._unit = next(unit for unit in units.values() if f"@cs_{self._name}_init" in unit.functions)
        self._size = int.from_bytes(self._unit.constants[f"@cs_{self._name}_context_size"], "little")
        self._context = self._c.allocate(self._size)

    def _buffer(self, word: Word) -> int:
        address = self._c.allocate(len(word) // 8)
        self._c.write(address, word)
        return address

    def _call(self, function: str, *arguments: int | Word) -> None:
        values = [value if isinstance(value, int) else self._buffer(value) for value in arguments]
        if self._c.call(self._unit.functions[f"@cs_{self._name}_{function}"], [self._context, *values]):
            raise NotProved(f"the C model's {function} reports an error")

    def _output(self, size: int, function: str, *arguments: int | Word) -> Word:
        out = self._c.allocate(size)
        self._call(function, out, *arguments)
        return self._c.read(out, size)


class BlockModel(Model):
    """``results`` are the ``blocks`` blocks of ``data`` encrypted and, if asked, decrypted."""

    def __init__(self, sources: Mapping[str, str], algorithm: Algorithm, blocks: int, decrypts: bool) -> None:
        size = blocks * algorithm.block_size
        super().__init__(sources, algorithm, size)
        rows = constant(int.from_bytes(algorithm.sbox_rows, "little"), 8 * len(algorithm.sbox_rows))
        self._call("init", rows or algorithm.block_size, self.key, algorithm.key_size)
        self.results = [
            self._output(size, name, self.data, blocks) for name in ("encrypt", "decrypt")[: 1 + decrypts]
        ]
        self.algebra.sealed = True


class SteppedModel(Model):
    """A model of unbounded messages, cut at each call of its ``step``.

    There the state is recorded and renamed ``state``, so whatever follows is a function of those symbols.
    Bits of it that a core does not hold are zero, and must be so at every step.
    """

    def __init__(self, sources: Mapping[str, str], algorithm: Algorithm, held: Collection[int]) -> None:
        super().__init__(sources, algorithm, algorithm.block_size)
        size = self._unit.layout(f"%struct.cs_{self._name}_state")[0]
        self.state = tuple(bit * (n in held) for n, bit in enumerate(self.algebra.symbols(8 * size)))
        self._states: list[Word] = []

        @cache
        def from_any_state(*flags: int) -> tuple[Word, Value]:
            address = self._buffer(self.state)
            result = self._c.call(self._unit.functions["@step"], [address, *flags])
            return self._c.read(address, size), result

        def step(address: int, *flags: int) -> Value:
            self._states.append(self._c.read(address, size))
            if any(bit != 0 for n, bit in enumerate(self._states[-1]) if n not in held):
                raise NotProved("the state map leaves out a part of the C model's state")
            after, result = from_any_state(*flags)
            self._c.write(address, after)
            return result

        self._c.hooks["@step"] = step

    def _trace(self, context: Word, run: Callable[[], Word | None]) -> tuple[Trace, Word]:
        """What ``run`` does from a context, and the context after it."""
        self._c.write(self._context, context)
        self._states = []
        output = run() or ()
        return Trace(tuple(self._states), output), self._c.read(self._context, self._size)

    def _repeat(self, context: Word, run: Callable[[], Word | None]) -> tuple[Trace, Trace, Word]:
        """The first block and every later one: the context must come back, which closes the induction."""
        first, steady = self._trace(context, run)
        later, again = self._trace(steady, run)
        if again != steady or len(first.states) != 1 or len(later.states) != 1:
            raise NotProved("the C model does not take one step a block and return to the same context")
        return first, later, steady


class StreamModel(SteppedModel):
    """``setup`` runs from the key and IV to the first word's step; ``word`` is any later word."""

    def __init__(self, sources: Mapping[str, str], algorithm: Algorithm, held: Collection[int]) -> None:
        super().__init__(sources, algorithm, held)
        size = algorithm.block_size
        setup, context = self._trace((), lambda: self._call("init", self.key, algorithm.key_size, self.iv))
        first, self.word, _ = self._repeat(context, lambda: self._output(size, "xor", self.data, size))
        self.setup = Trace(setup.states + first.states, first.output)
        self.algebra.sealed = True


class HashModel(SteppedModel):
    """``traces[variant, first, size]`` takes in a whole block, or fewer bytes and ends the message.

    ``squeeze`` is each further block of SHAKE's output.
    """

    squeeze: Trace | None = None

    def __init__(self, sources: Mapping[str, str], variants: list[Algorithm], held: Collection[int]) -> None:
        super().__init__(sources, variants[0], held)
        self.traces: dict[tuple[int, bool, int], Trace] = {}
        for variant, algorithm in enumerate(variants):
            self._add_traces(variant, algorithm)
        self.algebra.sealed = True

    def _add_traces(self, variant: int, algorithm: Algorithm) -> None:
        def absorb(size: int) -> Word | None:
            self._call("update", self.data, size)
            return self._output(algorithm.digest_size, "final") if size < block else None

        block = algorithm.block_size
        _, fresh = self._trace((), lambda: self._call("init", algorithm.digest_size))
        *whole, steady = self._repeat(fresh, lambda: absorb(block))
        for first, context, trace in zip((True, False), (fresh, steady), whole, strict=True):
            self.traces[variant, first, block] = trace
            for size in range(block):
                self.traces[variant, first, size] = self._trace(context, lambda size=size: absorb(size))[0]
        if algorithm.extendable:
            # `final` squeezes once, and from any length leaves the same context before it wipes that.
            first, self.squeeze, _ = self._repeat(steady, lambda: self._output(block, "squeeze", block))
            if first.output != self.traces[variant, False, 0].output:
                raise NotProved("the C model's digest is not the start of its longer outputs")
