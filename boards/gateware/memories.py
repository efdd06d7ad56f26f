"""RAM and the boot ROM."""

from collections.abc import Sequence

from amaranth import Cat, ClockSignal, Const, Instance, Module, Mux, Signal
from amaranth.lib.memory import Memory

from ...rtl.common import layers
from ...rtl.common.cells import Lookup, connect
from .bus import Slave


def as_words(data: bytes) -> list[int]:
    return [int.from_bytes(data[start : start + 4], "little") for start in range(0, len(data), 4)]


class BlockRam(Slave):
    def __init__(self, size: int, contents: bytes = b"") -> None:
        self._size, self._contents = size, contents
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m, bus = Module(), self.bus
        m.submodules.words = words = Memory(
            shape=32, depth=self._size // 4, init=as_words(self._contents), attrs={"no_rw_check": 1}
        )
        writer, reader = words.write_port(granularity=8), words.read_port()
        starts = self.answer_next_cycle(m)
        m.d.comb += [
            writer.addr.eq(bus.adr),
            writer.data.eq(bus.dat_w),
            writer.en.eq(Mux(starts & bus.we, bus.sel, 0)),
        ]
        m.d.comb += [reader.addr.eq(bus.adr), bus.dat_r.eq(reader.data)]
        return m


class Spram(Slave):
    """All 128 kB of a UP5K's large RAM, which cannot be preloaded."""

    def elaborate(self, platform: object) -> Module:
        m, bus = Module(), self.bus
        writes = self.answer_next_cycle(m) & bus.we
        banks = [Signal(32, name=f"bank{bank}") for bank in range(2)]
        for bank, data in enumerate(banks):
            for half in range(2):
                m.submodules[f"bank{bank}_{half}"] = Instance(
                    "SB_SPRAM256KA",
                    i_CLOCK=ClockSignal(),
                    i_ADDRESS=bus.adr[:14],
                    i_DATAIN=bus.dat_w.word_select(half, 16),
                    i_MASKWREN=Cat(bus.sel[2 * half + nibble // 2] for nibble in range(4)),
                    i_WREN=writes & (bus.adr[14] == bank),
                    i_CHIPSELECT=Const(1),
                    i_STANDBY=Const(0),
                    i_SLEEP=Const(0),
                    i_POWEROFF=Const(1),  # Active low.
                    o_DATAOUT=data.word_select(half, 16),
                )
        m.d.comb += bus.dat_r.eq(layers.choose(bus.adr[14], banks))
        return m


class Rom(Slave):
    """In logic, as the cores need the block RAMs."""

    def __init__(self, contents: bytes) -> None:
        self._words: Sequence[int] = as_words(contents)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self.answer_next_cycle(m)
        m.d.sync += self.bus.dat_r.eq(connect(m, "words", Lookup(self._words, 32), self.bus.adr))
        return m
