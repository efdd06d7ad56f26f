"""The soft processors, as their published Verilog."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from amaranth import ClockSignal, Const, Instance, Module, ResetSignal, Signal

from .bus import BUS, arbitrate


def _picorv32(m: Module, bus: Any, start: int) -> None:
    address, strobes = Signal(32), Signal(4)
    m.submodules.cpu = Instance(
        "picorv32",
        p_BARREL_SHIFTER=1,
        p_ENABLE_COUNTERS=0,
        p_CATCH_MISALIGN=0,
        p_CATCH_ILLINSN=0,
        p_PROGADDR_RESET=Const(start, 32),
        i_clk=ClockSignal(),
        i_resetn=~ResetSignal(),
        o_mem_valid=bus.stb,
        i_mem_ready=bus.ack,
        o_mem_addr=address,
        o_mem_wdata=bus.dat_w,
        o_mem_wstrb=strobes,
        i_mem_rdata=bus.dat_r,
    )
    m.d.comb += [bus.adr.eq(address[2:]), bus.we.eq(strobes.any()), bus.sel.eq(strobes)]


def _vexriscv(m: Module, bus: Any, start: int) -> None:
    masters = {name: BUS.create(path=(name,)) for name in ("dBus", "iBus")}
    ports: dict[str, Any] = {}
    for name, master in masters.items():
        outputs = {
            "STB": master.stb,
            "WE": master.we,
            "ADR": master.adr,
            "SEL": master.sel,
            "DAT_MOSI": master.dat_w,
        }
        ports |= {f"o_{name}Wishbone_{pin}": signal for pin, signal in outputs.items()}
        inputs = {"ACK": master.ack, "DAT_MISO": master.dat_r, "ERR": Const(0)}
        ports |= {f"i_{name}Wishbone_{pin}": signal for pin, signal in inputs.items()}
    m.submodules.cpu = Instance(
        "VexRiscv",
        i_clk=ClockSignal(),
        i_reset=ResetSignal(),
        i_externalResetVector=Const(start, 32),
        i_timerInterrupt=Const(0),
        i_softwareInterrupt=Const(0),
        i_externalInterruptArray=Const(0, 32),
        **ports,
    )
    arbitrate(m, masters["dBus"], masters["iBus"], bus)


@dataclass(frozen=True)
class Cpu:
    name: str
    package: str
    features: str
    """For the compiler."""
    build: Callable[[Module, Any, int], None]
    """Adds the processor to a module, given its bus and the address of its first instruction."""

    @property
    def verilog(self) -> Path:
        return Path(str(files(self.package) / "verilog" / f"{self.name}.v"))


PICORV32 = Cpu("picorv32", "pythondata_cpu_picorv32", "generic_rv32", _picorv32)
VEXRISCV = Cpu("VexRiscv", "pythondata_cpu_vexriscv", "generic_rv32+m", _vexriscv)
