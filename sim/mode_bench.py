"""The cocotb bench of a core with modes around it."""

from dataclasses import replace
from itertools import product
from random import Random
from typing import Any

from ..rtl.modes.block import BlockModes
from ..rtl.modes.wrapper import Wrapper
from ..sw_model import algorithms, vectors
from ..sw_model.job import AUTHENTICATED, MACS, Job
from . import beats, bench, jobs, mode_beats, mode_misuse, mode_scripts, scenarios
from .beats import Beat
from .bench import PRESSURES

_CORE = scenarios.CORE
assert isinstance(_CORE, Wrapper)
_MODES = jobs.modes(_CORE)
_BLOCK = _CORE.block_bits // 8
_KNOWN_CYCLES = 30_000
"""For each mode's known answers; `cipherslice vectors --on sim` runs them all."""


class ModeBench(bench.Bench):
    board_type = mode_scripts.ModeScoreboard

    def __init__(self, dut: Any, rng: Random) -> None:
        super().__init__(dut, rng)
        self.algorithm = algorithms.find(_CORE.algorithms[0])
        self.secret = bytes(_CORE.key_bits // 8)
        self.kinds = jobs.kinds(_CORE)

    def new_key(self, key: bytes | None = None, algorithm: algorithms.Algorithm | None = None) -> list[Beat]:
        if _CORE.key_bits:
            self.secret = self.rng.randbytes(len(self.secret)) if key is None else key
            return beats.words(_CORE, "key", self.secret)
        key = self.rng.randbytes(self.rng.randrange(2 * _BLOCK)) if key is None else key
        variant = _CORE.algorithms.index(algorithm.name if algorithm else self.rng.choice(_CORE.algorithms))
        empty_end = key and len(key) % (_CORE.payloads["key"]["data"] // 8) == 0 and self.rng.random() < 0.5
        pieces = [(key, {"variant": variant})] + [(b"", {})] * bool(empty_end)
        return mode_scripts.stream(_CORE, "key", pieces, self.rng)

    def job(self, mode: str, *, aad: int = 0) -> Job:
        return jobs.make(_CORE, mode, self.rng, key=self.secret, aad=aad)

    def legal(self, mode: str, most: int) -> range:
        return jobs.lengths(_CORE, mode, most)

    def run(self, job: Job, data: bytes, *, decrypt: bool = False) -> list[Beat]:
        """An authenticated decryption is both its passes, and ``data`` is its plaintext."""
        if not isinstance(_CORE, BlockModes):
            return mode_scripts.hashed(_CORE, job, data, self.rng)
        if not (decrypt and job.mode in AUTHENTICATED):
            return mode_scripts.encrypted(_CORE, replace(job, decrypt=decrypt), data, self.rng)
        passes = (False,) if _CORE.one_pass else (True, False)
        return [beat for v in passes for beat in mode_scripts.decrypted(_CORE, job, data, self.rng, verify=v)]

    def any_message(self, kind: tuple[str, bool], most: int) -> list[Beat]:
        mode, decrypt = kind
        job = self.job(mode, aad=self.rng.choice((0, _BLOCK, self.rng.randrange(most))))
        return self.run(job, self.rng.randbytes(self.rng.choice(self.legal(mode, most))), decrypt=decrypt)

    def affordable(self, choices: range, scripts: int) -> list[int]:
        """As `some`, when the budget is shared by so many ``scripts`` that are each a few results long."""
        return self.some(choices, scripts * (4 * _CORE.timing.latency + 40))


scenario = scenarios.of(ModeBench)


@scenario
async def shortest_first(bench: ModeBench) -> None:
    """Each mode's shortest message, straight after reset."""
    for mode, decrypt in bench.kinds:
        bench.case(f"{mode}, decrypt {decrypt}")
        key = bench.new_key()
        await bench.play(
            key + bench.run(bench.job(mode), bytes(bench.legal(mode, _BLOCK)[0]), decrypt=decrypt)
        )
        await bench.wipe("rst")


@scenario
async def known_answers(bench: ModeBench) -> None:
    """The model is first held to each case, so these are the published values."""
    cases = [case for path in vectors.known_files() for case in vectors.load(path, with_modes=True)]
    cases = map(vectors.for_hardware, cases)
    spent: dict[str, int] = dict.fromkeys(_MODES, 0)
    for case in cases:
        if not isinstance(case, vectors.Case) or case.job.algorithm.name not in _CORE.algorithms:
            continue
        job = replace(case.job, padding=None)
        whole = _CORE.kind == "hash" or (mode_beats.in_hardware(job) and not job.skip_blocks)
        cycles = (len(case.message) + len(job.aad)) // _BLOCK * _CORE.timing.latency
        if (
            job.mode not in _MODES
            or not whole
            or (spent[job.mode] and spent[job.mode] + cycles > _KNOWN_CYCLES)
        ):
            continue
        bench.case(case.id)
        sealed = mode_scripts.model(job, case.message)
        assert sealed == (case.output or b"") + (case.tag or b""), (
            "the model does not give this case's values"
        )
        script = bench.new_key(None if job.mode == "hash" else job.key, job.algorithm) + bench.run(
            job, case.message
        )
        if (job.mode, True) in bench.kinds:
            script += bench.run(job, case.message if job.mode in AUTHENTICATED else sealed, decrypt=True)
        spent[job.mode] += await bench.duration(script)


@scenario
async def every_length(bench: ModeBench) -> None:
    await bench.play(bench.new_key())
    for mode, decrypt in bench.kinds:
        for length in bench.affordable(
            bench.legal(mode, (2 + (mode == "xts")) * _BLOCK + 1), len(bench.kinds)
        ):
            bench.case(f"{mode}, decrypt {decrypt}, {length} bytes", bench.rng.choice(PRESSURES))
            await bench.play(bench.run(bench.job(mode), bench.rng.randbytes(length), decrypt=decrypt))
            if mode in AUTHENTICATED:
                job = bench.job(mode, aad=length)
                await bench.play(bench.run(job, bytes(bench.rng.choice((0, 0, 5))), decrypt=decrypt))
            if mode == "hmac":
                await bench.play(
                    bench.new_key(bench.rng.randbytes(length)) + bench.any_message((mode, False), 9)
                )


@scenario
async def every_pair(bench: ModeBench) -> None:
    """Each mode and direction straight after each other one, with a new key or none."""
    pairs = list(product(bench.kinds, repeat=2))
    await bench.play(bench.new_key())
    for number in bench.affordable(range(len(pairs)), 3):
        bench.case(f"(mode, decrypt) {pairs[number]}", bench.rng.choice(PRESSURES))
        script = []
        for kind in pairs[number]:
            script += bench.new_key() if bench.rng.random() < 0.2 else []
            script += bench.any_message(kind, 4 * _BLOCK)
        await bench.play(script)


@scenario
async def key_change_on_every_cycle(bench: ModeBench) -> None:
    await bench.play(bench.new_key())
    for mode in _MODES:
        span = await bench.duration(bench.run(bench.job(mode), bytes(2 * _BLOCK)))
        for delay in bench.some(range(span), len(_MODES) * (4 * span + _CORE.timing.key_setup)):
            bench.case(f"{mode}, new key from cycle {delay}", bench.rng.choice(PRESSURES))
            script = bench.run(bench.job(mode), bytes(2 * _BLOCK)) + bench.any_message((mode, False), _BLOCK)
            await bench.play(script, aside=bench.new_key(), delay=delay)


@scenario
async def zeroize_on_every_cycle(bench: ModeBench) -> None:
    for mode in _MODES:
        span = await bench.duration(bench.new_key() + bench.run(bench.job(mode), bytes(2 * _BLOCK)))
        for delay in bench.some(range(span + 1), len(_MODES) * (3 * span + 2 * _CORE.timing.wipe)):
            bench.case(f"{mode}, zeroize in cycle {delay}", (0.0, bench.rng.choice((0.0, 0.8))))
            await bench.play(bench.new_key() + bench.run(bench.job(mode), bytes(2 * _BLOCK)), cycles=delay)
            await bench.wipe("zeroize")
            # The scoreboard objects if the first beat is taken before the new key is whole.
            await bench.play(bench.any_message((_MODES[0], False), _BLOCK), aside=bench.new_key(), delay=9)


if isinstance(_CORE, BlockModes):
    _WRAPPER = _CORE

    @scenario
    async def long_messages(bench: ModeBench) -> None:
        """Long enough to fill every queue while the output is stalled."""
        await bench.play(bench.new_key())
        for mode, decrypt in bench.kinds:
            parallel = _WRAPPER.block_cycles(mode, decrypt=decrypt) is not None
            blocks = 2 * _WRAPPER.depth + 4 if parallel else 6
            bench.case(f"{mode}, decrypt {decrypt}", (0.0, 1 - 0.3 / min(_WRAPPER.period, 10)))
            await bench.play(
                bench.run(bench.job(mode), bench.rng.randbytes(blocks * _BLOCK), decrypt=decrypt)
            )

    @scenario
    async def longest_carries(bench: ModeBench) -> None:
        """Counters that start from the cipher's output are steered to wrap at once."""
        await bench.play(bench.new_key())
        for mode in _MODES:
            bench.case(mode)
            for job in mode_misuse.wrapping(bench.job(mode), bench.rng):
                await bench.play(bench.run(job, b"\xff" * 4 * _BLOCK))

    @scenario
    async def misuse(bench: ModeBench) -> None:
        """Each bad message ends in an error, and the next good one is unharmed."""
        await bench.play(bench.new_key())
        good = [bench.job(mode, aad=_BLOCK + 3) for mode in _MODES]
        for label, script in mode_misuse.cases(_WRAPPER, good, bench.rng):
            bench.case(label, bench.rng.choice(PRESSURES))
            await bench.play(script + bench.any_message(bench.rng.choice(bench.kinds), _BLOCK))


@scenario
async def timing(bench: ModeBench) -> None:
    """The wrapper keeps to the cycle counts that it states. The report has its first mode's."""
    start = bench.cycle
    await bench.play(bench.new_key())
    wipe = bench.times["key"][0] - start
    # A key's first beat may wait in the wrapper while the core is still wiping.
    assert wipe <= _CORE.timing.wipe, f"expected a wipe of {_CORE.timing.wipe} cycles, got {wipe}"
    for mode, decrypt in bench.kinds:
        stated = (
            _CORE.block_cycles(mode, decrypt=decrypt) if isinstance(_CORE, BlockModes) else _CORE.timing.block
        )
        if stated is None and (mode, decrypt) != bench.kinds[0]:
            continue
        bench.case(f"{mode}, decrypt {decrypt}")
        job, blocks = bench.job(mode), _CORE.depth + 8 if isinstance(_CORE, BlockModes) else 4
        if mode == "ctr-acpkm":
            job = replace(job, section_bytes=None)
            blocks = mode_beats.section_blocks(job)
        # A MAC shows its pace only at the input, and there only once the queues are full.
        port, lead = ("i", blocks) if mode in (*MACS, "hash") else ("o", 4)
        await bench.play(bench.run(job, bytes((lead + blocks + 4) * _BLOCK), decrypt=decrypt))
        step = _CORE.block_bits // _CORE.payloads[port]["data"]
        times = bench.times[port][::step]
        measured = (times[lead + blocks] - times[lead]) / blocks
        assert stated in (None, measured), f"expected {stated} cycles a block, got {measured}"
        scenarios.REPORT.cycles_per_block = scenarios.REPORT.cycles_per_block or measured
