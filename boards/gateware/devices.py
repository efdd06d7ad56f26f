"""The small devices. ``firmware/soc.h`` has their registers."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from ...rtl.common import layers
from ...rtl.common.core import words
from .bus import Slave


class Housekeeping(Slave):
    """A UART of 8 data bits and one stop bit, the cycle counter, and the status LEDs."""

    rx: Signal
    tx: Signal
    leds: Signal

    def __init__(self, bit_cycles: int) -> None:
        self._bit_cycles = bit_cycles
        super().__init__(rx=In(1, init=1), tx=Out(1, init=1), leds=Out(2))

    def elaborate(self, platform: object) -> Module:
        m, bus = Module(), self.bus
        starts, register = self.answer_next_cycle(m), bus.adr[:2]
        cycles = Signal(32)
        m.d.sync += cycles.eq(cycles + 1)
        received = self._receive(m, taken=bus.ack & ~bus.we & (register == 0))
        busy = self._send(m, starts=starts & bus.we & (register == 1))
        with m.If(starts & bus.we & (register == 3)):
            m.d.sync += self.leds.eq(bus.dat_w)
        m.d.comb += bus.dat_r.eq(layers.choose(register, [received, busy, cycles, Const(self._bit_cycles)]))
        return m

    def _receive(self, m: Module, *, taken: Any) -> Any:
        """The last byte, and above it whether it is new."""
        line, byte, fresh = Signal(init=1), Signal(8), Signal()
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1, reset_less=False)
        timer, left, shifted = Signal(range(self._bit_cycles)), Signal(range(11)), Signal(8)
        with m.If(taken):
            m.d.sync += [fresh.eq(0), byte.eq(0)]
        with m.If(left == 0):
            m.d.sync += [timer.eq(self._bit_cycles // 2 - 1), left.eq(10 * ~line)]
        with m.Elif(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Else():
            m.d.sync += [
                timer.eq(self._bit_cycles - 1),
                left.eq(left - 1),
                shifted.eq(Cat(shifted[1:], line)),
            ]
            with m.If(left == 1):
                m.d.sync += [byte.eq(shifted), fresh.eq(1)]
        return Cat(byte, fresh)

    def _send(self, m: Module, *, starts: Any) -> Any:
        """Returns whether it is busy. The bits above the stop bit are zero, which counts them."""
        timer, shifted = Signal(range(self._bit_cycles)), Signal(10)
        with m.If(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Elif(shifted.any()):
            m.d.sync += [timer.eq(self._bit_cycles - 1), Cat(self.tx, shifted).eq(shifted)]
        with m.If(starts):
            m.d.sync += shifted.eq(Cat(0, self.bus.dat_w[:8], 1))
        return shifted.any()


class Flash(Slave):
    """An SPI master for the boot ROM. An access to word 0 exchanges four bytes, and word 1 is chip select."""

    selected: Signal
    clock: Signal
    copi: Signal
    cipo: Signal

    def __init__(self) -> None:
        super().__init__(selected=Out(1), clock=Out(1), copi=Out(1), cipo=In(1))

    def elaborate(self, platform: object) -> Module:
        m, bus = Module(), self.bus
        shifted, step = Signal(32), Signal(6)
        m.d.comb += [
            self.copi.eq(shifted[-1]),
            self.clock.eq(step[0]),
            bus.dat_r.eq(Cat(words(shifted, 8)[::-1])),
        ]
        running = Signal()
        m.d.sync += bus.ack.eq(0)
        with m.If(running):
            m.d.sync += [step.eq(step + 1), running.eq(~step.all()), bus.ack.eq(step.all())]
            # The flash changes its output on the falling edge, so it is read just before that.
            with m.If(self.clock):
                m.d.sync += shifted.eq(Cat(self.cipo, shifted))
        with m.Elif(bus.stb & ~bus.ack):
            m.d.sync += [shifted.eq(bus.dat_w), running.eq(~bus.adr[0]), bus.ack.eq(bus.adr[0])]
            with m.If(bus.adr[0]):
                m.d.sync += self.selected.eq(bus.dat_w[0])
        return m
