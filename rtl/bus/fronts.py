"""The peripheral on three buses. Every access ends at once and without a bus error; refusals set flags."""

from typing import Any, ClassVar

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..common.core import NARROW, Core
from .peripheral import Peripheral
from .registers import ADDRESS_BITS

_BYTE_ADDRESS = ADDRESS_BITS + 2


class Front(wiring.Component):
    """``bus``, ``zeroize`` and ``irq``. A zeroize does not disturb the bus."""

    prefix: ClassVar[str]
    """Of the bus's ports in Verilog."""
    inputs: ClassVar[dict[str, int]]
    outputs: ClassVar[dict[str, int]]

    _MustUse__silence = True  # As for a core.

    bus: Any
    zeroize: Signal
    irq: Signal

    def __init__(self, core: Core) -> None:
        self.core = core
        pins = {name: Out(bits) for name, bits in self.inputs.items()}
        pins |= {name: In(bits) for name, bits in self.outputs.items()}
        super().__init__({"bus": In(wiring.Signature(pins)), "zeroize": In(1), "irq": Out(1)})

    def translate(self, m: Module, access: Any) -> None:
        raise NotImplementedError

    def alone(self) -> Module:
        """Without the core, for proofs."""
        m = Module()
        m.submodules.peripheral = self.peripheral = peripheral = Peripheral(self.core)
        m.d.comb += [peripheral.zeroize.eq(self.zeroize), self.irq.eq(peripheral.irq)]
        self.translate(m, peripheral.access)
        return m

    def elaborate(self, platform: object) -> Module:
        m = self.alone()
        m.submodules.core = self.core
        return m


class Wishbone(Front):
    """B4 classic, with word addresses. An access takes two cycles."""

    prefix = "wb"
    inputs: ClassVar = {"cyc": 1, "stb": 1, "we": 1, "adr": ADDRESS_BITS, "sel": 4, "dat_w": NARROW}
    outputs: ClassVar = {"ack": 1, "dat_r": NARROW}

    def translate(self, m: Module, access: Any) -> None:
        bus, answered = self.bus, Signal()
        asked = bus.cyc & bus.stb
        m.d.comb += [
            access.read.eq(asked & ~answered & ~bus.we),
            access.write.eq(asked & ~answered & bus.we),
            *(access.address.eq(bus.adr), access.strobes.eq(bus.sel), access.written.eq(bus.dat_w)),
            bus.ack.eq(answered & asked),
        ]
        m.d.sync += [answered.eq(asked & ~answered), bus.dat_r.eq(access.value)]


class Apb(Front):
    """APB4 with no wait states. For APB3, tie ``pstrb`` high."""

    prefix = "s_apb"
    inputs: ClassVar = {
        "psel": 1,
        "penable": 1,
        "pwrite": 1,
        "paddr": _BYTE_ADDRESS,
        "pstrb": 4,
        "pwdata": NARROW,
    }
    outputs: ClassVar = {"pready": 1, "prdata": NARROW, "pslverr": 1}

    def translate(self, m: Module, access: Any) -> None:
        bus = self.bus
        # The protocol promises that the access phase follows, so the work is done in the set-up phase.
        setup = bus.psel & ~bus.penable
        m.d.comb += [
            access.read.eq(setup & ~bus.pwrite),
            access.write.eq(setup & bus.pwrite),
            *(access.address.eq(bus.paddr[2:]), access.strobes.eq(bus.pstrb), access.written.eq(bus.pwdata)),
            bus.pready.eq(1),
        ]
        m.d.sync += bus.prdata.eq(access.value)


class AxiLite(Front):
    """Reads and writes take turns, so together they reach an access a cycle. Every output is a register."""

    prefix = "s_axil"
    inputs: ClassVar = {
        **{"awvalid": 1, "awaddr": _BYTE_ADDRESS, "wvalid": 1, "wdata": NARROW, "wstrb": 4, "bready": 1},
        **{"arvalid": 1, "araddr": _BYTE_ADDRESS, "rready": 1},
    }
    outputs: ClassVar = {
        **{"awready": 1, "wready": 1, "bvalid": 1, "bresp": 2},
        **{"arready": 1, "rvalid": 1, "rdata": NARROW, "rresp": 2},
    }

    def translate(self, m: Module, access: Any) -> None:
        bus = self.bus
        may_write = bus.awvalid & bus.wvalid & ~access.write & (~bus.bvalid | bus.bready)
        may_read = bus.arvalid & ~access.read & (~bus.rvalid | bus.rready)
        m.d.sync += [
            access.write.eq(may_write),
            access.read.eq(may_read & ~may_write),
            bus.bvalid.eq(access.write | bus.bvalid & ~bus.bready),
        ]
        with m.If(~bus.rvalid | bus.rready):
            m.d.sync += [bus.rvalid.eq(access.read), bus.rdata.eq(access.value)]
        m.d.comb += [
            *(bus.awready.eq(access.write), bus.wready.eq(access.write), bus.arready.eq(access.read)),
            access.address.eq(Mux(access.write, bus.awaddr, bus.araddr)[2:]),
            *(access.strobes.eq(bus.wstrb), access.written.eq(bus.wdata)),
        ]
