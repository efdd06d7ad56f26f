"""The system on a board: its PLL, its reset and its pins."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, ClockDomain, Const, Elaboratable, Instance, Module, Signal
from amaranth.lib import io

from .soc import Soc

_SETTLING_BITS = 10
"""An iCE40's block RAM reads zeros for some microseconds after configuration."""


class Ice40Pll:
    """The least frequency from 24 MHz, with no input divider."""

    def __init__(self, source: float) -> None:
        settings = (
            (source * times / (1 << shift), times, shift)
            for times in range(1, 129)
            for shift in range(1, 7)
            if 533e6 <= source * times <= 1066e6
        )
        self.hertz, self._times, self._shift = min(setting for setting in settings if setting[0] >= 24e6)
        self._filter = 1 + sum(source >= limit for limit in (17e6, 26e6, 44e6, 66e6, 101e6))

    def build(self, m: Module, port: Any, clock: Signal, locked: Signal) -> None:
        m.submodules.pll = Instance(
            "SB_PLL40_PAD",
            p_FEEDBACK_PATH="SIMPLE",
            p_DIVR=0,
            p_DIVF=self._times - 1,
            p_DIVQ=self._shift,
            p_FILTER_RANGE=self._filter,
            i_PACKAGEPIN=port.io,
            i_RESETB=Const(1),
            i_BYPASS=Const(0),
            o_PLLOUTGLOBAL=clock,
            o_LOCK=locked,
        )


class Ecp5Pll:
    """The least frequency from 50 MHz. The first output is only the feedback."""

    def __init__(self, source: float) -> None:
        settings = (
            (source * times / divider, abs(source * times - 600e6), times, divider)
            for times in range(1, 129)
            for divider in range(1, 129)
            if 400e6 <= source * times <= 800e6
        )
        self.hertz, _, self._times, self._divider = min(setting for setting in settings if setting[0] >= 50e6)

    def build(self, m: Module, port: Any, clock: Signal, locked: Signal) -> None:
        m.submodules.clock_pin = pin = io.Buffer("i", port)
        feedback = Signal()
        outputs = {"CLKOP": self._times, "CLKOS": self._divider}
        m.submodules.pll = Instance(
            "EHXPLLL",
            *(
                ("p", f"{output}_{name}", value)
                for output, divider in outputs.items()
                for name, value in (("ENABLE", "ENABLED"), ("DIV", divider), ("CPHASE", divider - 1))
            ),
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_CLKI_DIV=1,
            p_CLKFB_DIV=1,
            p_FEEDBK_PATH="CLKOP",
            i_CLKI=pin.i,
            i_CLKFB=feedback,
            i_RST=Const(0),
            i_STDBY=Const(0),
            o_CLKOP=feedback,
            o_CLKOS=clock,
            o_LOCK=locked,
        )


class Top(Elaboratable):
    """``leds`` are the resources that show a passed self-test and a failed one, or one of three colours."""

    def __init__(
        self, soc: Soc, pll: Ice40Pll | Ecp5Pll, leds: Sequence[tuple[str, int]], *, flash: bool
    ) -> None:
        self._soc, self._pll, self._leds, self._flash = soc, pll, leds, flash

    def elaborate(self, platform: Any) -> Module:
        m, soc = Module(), self._soc
        m.domains.sync = domain = ClockDomain()
        m.submodules.soc = soc
        locked, seen = Signal(), Signal(2, reset_less=True)
        self._pll.build(m, platform.request(platform.default_clk, dir="-"), domain.clk, locked)
        settled = Signal(_SETTLING_BITS + 1, reset_less=True)
        m.d.sync += seen.eq(Cat(locked, seen))
        with m.If(~seen[-1]):
            m.d.sync += settled.eq(0)
        with m.Elif(~settled[-1]):
            m.d.sync += settled.eq(settled + 1)
        m.d.comb += domain.rst.eq(~settled[-1])

        def pin(name: str, direction: str, port: Any) -> Signal:
            m.submodules[name] = buffer = io.Buffer(direction, port)
            return getattr(buffer, direction)

        uart = platform.request("uart", 0, dir="-")
        m.d.comb += [soc.rx.eq(pin("rx", "i", uart.rx)), pin("tx", "o", uart.tx).eq(soc.tx)]
        ports = [platform.request(name, number, dir="-") for name, number in self._leds]
        if self._leds[0][0] == "rgb_led":
            ports = [ports[0].g, ports[0].r, ports[0].b]
        for number, port in enumerate(ports):
            m.d.comb += pin(f"led{number}", "o", port).eq(soc.leds[number:])
        if self._flash:
            flash = platform.request("spi_flash_1x", 0, dir="-")
            outputs = {
                "cs": soc.flash_selected,
                "clk": soc.flash_clock,
                "copi": soc.flash_copi,
                "wp": 0,
                "hold": 0,
            }
            m.d.comb += [
                pin(f"flash_{name}", "o", getattr(flash, name)).eq(value) for name, value in outputs.items()
            ]
            m.d.comb += soc.flash_cipo.eq(pin("flash_cipo", "i", flash.cipo))
        return m
