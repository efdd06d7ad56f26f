"""Running C with concrete control flow and symbolic data. It raises on anything that it does not know."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

from .algebra import Algebra, NotProved, Word, constant, number
from .llvm import Function, Unit, bits

Value = Any
"""An integer or an address, a `Word` of forms, or an `_Entry`."""
Frame = dict[str, Value]
Action = Callable[[Frame], None]

_ARITHMETIC = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "xor")},
    **{"and": operator.and_, "or": operator.or_, "shl": operator.lshift, "lshr": operator.rshift},
    **{"udiv": operator.floordiv, "urem": operator.mod},
    **{name: getattr(operator, name[-2:]) for name in ("eq", "ne", "ugt", "uge", "ult", "ule")},
}


@dataclass(frozen=True)
class _Entry:
    """An address that depends on data. It can only be loaded from, which is a look-up."""

    base: int
    stride: int
    index: Word


def _word(value: Value, width: int) -> Word:
    return constant(value, width) if isinstance(value, int) else value


def _settled(word: Word) -> Value:
    if None in word:
        raise NotProved("the C model combines data in a way that has no normal form")
    value = number(word)
    return word if value is None else value


def _concrete(value: Value, use: str) -> int:
    if not isinstance(value, int):
        raise NotProved(f"in the C model, {use} depends on data")
    return value


class Interpreter:
    """Memory is one list of bytes: the constants, then the caller's buffers, then the stack."""

    def __init__(self, units: Mapping[str, Unit], algebra: Algebra) -> None:
        self.hooks: dict[str, Callable[..., Value]] = {"@llvm.memset.p0.i64": self._memset}
        """Functions that stand in for those of the same names."""
        self._units, self._algebra = units, algebra
        self._memory: list[Value] = [None]
        self._addresses = {
            (id(unit), name): self.allocate(len(data), data)
            for unit in units.values()
            for name, data in unit.constants.items()
        }
        self._constants_end = len(self._memory)
        self._compiled: dict[int, tuple[Frame, dict[str, list[Action]]]] = {}

    def allocate(self, size: int, data: bytes = b"") -> int:
        self._memory += data or [None] * size
        return len(self._memory) - size

    def read(self, address: int, size: int) -> Word:
        """Bytes that were never written are unknown."""
        cells = self._memory[address : address + size]
        return tuple(chain.from_iterable((None,) * 8 if cell is None else _word(cell, 8) for cell in cells))

    def write(self, address: int, word: Word) -> None:
        for n in range(len(word) // 8):
            byte = word[8 * n : 8 * n + 8]
            self._memory[address + n] = None if None in byte else _settled(byte)

    def _memset(self, address: int, byte: int, size: int, volatile: int) -> None:
        self._memory[address : address + size] = [byte] * size

    def _owner(self, unit: Unit, name: str) -> Unit:
        """A file's own name hides those of the others."""
        for other in (unit, *self._units.values()):
            if name in other.functions or name in other.constants:
                return other
        raise NotProved(f"the C model uses {name}, which it does not define")

    def call(self, function: Function, arguments: Sequence[Value]) -> Value:
        if id(function) not in self._compiled:
            literals: Frame = {}
            blocks = {
                label: [self._compile(function.unit, line, literals) for line in lines]
                for label, lines in function.blocks.items()
            }
            self._compiled[id(function)] = literals, blocks
        literals, blocks = self._compiled[id(function)]
        frame = literals | dict(zip(function.parameters, arguments, strict=True))
        top, frame["next"] = len(self._memory), next(iter(blocks))
        while label := frame["next"]:
            for action in blocks[label]:
                action(frame)
            frame["previous"] = label
        del self._memory[top:]
        return frame.get("result")

    def _compile(self, unit: Unit, line: str, literals: Frame) -> Action:
        def operand(kind: str, token: str) -> str:
            """Where a frame holds it."""
            if token.startswith("%"):
                return token
            if token.startswith("@"):
                literals[token] = self._addresses[id(self._owner(unit, token)), token]
                return token
            literals[kind + token] = int({"true": "1", "false": "0"}.get(token, token)) % (1 << bits(kind))
            return kind + token

        def operands(text: str) -> list[str]:
            return [operand(*item.split(" ")) for item in text.split(", ") if item]

        def matches(pattern: str) -> tuple[str, ...]:
            found = re.fullmatch(pattern, text)
            if not found:
                raise NotProved(f"the C model has the instruction `{line}`")
            return found.groups()

        def computes(function: Callable[..., Value], *names: str) -> Action:
            if len(names) == 1:
                return lambda frame: frame.__setitem__(target, function(frame[names[0]]))
            fetch = operator.itemgetter(*names) if names else lambda frame: ()
            return lambda frame: frame.__setitem__(target, function(*fetch(frame)))

        target, _, instruction = line.rpartition(" = ")
        op, _, text = instruction.removeprefix("icmp ").partition(" ")
        match op:
            case "alloca":
                size = unit.layout(text)[0]
                return computes(lambda: self.allocate(size))
            case "load":
                kind, address = matches(r"(\w+), (ptr \S+)")
                size = bits(kind) // 8
                return computes(lambda address: self._load(address, size), *operands(address))
            case "store":
                size = bits(text.split()[0]) // 8
                return computes(lambda value, address: self._store(value, address, size), *operands(text))
            case "getelementptr":
                kind, rest = matches(r"(.*?), (ptr .*)")
                steps = self._steps(unit, kind, [item.split()[1] for item in rest.split(", ")[1:]])
                return computes(lambda base, *indices: self._address(base, steps, indices), *operands(rest))
            case "zext" | "sext" | "trunc":
                before, value, after = matches(r"(\w+) (\S+) to (\w+)")
                widths = bits(before), bits(after)
                return computes(lambda value: self._resize(op, value, *widths), operand(before, value))
            case "select":
                return computes(lambda flag, a, b: a if _concrete(flag, "a choice") else b, *operands(text))
            case "phi":
                kind = text.split()[0]
                origins = {
                    label: operand(kind, value) for value, label in re.findall(r"\[ (\S+), (\S+) \]", text)
                }
                return lambda frame: frame.__setitem__(target, frame[origins[frame["previous"]]])
            case "br":
                flag, *labels = matches(r"(?:(i1 \S+), label (\S+), )?label (\S+)")
                target = "next"
                if not flag:
                    return computes(lambda: labels[1])
                return computes(lambda flag: labels[1 - _concrete(flag, "a branch")], *operands(flag))
            case "ret":
                names = operands(text.removeprefix("void"))
                return lambda frame: frame.update(next=None, result=frame[names[0]] if names else None)
            case "call":
                name, arguments = matches(r"\w+ (@\S+?)\((.*)\)")
                return computes(lambda *values: self._call_named(unit, name, values), *operands(arguments))
        kind, a, b = matches(r"(\w+) (\S+), (\S+)")
        width = bits(kind)
        return computes(lambda a, b: self._binary(op, a, b, width), operand(kind, a), operand(kind, b))

    def _call_named(self, unit: Unit, name: str, values: Sequence[Value]) -> Value:
        if name in self.hooks:
            return self.hooks[name](*values)
        return self.call(self._owner(unit, name).functions[name], values)

    @staticmethod
    def _steps(unit: Unit, kind: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """For each index of an address, its stride and a fixed offset."""
        steps = [(unit.layout(kind)[0], 0)]
        for token in tokens[1:]:
            if kind in unit.structs:
                steps.append((0, unit.layout(kind)[2][int(token)]))
                kind = unit.structs[kind][int(token)]
            else:
                kind = kind.partition(" x ")[2][:-1]
                steps.append((unit.layout(kind)[0], 0))
        return steps

    @staticmethod
    def _address(base: Value, steps: Sequence[tuple[int, int]], indices: Sequence[Value]) -> Value:
        for (stride, offset), index in zip(steps, indices, strict=True):
            if isinstance(index, int):
                base = (_concrete(base, "an address") + stride * index + offset) % (1 << 64)
            else:
                used = max(n for n, bit in enumerate(index, 1) if bit != 0)
                base = _Entry(_concrete(base, "an address"), stride, index[:used])
        return base

    def _load(self, address: Value, size: int) -> Value:
        if isinstance(address, _Entry):
            starts = range(
                address.base, address.base + (address.stride << len(address.index)), address.stride
            )
            cells = self._memory[starts.start : starts.stop]
            if len(cells) < starts.stop - starts.start or not all(isinstance(cell, int) for cell in cells):
                raise NotProved("the C model indexes by data something that is not a constant table")
            entries = tuple(int.from_bytes(self._memory[start : start + size], "little") for start in starts)
            return self._algebra.look_up(entries, 8 * size, cast("tuple[int, ...]", address.index))
        cells = self._memory[address : address + size]
        if len(cells) < size or None in cells:
            raise NotProved("the C model reads memory that it has not written")
        try:
            return int.from_bytes(cells, "little")
        except TypeError:
            return cells[0] if size == 1 else self.read(address, size)

    def _store(self, value: Value, address: Value, size: int) -> None:
        if not self._constants_end <= _concrete(address, "a store's address") <= len(self._memory) - size:
            raise NotProved("the C model writes outside its memory")
        if isinstance(value, int):
            self._memory[address : address + size] = value.to_bytes(size, "little")
        else:
            self.write(address, value)

    @staticmethod
    def _resize(op: str, value: Value, before: int, after: int) -> Value:
        if isinstance(value, int):
            return (value - (value >> before - 1 << before if op == "sext" else 0)) % (1 << after)
        return _settled((value + (value[-1] if op == "sext" else 0,) * (after - before))[:after])

    def _binary(self, op: str, a: Value, b: Value, width: int) -> Value:
        if op in ("shl", "lshr", "ashr") and _concrete(b, "a shift") >= width:
            raise NotProved("the C model shifts a word by its whole width")
        if op in _ARITHMETIC and isinstance(a, int) and isinstance(b, int):
            return int(_ARITHMETIC[op](a, b)) % (1 << width)
        algebra, x = self._algebra, _word(a, width)
        match op:
            case "shl":
                return _settled((0,) * b + x[: width - b])
            case "lshr" | "ashr":
                return _settled(x[b:] + (x[-1] if op == "ashr" else 0,) * b)
            case "add" | "sub":
                return _settled((algebra.add if op == "add" else algebra.subtract)(x, _word(b, width)))
            case "xor" | "and" | "or":
                gate = {"xor": algebra.xor, "and": algebra.and_, "or": algebra.or_}[op]
                return _settled(tuple(map(algebra.form, map(gate, x, _word(b, width)))))
        raise NotProved(f"the C model applies `{op}` to data")
