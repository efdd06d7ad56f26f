"""A processor, RAM, the small devices and the cores, on one bus."""

from collections.abc import Sequence

from amaranth import ClockSignal, Const, Instance, Module, ResetSignal, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...synth.verilog import Design
from .bus import BUS, Slave, decode
from .cpus import Cpu
from .devices import Flash, Housekeeping
from .memories import Rom

RAM, BOOT_ROM = 0, 0x4000_0000
DEVICES, DEVICE_SPAN = 0x8000_0000, 0x100
"""Housekeeping, the flash, and then each core. VexRiscv does not cache the upper half of its addresses."""
MOST_CORES = 14


class _Core(Slave):
    """The Verilog that `export --bus wishbone` gives."""

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__()

    def elaborate(self, platform: object) -> Instance:
        bus = self.bus
        return Instance(
            self._design.top,
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_zeroize=Const(0),
            i_wb_cyc=bus.stb,
            i_wb_stb=bus.stb,
            i_wb_we=bus.we,
            i_wb_adr=bus.adr[: self._design.ports["wb_adr"][1]],
            i_wb_sel=bus.sel,
            i_wb_dat_w=bus.dat_w,
            o_wb_ack=bus.ack,
            o_wb_dat_r=bus.dat_r,
        )


class Soc(wiring.Component):
    """With a ``boot_rom`` it starts there and has a flash port. Otherwise it starts in ``ram``."""

    rx: Signal
    tx: Signal
    leds: Signal
    flash_selected: Signal
    flash_clock: Signal
    flash_copi: Signal
    flash_cipo: Signal

    def __init__(
        self, cpu: Cpu, ram: Slave, cores: Sequence[Design], *, bit_cycles: int, boot_rom: bytes = b""
    ) -> None:
        self._cpu, self._ram, self._cores, self._boot_rom = cpu, ram, cores, boot_rom
        self._housekeeping = Housekeeping(bit_cycles)
        flash = {f"flash_{name}": Out(1) for name in ("selected", "clock", "copi")} | {"flash_cipo": In(1)}
        super().__init__({"rx": In(1, init=1), "tx": Out(1), "leds": Out(2), **flash})

    def elaborate(self, platform: object) -> Module:
        m, bus, house = Module(), BUS.create(path=("bus",)), self._housekeeping
        self._cpu.build(m, bus, BOOT_ROM if self._boot_rom else RAM)
        m.d.comb += [house.rx.eq(self.rx), self.tx.eq(house.tx), self.leds.eq(house.leds)]
        in_devices, in_rom = bus.adr[-1], bus.adr[-2] & bool(self._boot_rom)
        slaves = {"ram": (self._ram, ~in_devices & ~in_rom)}
        devices: dict[str, tuple[Slave, int]] = {"housekeeping": (house, 0)}
        devices |= {f"core{n}": (_Core(design), 2 + n) for n, design in enumerate(self._cores)}
        if self._boot_rom:
            slaves["rom"], devices["flash"] = (Rom(self._boot_rom), in_rom), (flash := Flash(), 1)
            m.d.comb += [self.flash_selected.eq(flash.selected), self.flash_clock.eq(flash.clock)]
            m.d.comb += [self.flash_copi.eq(flash.copi), flash.cipo.eq(self.flash_cipo)]
        slot = bus.adr[(DEVICE_SPAN // 4 - 1).bit_length() :][: (1 + len(self._cores)).bit_length()]
        slaves |= {name: (device, in_devices & (slot == n)) for name, (device, n) in devices.items()}
        for name, (slave, _) in slaves.items():
            m.submodules[name] = slave
        decode(m, bus, dict(slaves.values()))
        return m
