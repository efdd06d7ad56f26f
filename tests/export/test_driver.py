"""The exported driver, under sanitizers, on the Verilated peripheral."""

import subprocess
import sys
from pathlib import Path

import pytest
from cipherslice.rtl.bus import header
from cipherslice.sim import verilator
from cipherslice.support import cc
from cipherslice.sw_model import driver, reference
from cipherslice.synth.verilog import Design

HERE = Path(__file__).parent
ACCESSES = """#include <stdbool.h>
#include <stdint.h>
uint32_t bus_access(uint32_t offset, bool writes, uint32_t word);
#define CS_DEVICE_READ(device, offset) bus_access(offset, false, 0)
#define CS_DEVICE_WRITE(device, offset, value) bus_access(offset, true, value)
#define CS_DEVICE_PATIENCE 5000
"""


def sources():
    return driver.sources() | {"registers.h": header.text()}


@pytest.mark.parametrize(
    "name",
    [
        "kuznyechik-compact+all",
        "kalyna-128-128-compact",
        "strumok-256-compact",
        "streebog-compact+hmac",
        "kupyna-384-compact+kmac",
        "shake256-compact",
        "magma-iterative+all",
        pytest.param("kuznyechik-compact", marks=pytest.mark.full),
        pytest.param("kalyna-256-256-iterative+all", marks=pytest.mark.full),
        pytest.param("kuznyechik-looped-x3", marks=pytest.mark.full),
    ],
)
def test_the_driver_equals_the_reference(name):
    arguments = [HERE / "driver_harness.cpp", "-CFLAGS", "-fPIC", "-LDFLAGS", "-shared -static-libstdc++"]
    hardware = verilator.build(Design(name, bus="wishbone"), "hardware.so", arguments, optimise="-O1")
    files = sources() | cc.read_sources(reference.FOLDER) | cc.read_sources(HERE) | {"accesses.h": ACCESSES}
    flags = [
        "-std=c99",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        "-include",
        "accesses.h",
    ]
    program = cc.build("driver", files, [*flags, str(hardware)])
    result = subprocess.run([program], capture_output=True, text=True, timeout=600)
    assert (result.stdout, result.stderr) == ("PASS\n", "")


def test_the_driver_builds_freestanding_for_a_microcontroller(tmp_path):
    for name, text in sources().items():
        (tmp_path / name).write_text(text)
    target = [
        "-target",
        "riscv32-freestanding-none",
        "-mcpu=generic_rv32",
        "-ffreestanding",
        "-std=c99",
        "-Os",
    ]
    subprocess.run(
        [sys.executable, "-m", "ziglang", "cc", *target, *cc.WARNINGS, "-c", "device.c"],
        cwd=tmp_path,
        check=True,
    )
    assert (tmp_path / "device.o").exists()
