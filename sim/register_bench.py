"""The cocotb bench of the memory-mapped peripheral, on any of its buses."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from cocotb.triggers import ClockCycles, First, RisingEdge, with_timeout

from ..rtl.bus import registers as reg
from ..rtl.bus.engine import Shape
from ..rtl.bus.registers import Register
from . import jobs, mode_scripts, passes, scenarios
from .driver import HANG_CYCLES
from .masters import Master
from .passes import Pass, Write
from .scenarios import CORE

_SHAPE = Shape.of(CORE)
_MODES = jobs.modes(CORE)
_BLOCK = CORE.block_bits // 8
_START = (reg.COMMAND.offset, reg.COMMAND.pack(start=1))
_ZEROIZE = (reg.COMMAND.offset, reg.COMMAND.pack(zeroize=1))
_MOST_DELAYS = 48


class Host:
    def __init__(self, dut: Any, rng: Random) -> None:
        self.dut, self.rng, self.label = dut, rng, "reset"
        self.bus = Master(dut)

    async def begin(self) -> None:
        self.dut.rst.value = 1
        await RisingEdge(self.dut.clk)
        self.dut.rst.value = 0
        await self.wiped()

    async def end(self) -> None:
        await self.expect_errors()

    def case(self, label: str) -> None:
        self.label = label
        scenarios.REPORT.cases += 1

    async def write(self, *writes: Write, size: int = 4) -> None:
        await with_timeout(self.bus.write(*writes, size=size), 100 * (len(writes) + 1), "ns")

    async def read(self, *offsets: int) -> list[int]:
        return await with_timeout(self.bus.read(offsets), 100 * (len(offsets) + 1), "ns")

    async def fields(self, register: Register) -> Any:
        return register.layout.from_bits(*await self.read(register.offset))

    async def errors(self) -> set[str]:
        """Read and clear them."""
        errors = await self.fields(reg.ERRORS)
        if errors.as_bits():
            await self.write((reg.ERRORS.offset, errors.as_bits()))
        return {field.name for field in reg.ERRORS.fields if errors[field.name]}

    async def expect_errors(self, *names: str) -> None:
        got = await self.errors()
        assert got == set(names), f"expected the errors {sorted(names)}, got {sorted(got)}"

    async def wiped(self) -> None:
        start = scenarios.now()
        while (await self.fields(reg.STATUS)).wiping:
            assert scenarios.now() - start < HANG_CYCLES, "the wipe hung"

    async def zeroize(self) -> None:
        await self.write(_ZEROIZE)
        await self.wiped()

    async def finish(self, one: Pass, entries: Sequence[Write], got: Sequence[int] = ()) -> None:
        """Send the rest of a message that has started, and check its result."""
        entries, got, progress = list(entries), list(got), scenarios.now()
        while (status := await self.fields(reg.STATUS)).readable or not status.done:
            sent, entries = entries[: status.space], entries[status.space :]
            await self.write(*sent)
            got += await self.read(*[reg.DATA_OUT.offset] * status.level)
            progress = scenarios.now() if sent or status.level else progress
            assert scenarios.now() - progress < HANG_CYCLES, "the peripheral hung"
        _compare(one, got)

    async def run(self, one: Pass, *, rekey: bool = True) -> None:
        """The key, the settings and the first of the data go in any order."""
        writes, entries = one.key_writes() * rekey + one.settings(), one.entries()
        self.rng.shuffle(writes)
        early = self.rng.randint(0, min(len(entries), _SHAPE.depth))
        order = [True] * len(writes) + [False] * early
        self.rng.shuffle(order)
        await self.write(*[(writes if setting else entries).pop(0) for setting in order], _START)
        await self.finish(one, entries)

    def any_pass(self, length: int | None = None) -> Pass:
        return passes.at_random(CORE, _MODES[0], self.rng, length)[0]


def _show(words: Sequence[int]) -> str:
    return b"".join(word.to_bytes(4, "little") for word in words).hex()


def _compare(one: Pass, got: Sequence[int]) -> None:
    expected = one.words_out()
    same = len(got) == len(expected) and all(
        g & mask == w for g, (w, mask) in zip(got, expected, strict=True)
    )
    assert same, f"expected {_show([word for word, _ in expected])}, got {_show(got)}"


scenario = scenarios.of(Host)


@scenario
async def shuffled_words(host: Host) -> None:
    for label, one, rekey in passes.of_every_mode(CORE, host.rng):
        host.case(label)
        await host.run(one, rekey=rekey)
        await host.expect_errors()


@scenario
async def nothing_secret_can_be_read(host: Host) -> None:
    """Every address, with a key waiting and then after a wipe."""
    host.case("every address")
    identity, sizes = await host.read(reg.ID.offset), await host.fields(reg.SIZES)
    assert (*identity, 4 * sizes.block) == (reg.IDENTITY, _BLOCK), "the wrong identity"
    offsets = [offset for offset in range(0, 4 << reg.ADDRESS_BITS, 4) if offset != reg.STATUS.offset]
    clean = await host.read(*offsets)
    await host.expect_errors("bad_access", "underflow")
    one = host.any_pass()
    await host.write(*one.key_writes(), *one.settings()[1:], *one.entries()[:8])
    assert await host.read(*offsets) == clean, "a key, an IV or input can be read back"
    await host.write(one.settings()[0], _START)
    await ClockCycles(host.dut.clk, 2 * (CORE.timing.key_setup + CORE.timing.latency) + 200)
    await host.zeroize()
    assert await host.read(*offsets) == clean, "something outlived a zeroize"
    await host.expect_errors("bad_access", "underflow")


@scenario
async def refusals_change_nothing(host: Host) -> None:
    for keyed in (False, True):
        host.case(f"with an older key: {keyed}")
        one = host.any_pass(2 * 4 * max(_SHAPE.unit, _BLOCK // 4))
        key, (config, *iv), entries = one.key_writes(), one.settings(), one.entries()
        await host.write(config, *entries[:1])
        missing = {"no_key": key[-1:], "no_iv": iv[-1:]}
        if key or iv:
            await host.write(*key[:-1], *iv[:-1], _START)
            await host.expect_errors(*(name for name, rest in missing.items() if rest))
            await host.write(*key[-1:], *iv[-1:])
        lacking = "mode" if CORE.kind == "hash" else "hmac"
        await host.write((reg.CONFIG.offset, reg.CONFIG.pack(**{lacking: 1})), _START, config)
        assert "unsupported" in await host.errors(), f"{lacking} was not refused"
        await host.write((reg.DATA_IN.offset, 0xBAD), size=2)
        await host.expect_errors("bad_access")
        await host.write((reg.STATUS.offset, 0), ((4 << reg.ADDRESS_BITS) - 4, 0))
        await host.expect_errors("bad_access")
        if _SHAPE.whole_units:
            await host.write(entries[-1])
            await host.expect_errors("partial")
        assert not (await host.fields(reg.STATUS)).busy, "a refused start began a message"
        await host.write(_START)
        await host.finish(one, entries[1:])


@scenario
async def overfull_fifos(host: Host) -> None:
    """Idle, loading the key, running, and with the output stopped. Each dropped word is sent again."""
    one = host.any_pass(4 * _SHAPE.unit * (5 * _SHAPE.depth // _SHAPE.unit))
    entries, dropped = one.entries(), 0
    host.case("idle")
    await host.read(reg.DATA_OUT.offset)
    await host.write(*one.key_writes(), *one.settings(), *entries[: _SHAPE.depth + 3])
    await host.expect_errors("overflow", "underflow")
    del entries[: _SHAPE.depth]
    host.case("started")
    await host.write(_START)
    while entries and dropped < 200:
        await host.write(entries[0])
        errors = await host.errors()
        assert errors <= {"overflow"}, f"got the errors {sorted(errors)}"
        dropped += len(errors)
        del entries[: not errors]
    await host.finish(one, entries)
    host.case("done")
    assert await host.read(reg.DATA_OUT.offset) == [0], "the empty FIFO gave a word"
    await host.expect_errors("underflow")


@scenario
async def a_command_on_every_cycle(host: Host) -> None:
    async def started() -> Pass:
        one = host.any_pass(4 * _SHAPE.unit)
        await host.write(
            *one.key_writes(), *one.settings(), *one.entries(), (reg.IRQ_ENABLE.offset, 1), _START
        )
        return one

    one, start = await started(), scenarios.now()
    await First(RisingEdge(host.dut.irq), ClockCycles(host.dut.clk, HANG_CYCLES))
    span = round(scenarios.now() - start)
    assert span < HANG_CYCLES, "there was no interrupt"
    await host.finish(one, [])
    await host.zeroize()  # Each run starts as that one did; a core can still be tidying up after a digest.
    stride = -(-span // _MOST_DELAYS)
    for delay in range(host.rng.randrange(stride), span + 1, stride):
        host.case(f"a start and new settings in cycle {delay}")
        one, other = await started(), host.any_pass()
        await ClockCycles(host.dut.clk, delay)
        await host.write(_START, *other.key_writes()[:1], *other.settings()[:2])
        await ClockCycles(host.dut.clk, span - delay)
        _compare(one, await host.read(*[reg.DATA_OUT.offset] * len(one.words_out())))
        assert await host.errors() <= {"busy", "no_iv"}, "an error that the command cannot explain"
        await host.zeroize()

        host.case(f"a zeroize in cycle {delay}")
        await started()
        await ClockCycles(host.dut.clk, delay)
        await host.zeroize()
        status = await host.fields(reg.STATUS)
        assert not (status.busy or status.keyed or status.level or host.dut.irq.value), "the wipe left state"
    await host.run(host.any_pass())


if _SHAPE.parts and (_CHECKED := [mode for mode in _MODES if mode in ("gcm", "mgm")]):

    @scenario
    async def a_bad_tag_releases_nothing(host: Host) -> None:
        host.case("a damaged tag")
        _, first, *second = passes.at_random(CORE, _CHECKED[0], host.rng)
        job = replace(first.job, tag=bytes([first.job.tag[0] ^ 1]) + first.job.tag[1:])
        await host.run(replace(first, job=job))
        await host.expect_errors("bad_tag")
        for one in second:
            await host.run(replace(one, job=job, text=b""), rekey=False)
            await host.expect_errors("misuse")


if _SHAPE.whole_units:

    @scenario
    async def timing(host: Host) -> None:
        """From a full FIFO, the core runs at its own pace or at a word a cycle."""
        host.case("a full FIFO")
        one = host.any_pass(4 * _SHAPE.unit)
        await host.run(one)
        await host.write((reg.IRQ_ENABLE.offset, reg.IRQ_ENABLE.pack(done=1)))
        units, times = (1, (_SHAPE.depth - 1) // _SHAPE.unit), []
        for count in units:
            data = bytes(4 * _SHAPE.unit * count)
            long = replace(one, data=data, text=mode_scripts.model(one.job, data))
            await host.write(*long.entries(), _START)
            start = scenarios.now()
            await First(RisingEdge(host.dut.irq), ClockCycles(host.dut.clk, HANG_CYCLES))
            times.append(round(scenarios.now() - start))
            await host.finish(long, [])
        blocks = 4 * _SHAPE.unit // _BLOCK
        period = CORE.timing.block * blocks
        pace = max(period, _SHAPE.unit + 1)
        if CORE.queue:  # A unit that is not full at its turn in the ring waits for the next.
            pace += -pace % period
        # A ring takes a block only in its turn, so either run may wait for up to a period.
        assert times[1] - times[0] <= pace * units[1], f"{units[1]} units took {times[1]} cycles"
