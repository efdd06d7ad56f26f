"""Drives a core cycle by cycle under cocotb, and checks the stream rules and every result as it goes."""

from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Any

from cocotb.triggers import RisingEdge

from ..rtl.common.core import Core
from .beats import Beat
from .scoreboard import Scoreboard, payload_bytes

HANG_CYCLES = 20_000


class Driver:
    """``gap`` and ``stall`` are the chances, in each cycle, that a source waits and that the sink does."""

    board_type = Scoreboard

    def __init__(self, dut: Any, core: Core, rng: Random) -> None:
        self.gap = self.stall = 0.0
        self.cycle = 0
        self.times: dict[str, list[int]] = {port: [] for port in core.payloads}
        """The cycle of each transfer."""
        self.received = bytearray()
        self.board = self.board_type(core)
        self._dut, self._core, self._rng = dut, core, rng
        self._edge = RisingEdge(dut.clk)
        self._pins = {
            port: {name: getattr(dut, f"{port}_{name}") for name in ("valid", "ready", *fields)}
            for port, fields in core.payloads.items()
        }
        # A key goes last, because data that enters with its first beat is under the old key.
        self._offers: dict[str, Beat | None] = {
            port: None for port in ("i", "iv", "key") if port in core.payloads
        }
        self._held: dict[str, int] | None = None

    def ready(self, port: str) -> bool:
        """In the cycle that has just ended."""
        return bool(self._pins[port]["ready"].value)

    async def wipe(self, signal: str) -> None:
        """One cycle of ``rst`` or ``zeroize``, which abandons everything in flight."""
        getattr(self._dut, signal).value = 1
        await self._edge
        getattr(self._dut, signal).value = 0
        self.board, self._held = self.board_type(self._core), None
        for port in self._offers:
            self._drive(port, None)

    def offer(self, beat: Beat) -> None:
        self._drive(beat.port, beat)

    def _drive(self, port: str, beat: Beat | None) -> None:
        self._offers[port] = beat
        pins = self._pins[port]
        pins["valid"].value = beat is not None
        for name, width in self._core.payloads[port].items():
            pins[name].value = beat.fields[name] if beat else self._rng.getrandbits(width)

    def _show(self, fields: dict[str, int]) -> str:
        data = fields["data"].to_bytes(self._core.payloads["o"]["data"] // 8, "little")
        return " ".join(
            [data.hex(), *(f"{name}={value:#x}" for name, value in fields.items() if name != "data")]
        )

    async def tick(self) -> bool:
        """One cycle; says whether any beat moved."""
        pins = self._pins["o"]
        pins["ready"].value = ready = self._rng.random() >= self.stall
        await self._edge
        self.cycle += 1

        payload = {name: int(pins[name].value) for name in self._core.payloads["o"]}
        if pins["valid"].value:
            assert self.board.owed, f"got {self._show(payload)}, but no result was due"
            owed = self.board.owed[0]
            assert payload == owed, f"expected {self._show(owed)}, got {self._show(payload)}"
            self._held = None if ready else payload
            moved = ready
        else:
            assert self._held is None, "a stalled result was withdrawn"
            assert not any(payload.values()), f"the output is {self._show(payload)} while it is not valid"
            moved = False
        if moved:
            self.received += payload_bytes(self.board.owed.popleft(), self._core.payloads["o"]["data"])
            self.times["o"].append(self.cycle)

        for port, beat in self._offers.items():
            if beat and self.ready(port):
                self.board.entered(beat)
                self.times[port].append(self.cycle)
                self._drive(port, None)
                moved = True
        return moved

    async def play(
        self, beats: Sequence[Beat], *, aside: Sequence[Beat] = (), delay: int = 0, cycles: int | None = None
    ) -> None:
        """Send ``beats`` in order, and ``aside`` independently from cycle ``delay``; wait for the results.

        With ``cycles``, stop after that many and leave the rest in flight.
        """
        scripts = [(deque(beats), self.cycle), (deque(aside), self.cycle + delay)]
        offered: list[Beat | None] = [None, None]
        start, progress = self.cycle, self.cycle + delay
        while self.cycle - start != cycles and (
            self.board.owed or any(self._offers.values()) or any(script for script, _ in scripts)
        ):
            for lane, (script, begins) in enumerate(scripts):
                previous = offered[lane]
                waiting = previous is not None and self._offers[previous.port] is previous
                if script and not waiting and self.cycle >= begins and self._rng.random() >= self.gap:
                    offered[lane] = beat = script.popleft()
                    self.offer(beat)
            if await self.tick():
                progress = max(progress, self.cycle)
            assert self.cycle - progress < HANG_CYCLES, (
                f"the core hung: nothing moved for {HANG_CYCLES} cycles"
            )

    async def idle(self, cycles: int) -> None:
        for _ in range(cycles):
            await self.tick()
