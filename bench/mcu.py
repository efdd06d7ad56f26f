"""Each algorithm on a simulated board: in C on its processor, and on a core through the driver."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ..boards import definitions, firmware, simulated
from ..boards.backend import BoardBackend, Figures
from ..boards.definitions import Board
from ..rtl import catalog
from ..support import cc
from ..support.errors import CiphersliceError, DoesNotFit, unknown_name
from ..sw_model import algorithms, bitsliced, lookup, reference
from ..sw_model.backend import ReferenceBackend
from ..sw_model.job import MODES, Job, standard

MESSAGE_BYTES = 4096
CYCLE_BUDGET = 6_000_000
"""A form that would take longer is timed on two short messages instead."""
ALGORITHMS = ("kalyna-128-128", "kuznyechik", "strumok-256", "streebog-256", "sha3-256")
BOARDS = ("icebreaker", "ulx3s")
LEVELS = ("0", "s", "2")
HARDWARE = "hardware"
_BITSLICED_BATCH = 512


@dataclass(frozen=True)
class Task:
    board: str
    algorithm: str
    form: str
    level: str | None = None


@dataclass(frozen=True)
class Row:
    """Without figures if the form does not fit the RAM."""

    cpu: str
    algorithm: str
    code: str
    level: str | None
    cycles_per_byte: float | None = None
    extrapolated: bool = False
    code_bytes: int | None = None
    ram_bytes: int | None = None


def tasks(boards: Sequence[str], names: Sequence[str], levels: Sequence[str]) -> Iterator[Task]:
    chosen = [algorithms.find(name) for name in names]
    for board in (definitions.find(name).name for name in boards):
        for algorithm in chosen:
            if algorithm.name not in ALGORITHMS:
                raise unknown_name("benchmark", algorithm.name, ALGORITHMS)
            forms = ["small", "tables"] if algorithm.family in lookup.FAMILIES else ["unrolled"]
            forms += ["bitsliced"] * (algorithm.family in bitsliced.FAMILIES)
            yield from (Task(board, algorithm.name, form, level) for form in forms for level in levels)
            yield Task(board, algorithm.name, HARDWARE)


def _software(task: Task) -> firmware.Software:
    algorithm, flags = algorithms.find(task.algorithm), [f"-O{task.level}"]
    family = algorithm.family
    if task.form == "bitsliced":
        flags = [*bitsliced.flags(32, 32), *flags]
        return firmware.Software(
            algorithm, f"cs_bs_{family}", f"bs_{family}.h", bitsliced.sources(family, 32), flags
        )
    if task.form == "unrolled":
        files = {
            name: text for name, text in cc.read_sources(reference.FOLDER).items() if name.startswith(family)
        }
        return firmware.Software(algorithm, f"cs_{family}", f"{family}.h", files, flags)
    sources = lookup.sources(family, large=task.form == "tables")
    return firmware.Software(algorithm, f"cs_lu_{family}", "lookup.h", sources, flags)


def _timed(backend: BoardBackend, name: str, size: int) -> Figures:
    """CTR for a block cipher. The result is checked against the reference."""
    algorithm = algorithms.find(name)
    block = algorithm.kind == "block"
    iv = bytes(algorithm.block_size >> (standard(algorithm) == "gost") if block else algorithm.iv_size)
    mode = "ctr" if block else MODES[algorithm.kind][0]
    job = Job(algorithm=algorithm, mode=mode, key=bytes(range(algorithm.key_size)), iv=iv)
    figures = backend.benchmark(job, size)
    data = bytes(n + n // 256 & 255 for n in range(size))
    if figures.checksum != zlib.crc32(b"".join(ReferenceBackend().process(job, [data]))):
        raise CiphersliceError(f"{name} gave a wrong result on {backend.about['cpu']}")
    return figures


def _core(board: Board, algorithm: str) -> str:
    """The board's own, or else the profile that suits its chip."""
    own = (core for core in board.cores if algorithm in catalog.build(core).algorithms)
    return next(own, catalog.for_algorithm(algorithm, "compact" if board.family == "ice40" else "iterative"))


def measure(task: Task) -> Row:
    board = definitions.find(task.board)
    if task.form == HARDWARE:
        core = _core(board, task.algorithm)
        system = board if core in board.cores else definitions.find(task.board, [core])
        with closing(simulated.on_soc(system)) as backend:
            figures = _timed(backend, task.algorithm, MESSAGE_BYTES)
        return Row(
            board.cpu.name,
            task.algorithm,
            core,
            None,
            figures.cycles / MESSAGE_BYTES,
            ram_bytes=figures.ram_bytes,
        )

    try:
        image = firmware.image(board, _software(task))
    except DoesNotFit:
        return Row(board.cpu.name, task.algorithm, task.form, task.level)
    unit = (
        _BITSLICED_BATCH if task.form == "bitsliced" else max(algorithms.find(task.algorithm).block_size, 128)
    )
    with closing(simulated.on_soc(replace(board, cores=()), image)) as backend:
        short, figures = (_timed(backend, task.algorithm, size) for size in (unit, 2 * unit))
        cycles = short.cycles + (figures.cycles - short.cycles) * (MESSAGE_BYTES - unit) / unit
        if not (extrapolated := cycles > CYCLE_BUDGET):
            figures = _timed(backend, task.algorithm, MESSAGE_BYTES)
            cycles = figures.cycles
    sizes = figures.code_bytes, figures.ram_bytes
    return Row(
        board.cpu.name, task.algorithm, task.form, task.level, cycles / MESSAGE_BYTES, extrapolated, *sizes
    )


def gain(row: Row, rows: Sequence[Row]) -> float | None:
    """For a core, how many times faster it is than the best software on its processor."""
    rivals = (
        other for other in rows if other.level and (other.cpu, other.algorithm) == (row.cpu, row.algorithm)
    )
    best = min((other.cycles_per_byte for other in rivals if other.cycles_per_byte), default=None)
    return best / row.cycles_per_byte if best and row.cycles_per_byte and row.level is None else None
