"""The kernels as C: memory safety, constant time, wiping and other processors."""

import subprocess
import sys
from pathlib import Path

import pytest
from cipherslice.support import cc
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import bitsliced, reference
from cipherslice.sw_model.algorithms import ALGORITHMS

DRIVER = Path(__file__).with_name("bitsliced_driver.c")
SANITIZERS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
VALGRIND = ("valgrind", "--quiet", "--error-exitcode=3")
VALGRIND_WIDEST = 256
"""Valgrind does not know AVX-512, so it runs that word size lowered to AVX2."""

every_family = pytest.mark.parametrize("family", bitsliced.FAMILIES)
every_word = pytest.mark.parametrize("bits", bitsliced.WORD_BITS)


def driver_sources(family, bits, prefix="cs_bs"):
    preamble = (
        f'#define _POSIX_C_SOURCE 200112L\n#include "bs_{family}.h"\n#include "{family}.h"\n'
        f"#define NAME {prefix}_{family}\n#define REFERENCE cs_{family}\n"
    )
    files = cc.read_sources(reference.FOLDER).items()
    plain = {name: text for name, text in files if name.startswith((family, "bytes"))}
    return bitsliced.sources(family, bits) | plain | {DRIVER.name: preamble + DRIVER.read_text()}


def build(family, bits, *flags, machine_bits=512, prefix="cs_bs", plant=None):
    sources = driver_sources(family, bits, prefix)
    if plant:
        file, old, new = plant
        assert old in sources[file]
        sources[file] = sources[file].replace(old, new)
    usual = bitsliced.flags(bits, min(machine_bits, bitsliced.widest_word()))
    return cc.build("bitsliced-driver", sources, [*usual, "-fPIC", "-pthread", *flags])


def drive(program, check, family, bits, launcher=()):
    """Runs each size on nothing, lone blocks, a part batch, a whole one, and several with a lone tail."""
    for algorithm in ALGORITHMS.values():
        if algorithm.family == family:
            batch = bits * (16 if family == "kuznyechik" else 8) // algorithm.block_size
            counts = [0, 1, 2, batch - 1, batch, 2 * batch + 1]
            numbers = map(str, [algorithm.block_size, algorithm.key_size, *counts])
            result = subprocess.run([*launcher, program, check, *numbers], capture_output=True, text=True)
            if result.returncode or result.stdout != f"{len(counts)} passed\n":
                return f"{algorithm.name}: {result.stdout}{result.stderr}"
    return "passed"


@every_family
@pytest.mark.parametrize(
    "bits",
    [
        bits if bits in (32, 256) else pytest.param(bits, marks=pytest.mark.full)
        for bits in bitsliced.WORD_BITS
    ],
)
def test_unaligned_and_in_place_under_sanitizers(family, bits):
    assert drive(build(family, bits, *SANITIZERS), "results", family, bits) == "passed"


@every_family
@every_word
def test_no_secret_is_left_on_the_stack(family, bits):
    assert drive(build(family, bits), "stack", family, bits) == "passed"


@every_family
def test_nor_when_the_word_is_lowered(family):
    assert drive(build(family, 512, machine_bits=256), "stack", family, 512) == "passed"


def test_a_missing_wipe_is_caught():
    program = build("kalyna", 64, plant=("bs_call.h", "clear(used, words);", "(void)used;"))
    assert "a secret was left on the stack" in drive(program, "stack", "kalyna", 64)


def under_valgrind(family, bits, **options):
    program = build(family, bits, "-DVALGRIND", machine_bits=VALGRIND_WIDEST, **options)
    return drive(program, "secrets", family, bits, VALGRIND)


@pytest.mark.full
@every_family
@pytest.mark.parametrize(
    "bits", bitsliced.WORD_BITS, ids=lambda bits: f"{bits}" + "-lowered-to-avx2" * (bits > VALGRIND_WIDEST)
)
def test_no_branch_or_address_depends_on_a_secret(family, bits):
    assert under_valgrind(family, bits) == "passed"


@pytest.mark.full
@every_family
def test_the_table_look_ups_of_the_reference_are_caught(family):
    assert "Use of uninitialised value" in under_valgrind(family, 64, prefix="cs")


@pytest.mark.full
def test_a_branch_on_the_state_of_a_batch_is_caught():
    line = "kalyna_mds(state, other);"
    plant = "bs_kalyna.c", line, line + 'if (first_lane(state[9]) & 1) __asm__ volatile("nop");'
    assert "Conditional jump or move depends" in under_valgrind("kalyna", 256, plant=plant)


@pytest.fixture
def cross_compiler(monkeypatch):
    monkeypatch.setattr(cc, "CC", [sys.executable, "-m", "ziglang", "cc", "-g0"])


@every_family
def test_the_32_bit_build_links_for_bare_risc_v(family, cross_compiler):
    target = "-target", "riscv32-freestanding-none", "-mcpu=generic_rv32"
    keep_everything = "-Wl,--no-gc-sections", f"-Wl,-e,cs_bs_{family}_init"
    flags = [*bitsliced.flags(32, 32), *target, *keep_everything]
    assert cc.build("bitsliced-bare", bitsliced.sources(family, 32), flags).read_bytes()[:5] == b"\x7fELF\x01"


@pytest.mark.full
@every_family
@pytest.mark.parametrize(
    ("target", "emulator", "bits"),
    [("riscv32", "riscv32", 32), ("aarch64", "aarch64", 128), ("powerpc64", "ppc64", 64)],
)
def test_other_processors_under_emulation(family, target, emulator, bits, cross_compiler):
    """With Clang, and once big-endian."""
    flags = [*bitsliced.flags(bits, bits), "-target", f"{target}-linux-musl"]
    program = cc.build("bitsliced-driver", driver_sources(family, bits), flags)
    for check in ("results", "stack"):
        assert drive(program, check, family, bits, [f"qemu-{emulator}"]) == "passed"


def test_a_build_must_choose_its_word():
    with pytest.raises(CiphersliceError, match="define CS_WORD_BITS"):
        cc.build("no-word", bitsliced.sources("kalyna", 64), ["-c"])
