"""Streebog-256 of a stream of bytes, in Amaranth's own simulator."""

from amaranth import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator, SimulatorContext
from cipherslice.rtl import catalog

# GOST R 34.11-2012, example 1.
MESSAGE = b"012345678901234567890123456789012345678901234567890123456789012"
DIGEST = "9d151eefd8590b89daa6ba6cb74af9275dd051026bb149a452fd84e5e57b5500"


class ByteHasher(wiring.Component):
    """Packs bytes into the core's 32-bit beats. The digest leaves as eight words."""

    i: In(stream.Signature(data.StructLayout({"byte": 8, "last": 1})))
    o: Out(stream.Signature(32))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = catalog.build("streebog-compact")
        beat, place = core.i.payload, Signal(2)

        m.d.comb += self.i.ready.eq(~core.i.valid)
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += [
                beat.data.word_select(place, 8).eq(self.i.payload.byte),
                beat.keep.bit_select(place, 1).eq(1),
                beat.last.eq(self.i.payload.last),
                core.i.valid.eq(self.i.payload.last | (place == 3)),
                place.eq(place + 1),
            ]
        with m.If(core.i.valid & core.i.ready):
            m.d.sync += [core.i.valid.eq(0), beat.keep.eq(0), place.eq(0)]

        m.d.comb += [self.o.valid.eq(core.o.valid), self.o.payload.eq(core.o.payload.data)]
        m.d.comb += core.o.ready.eq(self.o.ready)
        return m


def main() -> None:
    hasher, digest = ByteHasher(), bytearray()

    async def bench(context: SimulatorContext) -> None:
        context.set(hasher.i.valid, 1)
        for count, byte in enumerate(MESSAGE, 1):
            context.set(hasher.i.payload, {"byte": byte, "last": count == len(MESSAGE)})
            await context.tick().until(hasher.i.ready)
        context.set(hasher.i.valid, 0)
        context.set(hasher.o.ready, 1)
        while len(digest) < 32:
            (word,) = await context.tick().sample(hasher.o.payload).until(hasher.o.valid)
            digest.extend(word.to_bytes(4, "little"))

    simulator = Simulator(hasher)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run_until(4e-3)
    print(digest.hex())
    if digest.hex() != DIGEST:
        raise SystemExit("FAIL")
    print("PASS")


if __name__ == "__main__":
    main()
