"""The reference, the modes and the constant-time code as C: memory safety, timing and portability."""

import ctypes
import random
import subprocess
import sys
from pathlib import Path

import pytest
from cipherslice.support import cc, paths, tools
from cipherslice.sw_model import bitsliced, constant_time, modes, reference
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.backend import ModelBackend
from cipherslice.sw_model.job import Job

DRIVER = Path(__file__).with_name("modes_driver.c")
SANITIZERS = ("-std=c99", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
VALGRIND = ("valgrind", "--quiet", "--error-exitcode=3")
VALGRIND_WIDEST = 256
SMALL_BATCH = "-DCS_BATCH=192"


def reference_sources():
    headers = '#include "kalyna.h"\n#include "kuznyechik.h"\n#include "streebog.h"\n'
    return cc.read_sources(reference.FOLDER), headers, "cs_kalyna cs_kuznyechik cs_streebog"


def model_sources(bits):
    sources = (
        constant_time.sources() | bitsliced.sources("kalyna", bits) | bitsliced.sources("kuznyechik", bits)
    )
    headers = '#include "bs_kalyna.h"\n#include "bs_kuznyechik.h"\n#include "ct_streebog.h"\n'
    return sources, headers, "cs_bs_kalyna cs_bs_kuznyechik cs_ct_streebog"


def drive(implementation, *flags, launcher=(), plant=None):
    sources, headers, names = implementation
    sources = sources | modes.sources() | {DRIVER.name: headers + DRIVER.read_text()}
    if launcher:
        marker = "#define CS_DECLASSIFY(x) VALGRIND_MAKE_MEM_DEFINED(&x, sizeof x)"
        sources["parts.h"] = f"#include <valgrind/memcheck.h>\n{marker}\n{sources['parts.h']}"
    if plant:
        file, old, new = plant
        assert old in sources[file]
        sources[file] = sources[file].replace(old, new)
    defines = [f"-D{name.split('_')[-1].upper()}={name}" for name in names.split()]
    program = cc.build("modes-driver", sources, [*flags, *defines])
    result = subprocess.run([*launcher, program], capture_output=True, text=True, timeout=900)
    return result.stdout + result.stderr


@pytest.mark.parametrize("flags", [(SMALL_BATCH,), ("-DCS_BATCH=64", "-DCS_ONE_PASS")])
def test_the_reference_and_the_modes_under_sanitizers(flags):
    assert drive(reference_sources(), *SANITIZERS, *flags) == "passed\n"


def test_the_constant_time_code_under_sanitizers():
    assert drive(model_sources(64), *SANITIZERS, "-DCS_WORD_BITS=64", "-Wno-psabi") == "passed\n"


@pytest.mark.parametrize(
    ("plant", "complaint"),
    [
        (("mode.h", "CS_MAX_HELD = 2 * CS_MAX_BLOCK", "CS_MAX_HELD = 24"), "Sanitizer|runtime error|line"),
        (("mode.c", "ctx->phase != CS_VERIFIED", "!ctx->type"), "CS_UNVERIFIED"),
        (("mode.c", "params->decrypt && two_passes", "params->decrypt && !two_passes"), "got == 0"),
    ],
    ids=["overrun", "second pass unguarded", "early plaintext"],
)
def test_a_planted_fault_is_caught(plant, complaint):
    report = drive(reference_sources(), *SANITIZERS, "-O0", SMALL_BATCH, plant=plant)
    assert any(word in report for word in complaint.split("|"))


def under_valgrind(bits, *flags, plant=None):
    """At the optimisation and with the instructions that the product's builds use."""
    vectors = constant_time.flags(min(bitsliced.widest_word(), bits))
    options = *vectors, "-Wno-psabi", f"-DCS_WORD_BITS={bits}", "-DSECRETS", "-DCS_BATCH=1024", *flags
    return drive(model_sources(bits), *options, launcher=VALGRIND, plant=plant)


@pytest.mark.full
def test_no_branch_or_address_depends_on_a_secret():
    assert under_valgrind(VALGRIND_WIDEST, *modes.flags()) == "passed\n"


@pytest.mark.full
def test_nor_in_the_portable_build():
    assert under_valgrind(64) == "passed\n"


@pytest.mark.full
def test_an_early_exit_from_the_tag_check_is_caught():
    plant = "mode.c", "i < ctx->params.tag_size; i++", "i < ctx->params.tag_size && !differences; i++"
    assert "Conditional jump or move depends" in under_valgrind(64, "-O1", plant=plant)


@pytest.mark.full
def test_a_look_up_in_strumok_is_caught():
    plant = "ct_column.c", "return left[0];", "return left[0] ^ (kalyna_columns[column & 255] == 1);"
    assert "Use of uninitialised value" in under_valgrind(64, "-O1", plant=plant)


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize(("size", "modulus"), [(8, 0x1B), (16, 0x87), (32, 0x425), (64, 0x125)])
def test_products_are_those_of_the_field(size, modulus, portable):
    library = cc.load_library("modes", modes.sources(), ["-std=c99", "-O3"] if portable else modes.flags())
    rng, bits = random.Random(size), 8 * size
    for a, b in [
        ((1 << bits) - 1,) * 2,
        *((rng.getrandbits(bits), rng.getrandbits(bits)) for _ in range(20)),
    ]:
        expected = 0
        for bit in reversed(range(bits)):
            expected = expected << 1 ^ (expected >> bits - 1) * (1 << bits | modulus) ^ a * (b >> bit & 1)
        for number, order in enumerate(("little", "big")):
            product = ctypes.create_string_buffer(a.to_bytes(size, order), size)
            library.cs_multiply(product, b.to_bytes(size, order), ctypes.c_size_t(size), number)
            assert int.from_bytes(product.raw, order) == expected


def test_the_example_in_the_docs_works():
    example = (paths.ROOT / "docs/modes.md").read_text().split("```c\n")[1].split("```")[0]
    sources = cc.read_sources(reference.FOLDER) | modes.sources() | {"example.c": example}
    library = cc.load_library("example", sources, ["-std=c99"])
    out, tag, key, iv = (
        ctypes.create_string_buffer(256),
        ctypes.create_string_buffer(16),
        b"k" * 16,
        b"i" * 16,
    )
    assert library.seal(out, tag, bytes(40), ctypes.c_size_t(40), key, iv) == 0
    job = Job(algorithm=ALGORITHMS["kalyna-128-128"], mode="gcm", key=key, iv=iv, aad=iv)
    assert out.raw[:40] + tag.raw == b"".join(ModelBackend().process(job, [bytes(40)]))


@pytest.mark.parametrize("constant", [False, True], ids=["reference", "constant-time"])
def test_it_all_links_for_bare_risc_v(constant, tmp_path):
    sources = modes.sources() | (constant_time.sources() if constant else cc.read_sources(reference.FOLDER))
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    command = [
        *(sys.executable, "-m", "ziglang", "cc", *cc.WARNINGS, "-std=c99", "-Os", "-g0", "-ffreestanding"),
        *("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32", "-Wl,--no-gc-sections"),
        *("-Wl,-e,cs_mode_init", *(name for name in sources if name.endswith(".c")), "-o", "output"),
    ]
    tools.run(command, cwd=tmp_path, native=False)
