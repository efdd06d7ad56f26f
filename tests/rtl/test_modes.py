"""The mode wrappers in Amaranth's own simulator: what a bench on the ports cannot reach."""

import random

import pytest
from amaranth.hdl import Fragment
from amaranth.hdl._mem import MemoryInstance
from amaranth.sim import Simulator
from cipherslice.rtl import catalog, modes
from cipherslice.rtl.common.core import Core, Timing, offer, transfers
from cipherslice.rtl.common.style import Style
from cipherslice.rtl.modes.pace import Pace
from cipherslice.rtl.modes.protocol import CODES, Error, Part
from cipherslice.support.errors import CiphersliceError

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")


class Toy(Core):
    """Inverts blocks of 64 bits, so that a wrapper's own state is all there is. A period of 8 is relaxed."""

    kind, block_bits, key_bits, functions, style = "block", 64, 256, (), Style()

    def __init__(self, family, period):
        self.algorithms, self.timing = (family,), Timing(wipe=1, latency=3 * period, block=period)
        super().__init__(key={"data": 64}, i={"data": 64}, o={"data": 64})

    def build(self, m):
        m.d.comb += [self.key.ready.eq(1), self.i.ready.eq(~self.o.valid)]
        offer(m, self.o, transfers(self.i), data=~self.i.payload.data)


def message(mode, part, blocks, rng):
    keep = {"ctr": 0x0F, "ctr-acpkm": 0x0F, "cmac": 0}.get(mode, 0xFF)
    header = {"mode": CODES[mode], "keep": keep, "data": rng.getrandbits(64) & ~0x80}
    header |= {"section": 2} if mode == "ctr-acpkm" else {}
    beats = [
        {"part": part, "keep": 0xFF, "data": rng.getrandbits(64), "last": n == blocks - 1}
        for n in range(blocks)
    ]
    return [header, *beats]


def simulate(wrapper, key, beats, then=None):
    """The result's beats; ``then`` continues the bench."""
    results, fragment = [], Fragment.get(wrapper, None)

    async def bench(ctx):
        waiting = [*((wrapper.key, beat) for beat in key), *((wrapper.i, beat) for beat in beats)]
        ctx.set(wrapper.o.ready, 1)
        for _ in range(2000):
            port, beat = waiting[0] if waiting else (wrapper.i, {})
            ctx.set(port.payload, beat)
            ctx.set(port.valid, bool(waiting))
            *_, ready, valid, result = await ctx.tick().sample(port.ready, wrapper.o.valid, wrapper.o.payload)
            ctx.set(port.valid, 0)
            ctx.set(port.payload, {})
            del waiting[:ready]
            results.extend([result] * valid)
            if valid and result.last:
                return await then(ctx, fragment) if then else None
        pytest.fail("the wrapper hung")

    simulator = Simulator(fragment)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
    return results


@pytest.mark.parametrize(
    ("mode", "part", "period"), [("ctr", Part.TEXT, 1), ("mgm", Part.TEXT, 8), ("mgm", Part.AAD, 1)]
)
def test_a_message_past_the_limit_is_refused(mode, part, period):
    for blocks, error in ((7, 0), (8, Error.MISUSE)):
        wrapper = modes.wrap(Toy("kuznyechik", period), [mode])
        wrapper.length_bits = 3
        results = simulate(wrapper, [{}] * 4, message(mode, part, blocks, random.Random(0)))
        assert results[-1].error == error
        assert len(results) == 7 * (part == Part.TEXT) + (mode == "mgm" or bool(error))


def storage(fragment):
    """Every register and word of RAM."""
    if isinstance(fragment, MemoryInstance):
        yield from (fragment._data[row] for row in range(fragment._data.depth))
        yield from (port._data for port in fragment._read_ports)
    elif "sync" in fragment.statements:
        yield from fragment.statements["sync"]._lhs_signals()
    for child, *_ in fragment.subfragments:
        yield from storage(child)


def left_after_a_wipe(build, mode, seed):
    rng, wrapper, state = random.Random(seed), build(), []

    async def wipe(ctx, fragment):
        ctx.set(wrapper.zeroize, 1)
        await ctx.tick()
        ctx.set(wrapper.zeroize, 0)
        await ctx.tick().repeat(wrapper.timing.wipe - 1)
        state.extend(ctx.get(place) for place in storage(fragment))

    key = [{"data": rng.getrandbits(64)} for _ in range(4)]
    simulate(wrapper, key, message(mode, Part.TEXT, 10, rng), wipe)
    return state


@pytest.mark.parametrize(
    ("family", "mode", "period"),
    [("kalyna", "gcm", 8), ("kalyna", "xts", 1), ("kuznyechik", "mgm", 1), ("kuznyechik", "ctr-acpkm", 8)],
)
def test_a_wipe_leaves_no_trace_of_keys_or_data(family, mode, period):
    first, second = (
        left_after_a_wipe(lambda: modes.wrap(Toy(family, period), [mode]), mode, seed) for seed in (1, 2)
    )
    assert first == second


def test_a_register_that_is_not_wiped_is_noticed(monkeypatch):
    hold = Pace.hold

    def faulty(pace, register, value, enable, clear=None):
        hold(
            pace,
            register,
            value,
            enable,
            pace.clear & (register.name != "own_key") if clear is None else clear,
        )

    monkeypatch.setattr(Pace, "hold", faulty)
    states = [
        left_after_a_wipe(lambda: modes.wrap(Toy("kuznyechik", 1), ["ctr-acpkm"]), "ctr-acpkm", seed)
        for seed in (1, 2)
    ]
    assert states[0] != states[1]


def test_a_build_has_only_what_its_modes_need():
    def names(*chosen):
        fragment = Fragment.get(modes.wrap(Toy("kuznyechik", 8), chosen), None)
        return {getattr(place, "name", "") for place in storage(fragment)} & {
            "counter",
            "chain",
            "sum",
            "own_key",
            "saved_iv",
        }

    assert names("ecb") == set()
    assert names("ctr", "cbc") == {"counter", "chain"}
    assert names("mgm", "one-pass") == {"counter", "chain", "sum"}
    assert names("all") == {"counter", "chain", "sum", "own_key", "saved_iv"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kuznyechik-looped+gcm", "unknown hardware mode 'gcm'"),
        ("kalyna-128-128-looped+", "unknown hardware mode ''"),
        ("kalyna-128-128-looped+ctr+one-pass", "option of gcm and mgm"),
        ("strumok-256-iterative+ctr", "has no modes"),
    ],
)
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(CiphersliceError, match=cause):
        catalog.build(name)
