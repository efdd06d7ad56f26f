"""The header that gives a cipher its networks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...networks import functions, store
from ...networks.check import check
from ...networks.network import Network
from ...support.errors import CiphersliceError
from ...support.paths import cached_folder
from . import emit, schedule

NETWORKS = {
    "kalyna": tuple(name for name in functions.NAMES if name.startswith("kalyna-")),
    "kuznyechik": ("pi", "pi-inv", "kuznyechik-l", "kuznyechik-inv-l"),
}
_GENERAL_REGISTERS = 12


def _checked(name: str) -> Network:
    network = store.load(name)
    try:
        check(network, functions.named(name), "gates")
    except CiphersliceError as error:
        raise CiphersliceError(f"{store.path(name)}: {error}") from None
    return network


def _function(name: str, network: Network, registers: int, kind: str = "word") -> tuple[str, int]:
    return emit.function(name.replace("-", "_"), network, schedule.plan(network, registers), kind)


def _planes(block: int) -> list[int]:
    """A Kuznyechik block in the lone layout of bs_kuznyechik.c."""
    sliced = sum((block >> 8 * byte + bit & 1) << 16 * bit + byte for byte in range(16) for bit in range(8))
    return [sliced >> 32 * quarter & 0xFFFFFFFF for quarter in range(4)]


def _array(name: str, rows: Sequence[Sequence[int]]) -> str:
    body = "".join(f"    {{{', '.join(map(hex, row))}}},\n" for row in rows)
    return f"static const uint32_t {name.replace('-', '_')}[{len(rows)}][{len(rows[0])}] = {{\n{body}}};\n"


def _lone_linear_layers(family: str) -> Iterator[str]:
    for name in NETWORKS[family]:
        matrix = functions.named(name)
        if not isinstance(matrix, functions.Matrix):
            continue
        if family == "kalyna":
            network = store.load(name)
            first_row = replace(network, outputs=network.outputs[:8])
            yield _function(f"{name}-row", first_row, _GENERAL_REGISTERS, "uint64_t")[0]
        else:
            columns = [_planes(matrix(1 << 8 * byte + bit)) for bit in range(8) for byte in range(16)]
            yield _array(f"{name}-columns", list(zip(*columns, strict=True)))
    if family == "kuznyechik":
        linear = functions.named("kuznyechik-l")
        yield _array("kuznyechik-constants", [_planes(linear(step << 120)) for step in range(1, 33)])


def _header(family: str, registers: int) -> str:
    networks = {name: _checked(name) for name in NETWORKS[family]}
    parts = {name: _function(name, network, registers) for name, network in networks.items()}
    in_sbox = max(spilled for name, (_, spilled) in parts.items() if networks[name].inputs == 8)
    in_any = max(spilled for _, spilled in parts.values())
    return "\n".join(
        [
            "/* Generated from the stored networks. */",
            f"enum {{ SBOX_SPILL_WORDS = {in_sbox}, MOST_SPILL_WORDS = {in_any} }};\n",
            *(text for text, _ in parts.values()),
            *_lone_linear_layers(family),
        ]
    )


def header(family: str, registers: int) -> str:
    """The C for a processor with ``registers`` to spare. It is made once, and kept under ``build/``."""
    here = Path(__file__).parent
    origins = [*map(store.path, NETWORKS[family]), *sorted(here.glob("*.py")), *here.glob("order.c")]
    folder = cached_folder(
        f"c/{family}-networks-{registers}",
        map(Path.read_bytes, origins),
        lambda folder: (folder / "networks.h").write_text(_header(family, registers)),
    )
    return (folder / "networks.h").read_text()
