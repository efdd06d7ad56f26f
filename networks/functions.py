"""The functions that networks compute, and the named ones of the standards."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from operator import xor

from ..support.errors import CiphersliceError, unknown_name
from . import constants


@dataclass(frozen=True)
class Table:
    """A look-up table with ``2 ** inputs`` entries of ``outputs`` bits."""

    entries: tuple[int, ...]
    outputs: int = 8

    @property
    def inputs(self) -> int:
        return len(self.entries).bit_length() - 1

    def __call__(self, value: int) -> int:
        return self.entries[value]


@dataclass(frozen=True)
class Matrix:
    """A linear map over GF(2): ``columns[i]`` is the image of input bit ``i``."""

    columns: tuple[int, ...]
    outputs: int

    @property
    def inputs(self) -> int:
        return len(self.columns)

    def __call__(self, value: int) -> int:
        return reduce(xor, (column for i, column in enumerate(self.columns) if value >> i & 1), 0)


Function = Table | Matrix


def side_by_side(parts: Sequence[Function]) -> Function:
    """Several tables as one, over shared inputs; the first has the lowest outputs."""
    if len(parts) == 1:
        return parts[0]
    tables = [part for part in parts if isinstance(part, Table)]
    if len(tables) < len(parts) or len({table.inputs for table in tables}) > 1:
        raise CiphersliceError("only tables with the same number of entries can share their inputs")
    entries, outputs = [0] * len(tables[0].entries), 0
    for table in tables:
        entries = [low | high << outputs for low, high in zip(entries, table.entries, strict=True)]
        outputs += table.outputs
    return Table(tuple(entries), outputs)


def gf256_multiply(a: int, b: int, field: int) -> int:
    """The product in GF(2^8), or in whichever binary field has the polynomial ``field``."""
    product, degree = 0, field.bit_length() - 1
    for bit in range(degree):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ field * (a >> degree - 1)
    return product


def _table(entries: bytes, *, inverse: bool = False) -> Table:
    return Table(tuple(map(entries.index, range(256))) if inverse else tuple(entries))


def _matrix(size: int, function: Callable[[bytes], Sequence[int]]) -> Matrix:
    """A linear map of ``size`` bytes; byte 0 is bits 0 to 7."""
    units = ((1 << bit).to_bytes(size, "little") for bit in range(8 * size))
    columns = tuple(int.from_bytes(bytes(function(unit)), "little") for unit in units)
    return Matrix(columns, 8 * len(function(bytes(size))))


def _dot(data: Sequence[int], coefficients: Sequence[int], field: int) -> int:
    return reduce(xor, (gf256_multiply(a, b, field) for a, b in zip(data, coefficients, strict=True)))


def _circulant(vector: tuple[int, ...], column: bytes) -> list[int]:
    return [_dot(column[row:] + column[:row], vector, constants.KALYNA_FIELD) for row in range(8)]


def _kuznyechik_l(block: bytes) -> bytes:
    for _ in range(16):
        block = bytes([_dot(block, constants.KUZNYECHIK_FEEDBACK, constants.KUZNYECHIK_FIELD)]) + block[:15]
    return block


def _streebog_l() -> Matrix:
    rows = [int.from_bytes(constants.STREEBOG_A[i : i + 8]) for i in range(0, 512, 8)]
    return Matrix(tuple(reversed(rows)), 64)


_NAMED: dict[str, Callable[[], Function]] = {
    **{f"kalyna-s{i}": partial(_table, table) for i, table in enumerate(constants.KALYNA_SBOXES)},
    **{
        f"kalyna-inv-s{i}": partial(_table, table, inverse=True)
        for i, table in enumerate(constants.KALYNA_SBOXES)
    },
    "pi": partial(_table, constants.PI),
    "pi-inv": partial(_table, constants.PI, inverse=True),
    "kalyna-mds": partial(_matrix, 8, partial(_circulant, constants.KALYNA_MDS)),
    "kalyna-inv-mds": partial(_matrix, 8, partial(_circulant, constants.KALYNA_MDS_INVERSE)),
    "kuznyechik-l": partial(_matrix, 16, _kuznyechik_l),
    # The feedback is a palindrome, so the inverse is L on the reversed block.
    "kuznyechik-inv-l": partial(_matrix, 16, lambda block: _kuznyechik_l(block[::-1])[::-1]),
    # Its first four steps, which leave the four bytes that later steps shift to the front.
    "kuznyechik-inv-r4": partial(_matrix, 16, lambda block: _kuznyechik_l(block[::-1])[::-1][:4]),
    "streebog-l": _streebog_l,
}
NAMES = tuple(_NAMED)


def nibbles(rows: str) -> tuple[str, ...]:
    """The names of 4-bit tables, which spell out their entries: 16 hex digits each."""
    return tuple(f"nibbles-{rows[start : start + 16]}" for start in range(0, len(rows), 16))


def is_nibbles(name: str) -> bool:
    return bool(re.fullmatch("nibbles-[0-9a-f]{16}", name))


@cache
def named(name: str) -> Function:
    """One of ``NAMES``, a table of `nibbles`, or several tables over shared inputs, joined by ``+``."""
    if "+" in name:
        return side_by_side([named(part) for part in name.split("+")])
    if is_nibbles(name):
        return Table(tuple(int(digit, 16) for digit in name[-16:]), 4)
    if name not in _NAMED:
        raise unknown_name("function", name, NAMES)
    return _NAMED[name]()
