"""Bits as normal forms, so that two circuits compute the same function if their forms are equal.

A form is an XOR of atoms, held as an integer: bit 0 is the constant, bits 1 to 64 a linear hash that only
speeds up searches, and each higher bit an atom. An atom is an input bit, an output bit of a look-up in the
C model, or a product of two forms that it makes, as in a carry. Only the model makes atoms. Anything else
that a circuit computes is unknown, written ``None``, and no unknown bit equals anything.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations
from operator import xor
from random import Random

Partial = tuple[tuple[int, int], ...]
"""A wire inside an S-box: for each look-up that it may be part of, its truth table over that one's index."""
Bit = int | Partial | None
Word = tuple[Bit, ...]

_HASH = (1 << 65) - 2
_FIRST_ATOM = 65
_INDEX_BITS = 8
_ONES = (1 << (1 << _INDEX_BITS)) - 1


class NotProved(Exception):
    """The claim may be false, or the checker met something that it does not understand."""


def constant(value: int, width: int) -> Word:
    return tuple(value >> n & 1 for n in range(width))


def number(word: Sequence[Bit]) -> int | None:
    """A word's value, if every bit is constant."""
    value = 0
    for bit in reversed(word):
        if bit not in (0, 1):
            return None
        value += value + (bit == 1)
    return value


def _subset(values: Sequence[int], mask: int) -> int:
    return reduce(xor, (value for n, value in enumerate(values) if mask >> n & 1), 0)


@cache
def columns(entries: tuple[int, ...], width: int) -> tuple[int, ...]:
    """The truth table of each bit of a table's entries."""
    return tuple(sum((entry >> bit & 1) << row for row, entry in enumerate(entries)) for bit in range(width))


_VARIABLES = columns(tuple(range(1 << _INDEX_BITS)), _INDEX_BITS)


@cache
def _compose(column: int, tables: tuple[int, ...]) -> int:
    """The truth table of a function of wires that have these truth tables."""
    rows = [_ONES * (column >> row & 1) for row in range(1 << len(tables))]
    for table in tables:
        rows = [low ^ table & (low ^ high) for low, high in zip(rows[::2], rows[1::2], strict=True)]
    return rows[0]


@cache
def _as_sum(table: int, terms: tuple[int, ...]) -> int | None:
    """Which ``terms`` XOR to ``table``, by Gaussian elimination."""
    pivots: dict[int, tuple[int, int]] = {}
    for n, term in enumerate([*terms, table]):
        mask = 1 << n
        while term.bit_length() in pivots:
            other, its_mask = pivots[term.bit_length()]
            term, mask = term ^ other, mask ^ its_mask
        if term:
            pivots[term.bit_length()] = term, mask
        elif n == len(terms):
            return mask ^ 1 << n
    return None


@cache
def _restrict(column: int, inputs: int, place: int, value: int) -> int:
    """A function's table with one input fixed."""
    rows = (row for row in range(1 << inputs) if row >> place & 1 == value)
    return sum((column >> row & 1) << new for new, row in enumerate(rows))


@cache
def _affine(column: int, inputs: int) -> int | None:
    """Which of 1 and the inputs XOR to a function, if any do."""
    return _as_sum(column, ((1 << (1 << inputs)) - 1, *columns(tuple(range(1 << inputs)), inputs)))


@cache
def _one_product(column: int, inputs: int) -> tuple[int, int, int] | None:
    """Two inputs whose product leaves a function affine, and that function as `_affine` gives it."""
    variables = columns(tuple(range(1 << inputs)), inputs)
    for first, second in combinations(range(inputs), 2):
        if (mask := _affine(column ^ variables[first] & variables[second], inputs)) is not None:
            return first, second, mask
    return None


@dataclass(frozen=True)
class LookUp:
    index: tuple[int, ...]
    outputs: tuple[int, ...]
    columns: tuple[int, ...]


