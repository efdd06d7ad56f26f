"""Any core as a memory-mapped peripheral, behind a bus-neutral port."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..common.core import NARROW, Core, flags
from ..modes.protocol import CODES, Part
from ..modes.wrapper import Wrapper
from . import registers as reg
from .engine import Engine, Shape
from .registers import Register

ACCESS = wiring.Signature(
    {
        "read": Out(1),
        "write": Out(1),
        "address": Out(reg.ADDRESS_BITS),
        "strobes": Out(4),
        "written": Out(NARROW),
        "value": In(NARROW),
    }
)
"""An access takes one cycle, whatever the state. ``value`` is combinational, and zero unless ``read``."""


class Peripheral(wiring.Component):
    """The registers of `registers.MAP` around a core. The ``zeroize`` pin does what the command does."""

    access: Any
    zeroize: Signal
    irq: Signal

    def __init__(self, core: Core) -> None:
        self.engine = Engine(core)
        super().__init__({"access": In(ACCESS), "zeroize": In(1), "irq": Out(1)})

    def elaborate(self, platform: object) -> Module:
        outer, m = Module(), Module()
        commanded = Signal()
        outer.d.sync += commanded.eq(self._build(m))
        outer.d.comb += self.engine.core.zeroize.eq(self.zeroize | commanded)
        outer.submodules.registers = ResetInserter(self.engine.core.zeroize)(m)
        return outer

    def _identity(self, shape: Shape) -> dict[Register, int]:
        core = self.engine.core
        modes = core.modes if isinstance(core, Wrapper) else ()
        return {
            reg.ID: reg.IDENTITY,
            reg.REVISION: reg.VERSION,
            reg.CAPS: reg.CAPS.pack(
                kind=reg.KINDS.index(core.kind),
                decrypts=core.inverts,
                one_pass=getattr(core, "one_pass", False),
                hmac="hmac" in modes,
                family=reg.FAMILIES.index(core.family),
                fifo_log2=shape.depth.bit_length() - 1,
                modes=sum(1 << CODES[mode] for mode in modes if mode in CODES),
            ),
            reg.SIZES: reg.SIZES.pack(
                block=core.block_bits // NARROW, key=shape.key, iv=shape.iv, unit=shape.unit
            ),
        }

    def _build(self, m: Module) -> Value:
        """Returns whether this access commands a zeroize."""
        m.submodules.engine = engine = self.engine
        bus, shape = self.access, engine.shape
        # The registers are cleared a cycle after the command, and nothing may be read or started between.
        wiping = engine.wiping | engine.core.zeroize
        sizes = {reg.KEY: shape.key, reg.IV: shape.iv, reg.AAD_IN: shape.parts, reg.TAG_IN: shape.parts}

        def at(register: Register) -> Value:
            first, words = register.offset // 4, sizes.get(register, register.words)
            bits = (words - 1).bit_length()
            inside = bus.address[:bits] < words if words < 1 << bits else Const(1)
            return (bus.address[bits:] == first >> bits) & inside if words else Const(0)

        def any_at(direction: str) -> Value:
            return Cat(at(register) for register in reg.MAP if direction in register.access).any()

        tail, command, asked = (self._fields(register) for register in (reg.TAIL, reg.COMMAND, reg.CONFIG))
        bad_tail = (tail.part == Part.HEADER) & tail.bytes.any() if shape.parts else tail.more
        writes, settles, starts = flags("writes settles starts")
        legal = bus.strobes.all() & any_at("write") & ~(at(reg.TAIL) & bad_tail)
        zeroizes = bus.write & legal & at(reg.COMMAND) & command.zeroize
        sets = at(reg.CONFIG) | at(reg.KEY) | at(reg.IV) | at(reg.COMMAND) & command.start
        m.d.comb += [
            writes.eq(bus.write & legal & ~wiping & ~zeroizes),
            settles.eq(writes & ~engine.busy),
            starts.eq(settles & at(reg.COMMAND) & command.start),
        ]

        unsupported = self._configure(m, asked, settles & at(reg.CONFIG))
        for staging, register in ((engine.key, reg.KEY), (engine.iv, reg.IV)):
            if staging:
                m.d.comb += [staging.write.eq(settles & at(register)), staging.index.eq(bus.address)]
                m.d.comb += staging.data.eq(Mux(wiping, 0, bus.written))
        m.d.comb += engine.start.eq(starts & engine.has_key & engine.has_iv & ~unsupported)
        ports = {Part.AAD: at(reg.AAD_IN), Part.TEXT: at(reg.DATA_IN), Part.TAG: at(reg.TAG_IN)}
        pushes = writes & Cat(at(reg.TAIL), *ports.values()).any()
        partial = self._push(m, pushes, at(reg.TAIL), ports)
        pops = bus.read & at(reg.DATA_OUT)
        m.d.comb += engine.o.ready.eq(pops & ~wiping)

        errors = Signal(reg.ERRORS.layout.size)
        causes = {
            "misuse": engine.error[0],
            "bad_tag": engine.error[1],
            "overflow": pushes & ~engine.i.ready,
            "underflow": pops & ~engine.o.valid,
            "no_key": starts & ~engine.has_key,
            "no_iv": starts & ~engine.has_iv,
            "unsupported": starts & unsupported,
            "partial": partial,
            "busy": bus.write & legal & ~zeroizes & (wiping | engine.busy & sets),
            "bad_access": bus.write & ~legal | bus.read & ~any_at("read"),
        }
        cleared = Mux(writes & at(reg.ERRORS), bus.written, 0)
        m.d.sync += errors.eq(errors & ~cleared | Cat(causes[field.name] for field in reg.ERRORS.fields))

        status: Any = Signal(reg.STATUS.layout)
        enabled = Signal(reg.IRQ_ENABLE.layout.size)
        m.d.comb += [
            *(status[name].eq(getattr(engine, name)) for name in ("done", "busy", "keyed", "space", "level")),
            status.wiping.eq(wiping),
            status.new_key.eq(engine.key.written.any() if engine.key else 0),
            status.error.eq(errors.any()),
            status.readable.eq(engine.o.valid),
            status.writable.eq(engine.space >= shape.depth // 2),
        ]
        with m.If(writes & at(reg.IRQ_ENABLE)):
            m.d.sync += enabled.eq(bus.written)
        m.d.sync += self.irq.eq((status.as_value() & enabled).any())

        values: dict[Register, Any] = {
            **self._identity(shape),
            reg.CONFIG: engine.config,
            reg.STATUS: status,
            reg.ERRORS: errors,
            reg.IRQ_ENABLE: enabled,
            reg.DATA_OUT: Mux(engine.o.valid & ~wiping, engine.o.payload, 0),
        }
        for register, value in values.items():
            with m.If(bus.read & at(register)):
                m.d.comb += bus.value.eq(value)
        return zeroizes

    def _fields(self, register: Register) -> Any:
        return register.layout(self.access.written[: register.layout.size])

    def _configure(self, m: Module, asked: Any, writes: Value) -> Value:
        """Keep the fields that the core has, and return whether any other was asked for."""
        core, unsupported = self.engine.core, Signal()
        names = [field.name for field in reg.CONFIG.fields]
        harmless = ["decrypt"] * (core.kind == "stream")
        lacking = (asked[name] for name in names if name not in (*core.payloads["i"], *harmless))
        with m.If(writes):
            m.d.sync += [
                self.engine.config[name].eq(asked[name]) for name in names if name in core.payloads["i"]
            ]
            m.d.sync += unsupported.eq(Cat(lacking).any())
        return unsupported

    def _push(self, m: Module, pushes: Value, is_tail: Value, ports: dict[Part, Value]) -> Value:
        """Drive the input FIFO, and return whether an entry was refused for ending inside a unit."""
        engine, tail = self.engine, self._fields(reg.TAIL)
        entry = engine.i.payload
        m.d.comb += [
            entry.data.eq(self.access.written),
            entry.keep.eq(Mux(is_tail, (1 << tail.bytes) - 1, 15)),
        ]
        m.d.comb += [entry.last.eq(is_tail & ~tail.more), entry.part.eq(Part.TEXT)]
        if engine.shape.parts:
            for part, chosen in ports.items():
                with m.If(chosen | is_tail & (tail.part == part)):
                    m.d.comb += entry.part.eq(part)
        partial: Value = Const(0)
        if engine.shape.whole_units:
            filled = Signal(range(engine.shape.unit))
            partial = pushes & is_tail & (filled.any() | tail.bytes.any())
            with m.If(pushes & ~is_tail & engine.i.ready):
                m.d.sync += filled.eq(Mux(filled == engine.shape.unit - 1, 0, filled + 1))
        m.d.comb += engine.i.valid.eq(pushes & ~partial)
        return partial
