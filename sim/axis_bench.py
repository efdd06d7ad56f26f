"""The cocotb bench of a core with AXI4-Stream ports."""

from itertools import count, groupby
from random import Random
from typing import Any

from cocotb.triggers import ClockCycles, RisingEdge, SimTimeoutError, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from ..rtl.bus.axis import PORTS, pins
from . import jobs, masters, passes, scenarios
from .beats import Beat
from .driver import HANG_CYCLES
from .passes import Pass
from .scenarios import CORE

_MODES = jobs.modes(CORE)
_WIDTH = CORE.payloads["o"]["data"] // 8


def _frame(port: str, beats: list[Beat]) -> AxiStreamFrame:
    size, values = CORE.payloads[port]["data"] // 8, [pins(CORE, port, beat.fields) for beat in beats]
    return AxiStreamFrame(
        b"".join(value["tdata"].to_bytes(size, "little") for value in values),
        tkeep=[value.get("tkeep", -1) >> byte & 1 for value in values for byte in range(size)],
        tuser=[value.get("tuser", 0) for value in values for _ in range(size)],
    )


class Link:
    def __init__(self, dut: Any, rng: Random) -> None:
        self.dut, self.rng, self.label = dut, rng, "reset"
        masters.prepare(dut)
        self.ends: dict[str, Any] = {}

    async def begin(self) -> None:
        self.dut.rst.value = 1
        await ClockCycles(self.dut.clk, 2)
        self.dut.rst.value = 0
        for port in CORE.payloads:
            end = AxiStreamSink if port == "o" else AxiStreamSource
            self.ends[port] = end(AxiStreamBus.from_prefix(self.dut, PORTS[port]), self.dut.clk)
            self.ends[port].set_pause_generator(self.rng.random() < 0.4 for _ in count())

    async def end(self) -> None:
        await ClockCycles(self.dut.clk, CORE.timing.latency + 10)
        assert self.ends["o"].empty() and self.ends["o"].idle(), "something extra came out"

    def case(self, label: str) -> None:
        self.label = label
        scenarios.REPORT.cases += 1

    async def patiently(self, waiting: Any) -> Any:
        try:
            return await with_timeout(waiting, 10 * HANG_CYCLES, "ns")
        except SimTimeoutError:
            raise AssertionError("the core hung") from None

    async def send(self, one: Pass, *, rekey: bool = True) -> None:
        """Returns once the message is on offer."""
        for port, beats in groupby(one.beats_in(self.rng), lambda beat: beat.port):
            if rekey or port != "key":
                await self.ends[port].send(_frame(port, list(beats)))
                await (RisingEdge(self.dut.clk) if port == "i" else self.patiently(self.ends[port].wait()))

    async def receive(self) -> list[dict[str, int]]:
        frame = await self.patiently(self.ends["o"].recv(compact=False))
        return [
            {
                "tdata": int.from_bytes(frame.tdata[start : start + _WIDTH], "little"),
                "tkeep": sum(bit << n for n, bit in enumerate(frame.tkeep[start : start + _WIDTH])),
                "tuser": frame.tuser[start],
            }
            for start in range(0, len(frame.tdata), _WIDTH)
        ]


def _compare(one: Pass, got: list[dict[str, int]], *, whole: bool = True) -> None:
    expected = one.beats_out()
    assert len(got) == len(expected) or not whole, f"expected {len(expected)} beats, got {len(got)}"
    for beat, (fields, mask) in zip(got, expected, strict=False):
        wanted = {"tkeep": 0} | pins(CORE, "o", fields)
        wanted.pop("tlast", None)
        assert beat | {"tdata": beat["tdata"] & mask} == wanted, f"expected {wanted}, got {beat}"


scenario = scenarios.of(Link)


@scenario
async def packets(link: Link) -> None:
    """With gaps and stalls on every port."""
    for label, one, rekey in passes.of_every_mode(CORE, link.rng):
        link.case(label)
        await link.send(one, rekey=rekey)
        _compare(one, await link.receive())


@scenario
async def zeroize_inside_a_packet(link: Link) -> None:
    """What came out is right and its packet is closed, and the next packet is unharmed."""
    length = 8 * max(CORE.block_bits, CORE.payloads["i"]["data"]) // 8
    for delay in range(
        0, 12 * int(CORE.timing.block + 1) + CORE.timing.latency, 1 + CORE.timing.latency // 8
    ):
        link.case(f"{delay} cycles after its first beat")
        one = passes.at_random(CORE, _MODES[0], link.rng, length)[0]
        await link.send(one)
        while not (link.dut.s_axis_tvalid.value and link.dut.s_axis_tready.value):
            await RisingEdge(link.dut.clk)
        await ClockCycles(link.dut.clk, delay)
        link.dut.zeroize.value = 1
        await RisingEdge(link.dut.clk)
        link.dut.zeroize.value = 0
        await link.patiently(link.ends["i"].wait())
        await ClockCycles(link.dut.clk, 40)
        assert link.ends["o"].idle(), "a packet was left open"
        if not link.ends["o"].empty():
            got = await link.receive()
            aborted = got[-1] == {"tdata": 0, "tkeep": 0, "tuser": 1}
            _compare(one, got[: len(got) - aborted], whole=not aborted)
        one = passes.at_random(CORE, _MODES[0], link.rng)[0]
        await link.send(one)
        _compare(one, await link.receive())
