"""The register map as a table."""

from tabulate import tabulate

from ..rtl.bus import registers


def table() -> str:
    rows = []
    for register in registers.MAP:
        name = register.name + f"[{register.words}]" * (register.words > 1)
        rows.append([f"{register.offset:#04x}", f"**{name}**", register.access, register.meaning])
        for field, low in register.placed:
            bits = f"bits {low + field.bits - 1}:{low}" if field.bits > 1 else f"bit {low}"
            rows.append(["", f"`{field.name}`", bits, field.meaning])
    return tabulate(rows, ["offset", "name", "access", "meaning"], "github", disable_numparse=True)
