"""The numbers and layouts that the host and the firmware share. docs/boards.md describes them."""

import struct
from enum import IntEnum, auto

from ..sw_model import modes
from ..sw_model.job import Job

VERSION = 1
BAUD = 1_000_000
PAYLOAD_LIMIT = 4096
KEY_LIMIT = 1024


class Op(IntEnum):
    ABOUT = auto()
    KEY = auto()
    START = auto()
    AAD = auto()
    UPDATE = auto()
    FINAL = auto()
    SECOND_PASS = auto()
    BENCHMARK = auto()
    ZEROIZE = auto()


class Status(IntEnum):
    """Those below these are the C modes'."""

    STARTED = 0x80
    SELF_TEST_FAILED = auto()
    CORRUPT = auto()
    CUT = auto()
    OVERSIZED = auto()
    BAD_REQUEST = auto()
    NO_KEY = auto()


_PLAIN = ("ecb", "cbc", "ofb", "dstu_ctr", "dstu_cfb", "xts", "gost_ctr", "gost_cfb", "ctr_acpkm")
_TAGGED = ("dstu_cmac", "gost_cmac", "gmac", "gcm", "ccm", "mgm")
_OTHERS = ("kw", "stream", "hash", "hmac", "kmac")
MODES = (*_PLAIN, *_TAGGED, *_OTHERS)
_START = {
    **dict.fromkeys(("unit", "mode", "decrypt", "padded", "more", "tag_size", "nb", "spare_bits"), "B"),
    **dict.fromkeys(("segment_size", "section_size", "first_block", "aad_size", "text_size"), "Q"),
}


def start(unit: int, job: Job) -> bytes:
    """The payload of `Op.START`."""
    fields = {
        "unit": unit,
        "mode": MODES.index(modes.c_name(job).removeprefix("cs_")),
        "padded": job.padding is not None,
        "more": job.digest_size > job.algorithm.block_size,
        **modes.parameters(job),
    }
    return struct.pack("<" + "".join(_START.values()), *(fields[name] for name in _START)) + job.iv


def header() -> str:
    numbers = {"PAYLOAD_LIMIT": PAYLOAD_LIMIT, "KEY_LIMIT": KEY_LIMIT, "MODE_FIRST_TAGGED": len(_PLAIN)}
    numbers |= {f"OP_{op.name}": op.value for op in Op}
    numbers |= {f"STATUS_{status.name}": status.value for status in Status}
    numbers |= {f"MODE_{name.upper()}": MODES.index(name) for name in _OTHERS}
    types = {"B": "uint8_t", "Q": "uint64_t"}
    fields = " ".join(f"{types[kind]} {name};" for name, kind in _START.items())
    lines = [
        *("#pragma once", "#include <stdint.h>"),
        *(f"#define {name} {value}u" for name, value in numbers.items()),
        "#define BLOCK_MODES " + ", ".join(f"&cs_{name}" for name in (*_PLAIN, *_TAGGED)),
        f"typedef struct {{ {fields} }} start_request;",
    ]
    return "\n".join(lines) + "\n"