class Algebra:
    def __init__(self) -> None:
        self.sealed = False
        """Once the model has run, no more atoms are made."""
        self.atoms = 0
        self.look_ups: list[LookUp] = []
        self.products: dict[tuple[int, int], int] = {}
        self._random = Random(0)
        self._made: dict[tuple[tuple[int, ...], tuple[int, ...]], LookUp] = {}
        self._spans: dict[int, list[tuple[int, int]]] = {}
        self._partials: dict[int, tuple[int, Partial]] = {}

    def symbols(self, count: int) -> tuple[int, ...]:
        first, self.atoms = _FIRST_ATOM + self.atoms, self.atoms + count
        return tuple(1 << first + n | self._random.getrandbits(64) << 1 for n in range(count))

    @staticmethod
    def within(bit: Bit, atoms: int) -> bool:
        """Whether a bit is a form of the first ``atoms`` atoms only."""
        return isinstance(bit, int) and bit.bit_length() <= _FIRST_ATOM + atoms

    def look_up(self, entries: tuple[int, ...], width: int, index: tuple[int, ...]) -> tuple[int, ...]:
        """The model reads a table."""
        spare = _INDEX_BITS - len(index)
        if spare < 0:
            raise NotProved(f"a table is indexed by {len(index)} bits of data, more than {_INDEX_BITS}")
        if (entries, index) not in self._made:
            tables, padded, outputs = columns(entries * (1 << spare), width), index + (0,) * spare, []
            for table in tables:
                # An output that is an XOR of earlier bits gets no atom, so that it has only one form.
                mask = _as_sum(table, (_ONES, *_VARIABLES, *tables[: len(outputs)]))
                outputs.append(self.symbols(1)[0] if mask is None else _subset((1, *padded, *outputs), mask))
            self._made[entries, index] = made = LookUp(padded, tuple(outputs), tables)
            hashes = [0]
            for bit in index:
                hashes += [value ^ bit & _HASH for value in hashes]
            for mask, value in enumerate(hashes):
                self._spans.setdefault(value, []).append((len(self.look_ups), mask))
            self.look_ups.append(made)
        return self._made[entries, index].outputs

    def _partial(self, bit: int | Partial) -> Partial:
        """A form belongs to each look-up of whose index bits it is an XOR; the hash only suggests them."""
        if isinstance(bit, tuple):
            return bit
        if self._partials.get(bit & _HASH, (None,))[0] != bit:
            differences = (
                (place, mask, bit ^ _subset(self.look_ups[place].index, mask))
                for place, mask in self._spans.get(bit & _HASH, ())
            )
            found = (
                (n, _subset(_VARIABLES, mask) ^ _ONES * rest) for n, mask, rest in differences if rest <= 1
            )
            self._partials[bit & _HASH] = bit, tuple(found)
        return self._partials[bit & _HASH][1]

    def form(self, bit: Bit) -> int | None:
        """A wire leaves its S-box if it is exactly an XOR of the look-up's index and output bits."""
        if not isinstance(bit, tuple):
            return bit
        for place, table in bit:
            look_up = self.look_ups[place]
            mask = _as_sum(table, (_ONES, *_VARIABLES, *look_up.columns))
            if mask is not None:
                return _subset((1, *look_up.index, *look_up.outputs), mask)
        return None

    def _inside(self, column: int, bits: Iterable[int | Partial]) -> Bit:
        """Any function of wires that belong to one look-up."""
        first, *others = (dict(self._partial(bit)) for bit in bits)
        result = tuple(
            (place, _compose(column, (table, *(other[place] for other in others))))
            for place, table in first.items()
            if all(place in other for other in others)
        )
        return next((table & 1 for _, table in result if table in (0, _ONES)), result or None)

    def xor(self, a: Bit, b: Bit) -> Bit:
        if isinstance(a, int) and isinstance(b, int):
            return a ^ b
        if a is None or b is None:
            return None
        for partial, other in ((a, b), (b, a)):
            if isinstance(partial, tuple) and other in (0, 1):
                return tuple((place, table ^ _ONES * (other == 1)) for place, table in partial)
        if (inside := self._inside(0b0110, (a, b))) is not None:
            return inside
        return self.xor(self.form(a), self.form(b))

    def and_(self, a: Bit, b: Bit) -> Bit:
        if a == 0 or b == 0:
            return 0
        if a == 1 or b == 1 or a == b:
            return b if a == 1 else a
        return None if a is None or b is None else self._nonlinear(0b1000, (a, b))

    def or_(self, a: Bit, b: Bit) -> Bit:
        if a == 1 or b == 1:
            return 1
        if a == 0 or b == 0 or a == b:
            return b if a == 0 else a
        return None if a is None or b is None else self._inside(0b1110, (a, b))

    def mux(self, select: Bit, low: Bit, high: Bit) -> Bit:
        if isinstance(low, int) and high == low ^ 1:
            return self.xor(low, select)
        if low == high:
            return low
        result = self.function(0b11100100, (select, low, high))
        if result is None and isinstance(low, tuple) and self.xor(low, high) == 1:
            return self.xor(low, select)
        return result

    def function(self, column: int, bits: Sequence[Bit]) -> Bit:
        """Bit ``n`` of ``column`` when ``bits`` spell ``n``."""
        free: list[Bit] = []
        for done, bit in enumerate(bits):
            if bit in (0, 1):
                column = _restrict(column, len(free) + len(bits) - done, len(free), bit == 1)
            else:
                free.append(bit)
        if (mask := _affine(column, len(free))) is not None:
            return reduce(self.xor, (bit for n, bit in enumerate(free, 1) if mask >> n & 1), mask & 1)
        known = [bit for bit in free if bit is not None]
        return self._nonlinear(column, known) if known == free else None

    def _nonlinear(self, column: int, bits: Sequence[int | Partial]) -> Bit:
        """A wire inside an S-box, or else a function of forms that has only one product in it."""
        if (inside := self._inside(column, bits)) is not None:
            return inside
        forms = [bit for bit in bits if isinstance(bit, int)]
        if len(forms) < len(bits) or (found := _one_product(column, len(bits))) is None:
            return None
        first, second, mask = found
        return self.xor(self.product(forms[first], forms[second]), _subset((1, *forms), mask))

    def product(self, x: int, y: int) -> int | None:
        """xy, x(x + y) and y(x + y) differ by XORs, so all three use the atom of the two smallest factors."""
        linear = (x & 1) * (y & ~1) ^ (y & 1) * x
        x, y = x & ~1, y & ~1
        if not x or not y or x == y:
            return linear ^ x * (x == y)
        p, q, r = sorted((x, y, x ^ y))
        if (p, q) not in self.products:
            if self.sealed:
                return None
            self.products[p, q] = self.symbols(1)[0]
        return linear ^ self.products[p, q] ^ (y if x == r else x if y == r else 0)

    def add(self, a: Sequence[Bit], b: Sequence[Bit], carry: int | None = 0) -> Word:
        total: list[Bit] = []
        for x, y in zip(map(self.form, a), map(self.form, b), strict=True):
            if x is None or y is None or carry is None:
                total.append(None)
                known = [bit for bit in (x, y, carry) if bit is not None]
                carry = known[0] if known[1:] == known[:1] != [] else None
                continue
            total.append(x ^ y ^ carry)
            if len(total) < len(a):
                both = self.product(x ^ y, x ^ carry)
                carry = None if both is None else x ^ both
        return tuple(total)

    def subtract(self, a: Sequence[Bit], b: Sequence[Bit]) -> Word:
        return self.add(a, [self.xor(bit, 1) for bit in b], 1)
