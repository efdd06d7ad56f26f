import pytest
from amaranth.hdl import Fragment
from amaranth.sim import Simulator
from cipherslice.rtl import catalog
from cipherslice.rtl.common.style import Style
from cipherslice.support.errors import CiphersliceError


@pytest.mark.parametrize(
    ("name", "cycles"),
    [
        ("kuznyechik-looped-r2", 5),
        ("kalyna-256-512-looped-enc-r4-x2", 2.5),
        ("kalyna-512-512-unrolled-x4", 0.25),
    ],
)
def test_legal_names_outside_the_catalogue(name, cycles):
    assert name not in catalog.NAMES
    assert catalog.build(name).timing.block == cycles


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kuznyechik-loop", "did you mean kuznyechik-looped"),
        ("streebog-iterative-enc", "-enc is for block ciphers"),
        ("kuznyechik-unrolled-r3", "-rN is for looped"),
        ("kuznyechik-compact-x2", "-xN is for looped and unrolled"),
        ("kuznyechik-looped-r10", "1 to 9 rounds"),
        ("kuznyechik-looped-r0", "1 to 9 rounds"),
        ("kuznyechik-unrolled-x0", "1 to 8 lanes"),
        ("kuznyechik-compact\nmodule", "unknown core"),
        ("gost28147-iterative", "unknown S-box set"),
        ("gost28147-cryptopro-iterative", "did you mean cryptopro-a"),
        ("gost28147-tc26-z-iterative+ctr", "unknown hardware mode"),
        ("magma-compact", "unknown core"),
        ("kupyna-520-compact", "multiple of 8 bits up to 512"),
        ("kupyna-160-compact+kmac", "has no modes"),
    ],
)
def test_illegal_names(name, cause):
    with pytest.raises(CiphersliceError, match=cause):
        catalog.build(name)


@pytest.mark.parametrize("sbox", ["table", "bram"])
def test_a_pipeline_of_tables_elaborates(sbox):
    assert Fragment.get(catalog.build("kuznyechik-looped-enc", Style(sbox)), None).subfragments


@pytest.mark.parametrize("name", catalog.NAMES)
def test_no_core_has_a_network_made_for_software(name):
    """Kuznyechik's smallest L is 563 gates deep, which held its pipelines to 34 MHz in standard cells."""
    core = catalog.build(name)
    assert all(core.style.network(function).depth < 50 for function in core.functions)


def test_a_core_runs_in_amaranths_own_simulator():
    """DSTU 7624:2014, V.2.6."""
    core, results = catalog.build("kalyna-128-128-iterative-enc"), []

    async def bench(context):
        key = bytes(range(16))
        for port, data in ((core.key, key[:8]), (core.key, key[8:]), (core.i, bytes(range(16, 32)))):
            context.set(port.payload.data, int.from_bytes(data, "little"))
            context.set(port.valid, 1)
            await context.tick().until(port.ready)
            context.set(port.valid, 0)
        results.extend(await context.tick().sample(core.o.payload.data).until(core.o.valid))

    simulator = Simulator(core)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run_until(2e-6)
    assert [result.to_bytes(16, "little").hex() for result in results] == ["81bf1c7d779bac20e1c9ea39b4d2ad06"]
