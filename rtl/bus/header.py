"""The register map as a C header."""

from ..modes.protocol import CODES, Part
from . import registers


def text() -> str:
    def define(name: str, value: str, meaning: str = "") -> str:
        return f"#define CS_{name.upper().replace('-', '_')} {value}" + f" /* {meaning} */" * bool(meaning)

    lines = ["/* The peripheral's registers, as byte offsets, and their fields, as masks. */"]
    lines += ["#ifndef CS_REGISTERS_H", "#define CS_REGISTERS_H", ""]
    lines += [
        define("ID_VALUE", f"{registers.IDENTITY:#x}u"),
        define("VERSION_VALUE", f"{registers.VERSION}u"),
    ]
    numbers = {
        "KIND": enumerate(registers.KINDS),
        "FAMILY": enumerate(registers.FAMILIES),
        "MODE": ((code, name) for name, code in CODES.items()),
        "PART": ((part.value, part.name) for part in Part),
    }
    lines += (define(f"{group}_{name}", f"{n}u") for group, pairs in numbers.items() for n, name in pairs)
    for register in registers.MAP:
        meaning = f"{register.access.capitalize()}. {register.meaning}".strip()
        lines += ["", define(register.name, f"{register.offset:#04x}u", meaning)]
        for field, low in register.placed:
            name, mask = f"{register.name}_{field.name}", (1 << field.bits) - 1 << low
            lines += [define(name, f"{mask:#010x}u", field.meaning), define(f"{name}_SHIFT", str(low))]
    return "\n".join([*lines, "", "#endif", ""])
