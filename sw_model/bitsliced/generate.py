"""The header that gives a cipher its networks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...networks import functions, store
from ...networks.check import check
from ...networks.emit import identifier
from ...networks.network import Network
from ...support.errors import CiphersliceError
from ...support.paths import cached_folder
from . import emit, schedule

NETWORKS = {
    "kalyna": tuple(name for name in functions.NAMES if name.startswith("kalyna-")),
    "kuznyechik": ("pi", "pi-inv"),
}
_GENERAL_REGISTERS = 12

Part = tuple[str, int]
"""A C function, and the words of stack that it spills into."""


def _checked(name: str) -> Network:
    network = store.load(name)
    try:
        check(network, functions.named(name), "gates")
    except CiphersliceError as error:
        raise CiphersliceError(f"{store.path(name)}: {error}") from None
    return network


def _function(name: str, network: Network, order: Sequence[int], registers: int, kind: str = "word") -> Part:
    return emit.function(identifier(name), network, list(schedule.allocate(network, order, registers)), kind)


def _kalyna(name: str, network: Network, registers: int) -> Iterator[Part]:
    yield _function(name, network, schedule.order_gates(network, registers), registers)
    if name.endswith("mds"):
        row = replace(network, outputs=network.outputs[:8])
        order = schedule.order_gates(row, _GENERAL_REGISTERS)
        yield _function(f"{name}-row", row, order, _GENERAL_REGISTERS, "uint64_t")


def _twice(network: Network, order: Sequence[int]) -> tuple[Network, list[int]]:
    """Two copies whose gates take turns. One of pi is so deep that it leaves the processor half idle."""

    def copy(wire: int, which: int) -> int:
        return wire + which * network.inputs if wire < network.inputs else 2 * wire + which

    nodes = [
        replace(node, args=tuple(copy(arg, which) for arg in node.args))
        for node in network.nodes
        for which in (0, 1)
    ]
    outputs = [copy(wire, which) for which in (0, 1) for wire in network.outputs]
    both = Network(2 * network.inputs, tuple(nodes), tuple(outputs))
    return both, [copy(wire, which) for wire in order for which in (0, 1)]


def _kuznyechik(name: str, network: Network, registers: int) -> Iterator[Part]:
    order = schedule.order_gates(network, registers // 2)
    yield _function(name, network, order, registers)
    yield _function(f"{name}-twice", *_twice(network, order), registers)


def _planes(block: int) -> list[int]:
    """A Kuznyechik block in the lone layout of bs_kuznyechik.c."""
    sliced = sum((block >> 8 * byte + bit & 1) << 16 * bit + byte for byte in range(16) for bit in range(8))
    return [sliced >> 32 * quarter & 0xFFFFFFFF for quarter in range(4)]


def _kuznyechik_tables() -> list[str]:
    linear = functions.named("kuznyechik-l")
    tables: dict[str, Sequence[Sequence[int]]] = {
        "kuznyechik-constants": [_planes(linear(step << 120)) for step in range(1, 33)]
    }
    for name in ("kuznyechik-l", "kuznyechik-inv-l"):
        units = (1 << 8 * byte + bit for bit in range(8) for byte in range(16))
        tables[f"{name}-columns"] = list(zip(*map(_planes, map(functions.named(name), units)), strict=True))
    return [emit.array(identifier(name), rows) for name, rows in tables.items()]


def _header(family: str, registers: int) -> str:
    translate, tables = (_kalyna, []) if family == "kalyna" else (_kuznyechik, _kuznyechik_tables())
    parts = [part for name in NETWORKS[family] for part in translate(name, _checked(name), registers)]
    most_spilled = f"enum {{ SPILL_WORDS = {max(words for _, words in parts)} }};\n"
    texts = (text for text, _ in parts)
    return "\n".join(["/* Generated from the stored networks. */", most_spilled, *texts, *tables])


def header(family: str, registers: int) -> str:
    """The C for a processor with ``registers`` to spare. It is made once, and kept under ``build/``."""
    generator = [*sorted(Path(__file__).parent.glob("*.py")), schedule.ANNEALER]
    folder = cached_folder(
        f"c/{family}-networks-{registers}",
        map(Path.read_bytes, [*map(store.path, NETWORKS[family]), *generator]),
        lambda folder: (folder / "networks.h").write_text(_header(family, registers)),
    )
    return (folder / "networks.h").read_text()
