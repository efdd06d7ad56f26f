"""The peripheral's register map, the same for every core. The C header and the docs are made from it."""

from dataclasses import dataclass
from typing import Literal

from amaranth.lib import data

from ..modes.protocol import SECTION_BITS

IDENTITY = 0x43534C43
VERSION = 1
ADDRESS_BITS = 6
"""Of a word."""
FAMILIES = ("kalyna", "kuznyechik", "strumok", "streebog", "magma", "gost28147", "kupyna", "sha3")
KINDS = ("block", "stream", "hash")


@dataclass(frozen=True)
class Field:
    name: str
    bits: int
    meaning: str


@dataclass(frozen=True)
class Register:
    """``words`` registers of 32 bits from the byte ``offset``. Fields are packed from bit 0."""

    name: str
    offset: int
    access: Literal["read", "write", "read, write"]
    meaning: str
    fields: tuple[Field, ...] = ()
    words: int = 1

    @property
    def layout(self) -> data.StructLayout:
        return data.StructLayout({field.name: field.bits for field in self.fields})

    @property
    def placed(self) -> list[tuple[Field, int]]:
        """Each field, and its lowest bit."""
        return [(field, self.layout[field.name].offset) for field in self.fields]

    def pack(self, **values: int) -> int:
        return self.layout.const(values).as_bits()


def _numbered(names: tuple[str, ...]) -> str:
    return ", ".join(f"{number} {name}" for number, name in enumerate(names))


_EVENTS = (
    Field("done", 1, "The whole result of the last message has entered the output FIFO."),
    Field("error", 1, "A bit of ERRORS is set."),
    Field("readable", 1, "The output FIFO is not empty."),
    Field("writable", 1, "The input FIFO is at most half full."),
)

ID = Register("ID", 0x00, "read", f"{IDENTITY:#010x}.")
REVISION = Register("VERSION", 0x04, "read", f"Of this map: {VERSION}.")
CAPS = Register(
    "CAPS",
    0x08,
    "read",
    "What this build can do.",
    (
        Field("kind", 2, f"{_numbered(KINDS)}."),
        Field("decrypts", 1, "The block cipher has its inverse."),
        Field("one_pass", 1, "GCM and MGM decrypt with no first pass."),
        Field("hmac", 1, "The hash has HMAC."),
        Field("family", 6, f"{_numbered(FAMILIES)}."),
        Field("fifo_log2", 5, "Each FIFO holds 2 to this power words."),
        Field("modes", 16, "Bit n is set if the block cipher has mode n. A bare core has none."),
    ),
)
SIZES = Register(
    "SIZES",
    0x0C,
    "read",
    "In 32-bit words.",
    (
        Field("block", 8, "The algorithm's block."),
        Field("key", 8, "The key; for HMAC, a block."),
        Field("iv", 8, "The longest IV."),
        Field("unit", 8, "What the core takes at once. A bare block cipher's message is a multiple of it."),
    ),
)
CONFIG = Register(
    "CONFIG",
    0x10,
    "read, write",
    "The next message's settings. Fields that the build lacks read as zero.",
    (
        Field("mode", 4, "A block cipher's mode; 0 for a bare core."),
        Field("decrypt", 1, "The direction."),
        Field("verify", 1, "The first pass of an authenticated decryption."),
        Field("variant", 1, "A hash's digest: 0 for the short one, 1 for the long."),
        Field("hmac", 1, "A tag in place of a digest."),
        Field("section", SECTION_BITS, "CTR-ACPKM's section, in blocks."),
        Field("kmac", 1, "As `hmac`, for Kupyna. A hash that has a key and no HMAC has KMAC."),
        Field("more", 1, "After SHAKE's block of output, the next message is empty and gets the next block."),
    ),
)
COMMAND = Register(
    "COMMAND",
    0x14,
    "write",
    "With both bits set, it only wipes.",
    (
        Field("start", 1, "Load any new key, use up the IV, and take one message from the input FIFO."),
        Field("zeroize", 1, "Abandon everything, wipe every secret, and clear every register."),
    ),
)
STATUS = Register(
    "STATUS",
    0x18,
    "read",
    "",
    (
        *_EVENTS,
        Field("busy", 1, "A message has started and is not done."),
        Field("keyed", 1, "A key has been loaded."),
        Field("wiping", 1, "A reset or a zeroize has not yet overwritten everything."),
        Field("new_key", 1, "Words of KEY have been written and not yet loaded."),
        Field("space", 12, "Free words in the input FIFO."),
        Field("level", 12, "Words that can be read from DATA_OUT."),
    ),
)
ERRORS = Register(
    "ERRORS",
    0x1C,
    "read, write",
    "Sticky; write 1 to clear. All but the first two mean that an access was refused, and changed nothing.",
    (
        Field("misuse", 1, "The message broke a rule of its mode."),
        Field("bad_tag", 1, "The tag is wrong."),
        Field("overflow", 1, "A write to the full input FIFO."),
        Field("underflow", 1, "A read of the empty output FIFO, which gives zero."),
        Field("no_key", 1, "A start with no key, or with part of a new one."),
        Field("no_iv", 1, "A start with part of an IV, or a stream cipher's with none."),
        Field("unsupported", 1, "A start after a CONFIG that asked for what this build lacks."),
        Field("partial", 1, "A TAIL that would end a bare block cipher's message inside a unit."),
        Field("busy", 1, "A start or a write of CONFIG, KEY or IV while busy, or a write while wiping."),
        Field("bad_access", 1, "No such register in this build or direction, or not a whole word."),
    ),
)
IRQ_ENABLE = Register(
    "IRQ_ENABLE", 0x20, "read, write", "`irq` is high while one of these bits is also set in STATUS.", _EVENTS
)
AAD_IN = Register("AAD_IN", 0x24, "write", "Four bytes of associated data, into the input FIFO.")
DATA_IN = Register("DATA_IN", 0x28, "write", "Four bytes of text, likewise.")
TAG_IN = Register("TAG_IN", 0x2C, "write", "Four bytes of a tag to check, likewise.")
TAIL = Register(
    "TAIL",
    0x30,
    "write",
    "The odd bytes of a part, likewise. Every message ends with one, even if it has none.",
    (
        Field("data", 24, "The bytes, the first lowest."),
        Field("bytes", 2, "How many count."),
        Field("part", 2, "Theirs: 1 associated data, 2 text, 3 tag. Only modes look at it."),
        Field("more", 1, "Another part follows. Only with a block cipher's modes."),
    ),
)
DATA_OUT = Register(
    "DATA_OUT",
    0x34,
    "read",
    "Four bytes from the output FIFO. A tag starts on a new word; spare bytes are 0.",
)
KEY = Register("KEY", 0x40, "write", "A new key, in any order. It takes effect at a start.", words=16)
IV = Register("IV", 0x80, "write", "The next message's IV, in any order.", words=16)

MAP = (
    *(ID, REVISION, CAPS, SIZES, CONFIG, COMMAND, STATUS, ERRORS, IRQ_ENABLE),
    *(AAD_IN, DATA_IN, TAG_IN, TAIL, DATA_OUT, KEY, IV),
)
