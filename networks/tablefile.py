"""Reading a look-up table as people paste it."""

import re
from pathlib import Path

from ..support.errors import CiphersliceError
from ..support.files import read_text
from .functions import Table

SIZE_LIMIT = 1 << 20
MAX_BITS = 8
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|(?://|#|```)[^\n]*", re.DOTALL)
# What languages wrap numbers in: a cast, or the name of a constructor.
_WRAPPING = re.compile(
    r"\( *(?:byte|(?:unsigned +)?char|u?int8_t|u8) *\)|new +\w+|\b(?:bytes|bytearray)(?=\()"
)
_WORD = re.compile(r"""[^\s,;{}\[\]()"']+""")
_NUMBER = re.compile(r"(?P<sign>-)?(?P<prefix>0x)?(?P<digits>[0-9a-f]{1,16})(?:u?l{0,2}|u8)", re.IGNORECASE)


def _numbers(text: str) -> list[tuple[int, re.Match[str]]]:
    """Each number with its line. What comes before an ``=`` is a declaration."""
    text = re.sub("\r\n?", "\n", text)
    text = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    if text.count("=") > 1:
        raise ValueError("it has more than one `=`; give each table a file of its own")
    declaration, _, values = text.rpartition("=")
    numbers = []
    for line, content in enumerate(values.split("\n"), 1 + declaration.count("\n")):
        for word in _WORD.findall(_WRAPPING.sub(" ", content)):
            if not (number := _NUMBER.fullmatch(word)):
                raise ValueError(f"line {line}: {word[:20]!r} is not a number; start comments with # or //")
            numbers.append((line, number))
    return numbers


def _radix(numbers: list[tuple[int, re.Match[str]]]) -> int:
    """That of the numbers with no ``0x``, where only one is plausible."""
    bare = [(line, number["digits"]) for line, number in numbers if not number["prefix"]]
    widths = {len(digits) for _, digits in bare}
    lettered = [(line, digits) for line, digits in bare if not digits.isdecimal()]
    if lettered and max(widths) <= 2:
        return 16
    doubtful = lettered or [
        (line, digits)
        for line, digits in bare
        if int(digits) > 9 and (digits[0] == "0" or widths == {2} or len(bare) < len(numbers))
    ]
    if doubtful:
        line, digits = doubtful[0]
        raise ValueError(f"line {line}: the radix of {digits!r} is ambiguous; give --radix 10 or --radix 16")
    return 10


def parse(text: str, source: str, radix: int | None = None) -> Table:
    """``radix`` is for numbers with no ``0x``. The output is as wide as the largest entry."""
    try:
        numbers = _numbers(text)
        if len(numbers) not in (1 << bits for bits in range(1, MAX_BITS + 1)):
            raise ValueError(
                f"it has {len(numbers)} entries; a table needs a power of two, from 2 to {1 << MAX_BITS}"
            )
        radix, entries = radix or _radix(numbers), []
        for line, number in numbers:
            if radix == 10 and not number["prefix"] and not number["digits"].isdecimal():
                raise ValueError(f"line {line}: {number[0]!r} is not decimal")
            entries.append(int(number["digits"], 16 if number["prefix"] else radix))
            if entries[-1] >> MAX_BITS or number["sign"]:
                raise ValueError(
                    f"line {line}: {number[0]} is out of range; entries go from 0 to {(1 << MAX_BITS) - 1}"
                )
    except ValueError as error:
        raise CiphersliceError(f"{source}: {error}") from None
    return Table(tuple(entries), max(1, max(entries).bit_length()))


def read(path: Path, radix: int | None = None) -> Table:
    return parse(read_text(path, limit=SIZE_LIMIT), str(path), radix)
