"""Bus masters from cocotbext-axi and cocotbext-wishbone, behind one interface."""

import logging
from collections.abc import Sequence
from typing import Any

from cocotbext.axi import ApbBus, ApbMaster, AxiLiteBus, AxiLiteMaster
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from ..rtl.bus import BUSES, fronts
from ..synth import shell
from . import scenarios
from .passes import Write


def prepare(dut: Any) -> None:
    """The libraries list the signals; under Verilator that finds copies of ports not yet named."""
    for name in shell.ports(scenarios.CORE, scenarios.BUS):
        getattr(dut, name)
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)


class Master:
    """Each call's accesses follow each other with no gaps."""

    def __init__(self, dut: Any) -> None:
        prepare(dut)
        front = BUSES[scenarios.BUS]
        self._wishbone = front is fronts.Wishbone
        if self._wishbone:
            names = {name: name for name in ("cyc", "stb", "we", "adr", "ack")}
            names |= {"datwr": "dat_w", "datrd": "dat_r"}
            self._master: Any = WishboneMaster(dut, fronts.Wishbone.prefix, dut.clk, signals_dict=names)
        elif front is fronts.Apb:
            self._master = ApbMaster(ApbBus.from_prefix(dut, fronts.Apb.prefix), dut.clk)
        else:
            self._master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, fronts.AxiLite.prefix), dut.clk)

    async def write(self, *writes: Write, size: int = 4) -> None:
        if self._wishbone and writes:
            ops = [WBOp(offset // 4, word, sel=(1 << size) - 1) for offset, word in writes]
            await self._master.send_cycle(ops)
            return
        for done in [self._master.init_write(at, word.to_bytes(4, "little")[:size]) for at, word in writes]:
            await done.wait()

    async def read(self, offsets: Sequence[int]) -> list[int]:
        if self._wishbone and offsets:
            return [int(op.datrd) for op in await self._master.send_cycle([WBOp(at // 4) for at in offsets])]
        reads = [self._master.init_read(offset, 4) for offset in offsets]
        for done in reads:
            await done.wait()
        return [int.from_bytes(done.data.data, "little") for done in reads]
