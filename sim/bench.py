"""The cocotb bench of every core. `runner` starts it, and reads the report that it leaves."""

from dataclasses import asdict, replace
from itertools import product
from random import Random
from typing import Any

from ..sw_model import algorithms, vectors
from ..sw_model.job import MODES, Job
from . import beats, scenarios
from .beats import Beat
from .driver import Driver

PRESSURES = tuple(product((0.0, 0.6), (0.0, 0.8)))
"""Chances of an input gap and of back-pressure."""
CYCLE_BUDGET = 60_000
"""For a scenario whose length grows with the square of an operation's; see `Bench.some`."""

PACKET_BYTES = (40, 576, 1500)
"""The eSTREAM testing framework's."""

_CORE = scenarios.CORE
_LANES = max(_CORE.payloads["i"]["data"] // _CORE.block_bits, 1)
_BLOCK = _LANES * _CORE.block_bits // 8


class Bench(Driver):
    """A driver that makes up keys and messages for its core."""

    def __init__(self, dut: Any, rng: Random) -> None:
        super().__init__(dut, _CORE, rng)
        self.rng = rng
        self.label = "reset"
        self.varies = True
        """Messages may end with an empty beat, and ask SHAKE for more."""
        directions = (False, True) if "decrypt" in _CORE.payloads["i"] else (False,)
        self.operations = list(product(map(algorithms.find, _CORE.algorithms), directions))

    def case(self, label: str, pressure: tuple[float, float] = (0.0, 0.0)) -> None:
        self.gap, self.stall = pressure
        self.label = f"{label}, gap {self.gap}, stall {self.stall}"
        self.received.clear()
        for times in self.times.values():
            times.clear()
        scenarios.REPORT.cases += 1

    def key(self, fill: bytes | None = None) -> list[Beat]:
        size = _CORE.key_bits // 8
        return beats.words(_CORE, "key", fill * size if fill else self.rng.randbytes(size))

    def message(self, length: int, operation: int | None = None, fill: bytes | None = None) -> list[Beat]:
        algorithm, decrypt = (
            self.rng.choice(self.operations) if operation is None else self.operations[operation]
        )
        make = (lambda size: fill * size) if fill else self.rng.randbytes
        mode = MODES[algorithm.kind][0]
        job = Job(
            algorithm=algorithm,
            mode=mode,
            decrypt=decrypt,
            key=bytes(algorithm.key_size),
            iv=make(algorithm.iv_size),
            digest_bytes=self.rng.randint(1, 3) * _BLOCK if algorithm.extendable and self.varies else None,
        )
        return beats.message(
            _CORE, job, make(length), self.rng, empty_end=self.varies and self.rng.random() < 0.5
        )

    def lengths(self, most: int) -> range:
        return range(_BLOCK, most + 1, _BLOCK) if _CORE.kind == "block" else range(most + 1)

    def some(self, choices: range, cycles: int) -> list[int]:
        """All the choices if the budget allows ``cycles`` for each, or else both ends and a random sample."""
        count = max(CYCLE_BUDGET // cycles, 8)
        if len(choices) <= count:
            return list(choices)
        return sorted([choices[0], *self.rng.sample(choices[1:-1], count - 2), choices[-1]])

    async def duration(self, script: list[Beat]) -> int:
        start = self.cycle
        await self.play(script)
        return self.cycle - start

    async def begin(self) -> None:
        await self.wipe("rst")

    async def end(self) -> None:
        self.case("nothing extra comes out")
        await self.idle(_CORE.timing.latency)


scenario = scenarios.of(Bench)


@scenario
async def shortest_first(bench: Bench) -> None:
    """The empty message, or a lone block, straight after reset."""
    for operation in range(len(bench.operations)):
        bench.case(f"operation {operation}")
        await bench.play(bench.key() + bench.message(bench.lengths(_BLOCK)[0], operation))
        await bench.wipe("rst")


@scenario
async def known_answers(bench: Bench) -> None:
    loaded = (vectors.for_hardware(case) for path in vectors.known_files() for case in vectors.load(path))
    cases = [case for case in loaded if isinstance(case, vectors.Case)]
    for case in cases:
        if case.job.algorithm.name not in _CORE.algorithms or case.output is None:
            continue
        runs = [(case.job, case.message, case.output)]
        if _CORE.kind == "stream" or "decrypt" in _CORE.payloads["i"]:
            ciphertext = bytes(case.offset) + case.output
            runs.append((replace(case.job, decrypt=True), ciphertext, case.message[case.offset :]))
        for job, data, expected in runs:
            bench.case(f"{case.id}{', decrypting' * job.decrypt}")
            await bench.play(beats.words(_CORE, "key", job.key) + beats.message(_CORE, job, data, bench.rng))
            got = bench.received[case.offset :][: len(expected)]
            assert got == expected, f"expected {expected.hex()}, got {got.hex()}"
    # Not every digest size and S-box set has a published example.
    assert _CORE.family in {case.job.algorithm.family for case in cases}, "there is no example for this core"


@scenario
async def every_length(bench: Bench) -> None:
    for pressure in PRESSURES:
        await bench.play(bench.key())
        for length in bench.some(bench.lengths(2 * _BLOCK), _CORE.timing.latency * len(PRESSURES) // 2):
            bench.case(f"{length} bytes", pressure)
            await bench.play(bench.message(length))


@scenario
async def random_traffic(bench: Bench) -> None:
    """Messages follow each other without waiting for results."""
    for pressure, number in product(PRESSURES, range(4)):
        bench.case(f"run {number}", pressure)
        lengths = bench.rng.choices(bench.lengths(6 * _BLOCK), k=4)
        await bench.play(bench.key() + [beat for length in lengths for beat in bench.message(length)])


@scenario
async def longest_carries(bench: Bench) -> None:
    for key, data, operation in product((b"\xff", b"\0"), (b"\xff", b"\0"), range(len(bench.operations))):
        bench.case(f"key of {key.hex()}, data of {data.hex()}, operation {operation}")
        await bench.play(bench.key(key) + bench.message(3 * _BLOCK, operation, data))


@scenario
async def every_pair(bench: Bench) -> None:
    """Each operation, long or short and with a new key or none, straight after each other one."""
    lengths = bench.lengths(2 * _BLOCK)
    kinds = list(
        product(range(len(bench.operations)), (lengths[0], lengths[-1]), {False, bool(_CORE.key_bits)})
    )
    await bench.play(bench.key())
    for pair in product(kinds, repeat=2):
        bench.case(f"(operation, bytes, new key) {pair[0]} then {pair[1]}", bench.rng.choice(PRESSURES))
        scripts = (
            bench.key() * rekey + bench.message(length, operation) for operation, length, rekey in pair
        )
        await bench.play([beat for script in scripts for beat in script])


if _CORE.key_bits:

    @scenario
    async def key_change_on_every_cycle(bench: Bench) -> None:
        """From the old key's set-up to the last result, and with the new key's beats far apart too."""
        span = await bench.duration(bench.key() + bench.message(2 * _BLOCK))
        for delay, pressure in product(bench.some(range(span), span), (PRESSURES[0], PRESSURES[-1])):
            bench.case(f"new key from cycle {delay}", pressure)
            await bench.play(bench.key())
            await bench.play(
                bench.message(2 * _BLOCK) + bench.message(_BLOCK), aside=bench.key(), delay=delay
            )
            await bench.play(bench.message(_BLOCK))


@scenario
async def zeroize_on_every_cycle(bench: Bench) -> None:
    span = await bench.duration(bench.key() + bench.message(2 * _BLOCK, -1))
    for delay in bench.some(range(span + 1), span + _CORE.timing.wipe):
        bench.case(f"zeroize in cycle {delay}", (0.0, bench.rng.choice((0.0, 0.8))))
        await bench.play(bench.key() + bench.message(2 * _BLOCK, -1), cycles=delay)
        await bench.wipe("zeroize")
        first, *rest = bench.message(_BLOCK)
        if _CORE.key_bits:
            # The scoreboard objects if this is taken before the new key is whole.
            bench.offer(first)
            await bench.idle(_CORE.timing.wipe + 2)
            await bench.play(bench.key())
            await bench.play(rest)
        else:
            await bench.play([first, *rest])


@scenario
async def timing(bench: Bench) -> None:
    """The core keeps to the cycle counts that it states."""
    bench.varies = False

    async def elapsed(script: list[Beat]) -> int:
        sent = len(bench.times["i"])
        await bench.play(script)
        return bench.cycle - bench.times["i"][sent]

    for operation in range(len(bench.operations)):
        bench.case(f"operation {operation}")
        await bench.wipe("zeroize")
        start, times = bench.cycle, bench.times
        await bench.play(bench.key() + bench.message(_BLOCK, operation))
        first = {port: cycles[0] for port, cycles in times.items()}
        measured: dict[str, float] = {"wipe": min(first.values()) - start, "latency": first["o"] - first["i"]}
        measured["key_setup"] = first.get("iv", first["i"]) - times["key"][-1] if "key" in times else 0
        measured["iv_setup"] = first["i"] - first["iv"] if "iv" in times else 0

        # Both lengths are past any start-up, and the tail is the same, so the difference is the steady state.
        # A pipeline gets enough blocks to use up its credits.
        more = 256 if _CORE.queue else 8
        short, long = [await elapsed(bench.message(blocks * _BLOCK, operation)) for blocks in (4, 4 + more)]
        measured["block"] = (long - short) / more / _LANES
        scenarios.REPORT.cycles_per_block = scenarios.REPORT.cycles_per_block or measured["block"]
        got, stated = (
            measured,
            asdict((bench.operations[operation][1] and _CORE.decrypt_timing) or _CORE.timing),
        )
        assert got == stated, f"expected {stated}, got {got}"


@scenario
async def packets(bench: Bench) -> None:
    """From a packet's first beat, or its IV's, to its result's last. A block cipher makes CTR's blocks."""
    bench.varies = False
    await bench.play(bench.key() + bench.message(_BLOCK, 0))
    for size in PACKET_BYTES:
        bench.case(f"{size} bytes")
        if _CORE.family == "kalyna":  # Its counter starts from the encrypted IV.
            await bench.play(bench.message(_BLOCK, 0))
        await bench.play(bench.message(size + -size % _BLOCK * (_CORE.kind == "block"), 0))
        first = min(times[0] for times in bench.times.values() if times)
        scenarios.REPORT.packet_cycles[str(size)] = bench.cycle - first + 1
