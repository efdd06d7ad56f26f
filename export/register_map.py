"""The register map as a C header and as a table."""

from collections.abc import Iterator

from tabulate import tabulate

from ..rtl.bus import registers
from ..rtl.bus.registers import Field, Register
from ..rtl.modes.protocol import CODES, Part


def _placed(register: Register) -> Iterator[tuple[Field, int]]:
    return ((field, register.layout[field.name].offset) for field in register.fields)


def header() -> str:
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
        for field, low in _placed(register):
            name, mask = f"{register.name}_{field.name}", (1 << field.bits) - 1 << low
            lines += [define(name, f"{mask:#010x}u", field.meaning), define(f"{name}_SHIFT", str(low))]
    return "\n".join([*lines, "", "#endif", ""])


def table() -> str:
    rows = []
    for register in registers.MAP:
        name = register.name + f"[{register.words}]" * (register.words > 1)
        rows.append([f"{register.offset:#04x}", f"**{name}**", register.access, register.meaning])
        for field, low in _placed(register):
            bits = f"bits {low + field.bits - 1}:{low}" if field.bits > 1 else f"bit {low}"
            rows.append(["", f"`{field.name}`", bits, field.meaning])
    return tabulate(rows, ["offset", "name", "access", "meaning"], "github", disable_numparse=True)
