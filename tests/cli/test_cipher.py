"""`encrypt` and `decrypt`, as a user runs them."""

import os
import random
import signal
import stat
import subprocess
import sys
import time

import pytest
from cipherslice.sw_model import sbox_sets

KEY, IV = bytes(range(32)).hex(), bytes(range(16)).hex()
KALYNA, KUZNYECHIK = ("kalyna-128/256", "--key", KEY), ("kuznyechik", "--key", KEY)
GCM = (*KALYNA, "--mode", "gcm", "--iv", IV)
DATA = random.Random(1).randbytes(200_001)


@pytest.mark.parametrize(
    ("words", "growth"),
    [
        ((*KALYNA, "--mode", "ecb", "--padding", 2), 15),
        ((*KALYNA, "--mode", "cfb", "--iv", IV, "--segment-bytes", 8), 0),
        ((*KALYNA, "--mode", "XTS", "--iv", IV), 0),
        ((*GCM, "--aad", "c0ffee", "--tag-bytes", 12), 12),
        ((*KALYNA, "--mode", "ccm", "--iv", IV, "--nb", 6), 16),
        ((*KALYNA, "--mode", "kw", "--padding", 2), 31),
        ((*KUZNYECHIK, "--mode", "ctr-acpkm", "--iv", IV[:16], "--section-bytes", 1024), 0),
        ((*KUZNYECHIK, "--mode", "mgm", "--iv", IV), 16),
        (("strumok-256", "--key", KEY, "--iv", KEY), 0),
    ],
    ids=lambda value: value[4] if isinstance(value, tuple) and "--mode" in value else "",
)
def test_files_and_pipes_agree_and_come_back(command, words, growth):
    plain, sealed = command.folder / "plain", command.folder / "sealed"
    plain.write_bytes(DATA)
    assert command.output("encrypt", *words, "plain", "-o", "sealed") == b""
    assert sealed.stat().st_size == len(DATA) + growth
    assert command.output("encrypt", *words, stdin=DATA) == sealed.read_bytes()
    command.output("decrypt", *words, "sealed", "-o", "sealed")
    assert sealed.read_bytes() == DATA


def test_the_example_of_rfc_7801_with_a_key_file(command):
    key = "88 99 AA BB CC DD EE FF 00 11 22 33 44 55 66 77\r\nfedcba98765432100123456789abcdef\r\n"
    (command.folder / "key").write_text(key, encoding="utf-8-sig")
    words = "kuznyechik", "--mode", "ecb", "--key-file", "key"
    sealed = command.output("encrypt", *words, stdin=bytes.fromhex("1122334455667700ffeeddccbbaa9988"))
    assert sealed.hex() == "7f679d90bebc24305a468d42b9d4edcd"
    command.output("decrypt", *words, "-o", "plain", stdin=sealed)
    assert stat.S_IMODE((command.folder / "plain").stat().st_mode) == 0o600
    assert "overwrite the key file" in command.refusal("encrypt", *words, "-o", "key", stdin=sealed)


@pytest.mark.parametrize(
    ("words", "length", "cause"),
    [
        (("kalina-128/128", "--key", KEY), 16, "did you mean kalyna-128-128"),
        (("streebog-256", "--key", KEY), 16, "use `cipherslice hash`"),
        (KALYNA, 16, "needs --mode"),
        ((*KALYNA, "--mode", "mgm"), 16, "unknown kalyna-128-256 mode"),
        ((*KALYNA, "--mode", "cmac"), 16, "use `cipherslice mac`"),
        (("kuznyechik", "--mode", "ecb"), 16, "--key or --key-file"),
        (("kuznyechik", "--mode", "ecb", "--key", KEY[2:]), 16, "32 bytes (64 hex digits), but got 31"),
        (("kuznyechik", "--mode", "ecb", "--key", KEY + "g"), 16, "not hex"),
        ((*KALYNA, "--mode", "ecb"), 17, "partial block"),
        ((*KALYNA, "--mode", "ecb", "--iv", IV), 16, "takes no IV"),
        ((*KALYNA, "--mode", "ecb", "--on", "fpga"), 16, "unknown back end"),
        ((*KALYNA, "--mode", "ctr"), 16, "IV of 16 bytes (32 hex digits), but got none"),
        ((*KALYNA, "--mode", "cbc", "--iv", KEY), 16, "IV of 16 bytes"),
        ((*KALYNA, "--mode", "ctr", "--iv", IV, "--aad", "00"), 16, "takes no aad"),
        ((*KALYNA, "--mode", "ctr", "--iv", IV, "--padding", 2), 16, "takes no padding"),
        ((*KALYNA, "--mode", "cfb", "--iv", IV, "--segment-bytes", 4), 16, "1, 8 or 16 bytes, not 4"),
        ((*KALYNA, "--mode", "xts", "--iv", IV), 15, "at least 16 bytes"),
        ((*KALYNA, "--mode", "kw"), 8, "at least 16 bytes"),
        ((*KALYNA, "--mode", "kw"), 24, "needs --padding 2"),
        ((*KALYNA, "--mode", "kw", "--padding", 2), 32, "must leave out --padding 2"),
        ((*KALYNA, "--mode", "ccm", "--iv", IV, "--aad", "00"), 0, "forbids an empty message"),
        ((*KALYNA, "--mode", "ccm", "--iv", IV, "--tag-bytes", 12), 16, "8 or 16 bytes, not 12"),
        ((*KALYNA, "--mode", "ccm", "--iv", IV, "--nb", 9), 16, "1 to 8 bytes"),
        (GCM, 0, "empty message with no associated data"),
        ((*GCM, "--tag-bytes", 7), 16, "8 to 16 bytes"),
        ((*GCM, "--tag-bytes", 0), 16, "tag-bytes must be from 1"),
        ((*KUZNYECHIK, "--mode", "ctr", "--iv", IV), 16, "IV of 8 bytes"),
        ((*KUZNYECHIK, "--mode", "ofb", "--iv", IV + "00"), 16, "in whole blocks"),
        ((*KUZNYECHIK, "--mode", "ctr-acpkm", "--iv", IV[:16], "--section-bytes", 24), 16, "whole blocks"),
        ((*KUZNYECHIK, "--mode", "mgm", "--iv", "80" + IV[2:]), 16, "first bit is 0"),
        ((*KUZNYECHIK, "--mode", "mgm", "--iv", IV), 0, "empty message"),
        (("strumok-256", "--key", KEY), 16, "IV of 32 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_no_file(command, words, length, cause):
    line = command.refusal("encrypt", *words, "-o", "out", stdin=bytes(length))
    assert cause in line
    assert KEY[4:20] not in line


def test_bad_files_are_refused_before_anything_goes_down_a_pipe(command):
    (command.folder / "odd").write_bytes(DATA)
    words = "encrypt", *KALYNA, "--mode", "ecb"
    assert "partial block" in command.refusal(*words, "odd")
    assert "No such file" in command.refusal(*words, "missing")
    assert "Is a directory" in command.refusal(*words, ".")
    assert "there is no folder" in command.refusal(*words, "-o", "missing/out")


def test_damage_releases_no_plaintext(command):
    sealed = command.output("encrypt", *GCM, stdin=DATA)
    assert "bad tag" in command.refusal("decrypt", *GCM, stdin=sealed[:-1] + bytes([sealed[-1] ^ 1]))
    assert "bad tag" in command.refusal("decrypt", *GCM, "-o", "out", stdin=sealed[:-1])
    assert "bad tag" in command.refusal("decrypt", *GCM, "--aad", "00", stdin=sealed)
    assert "shorter than its tag" in command.refusal("decrypt", *GCM, stdin=sealed[:15])


def test_an_interrupted_run_leaves_no_file(command):
    words = [command.path, "encrypt", *GCM, "-o", "out"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, cwd=command.folder) as process:
        process.stdin.write(DATA)
        process.stdin.flush()
        while not any(command.folder.iterdir()):
            time.sleep(0.01)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert not any(command.folder.iterdir())


def test_memory_does_not_grow_with_the_file(command):
    # A small parent, because a child's peak starts from the size of the process that forked it.
    parent = "import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
    parent += "print(os.wait4(child, 0)[2].ru_maxrss)"

    def peak_kilobytes(size):
        plain, sealed = command.folder / "plain", command.folder / "sealed"
        plain.touch()
        os.truncate(plain, size)
        runs = ("encrypt", plain, "-o", sealed), ("decrypt", sealed, "-o", plain)
        lines = [[sys.executable, "-c", parent, command.path, run[0], *GCM, *run[1:]] for run in runs]
        peak = max(int(subprocess.check_output(line)) for line in lines)
        assert sealed.stat().st_size == size + 16
        return peak

    command.output("encrypt", *GCM, stdin=b"so that the compiler's memory is not counted")
    assert peak_kilobytes(64 << 20) < peak_kilobytes(1 << 20) + 8000


def test_gost28147_takes_its_set_by_name_digits_or_file(command):
    words = "encrypt", "gost28147", "--mode", "ecb", "--key", "01" * 32
    rows = sbox_sets.NAMED["ua-dke1"]
    saved = "\ufeff" + "".join(f"0x{rows[n : n + 16].upper()}\r\n" for n in range(0, 128, 16))
    (command.folder / "set.txt").write_text(saved)
    spaced = " ".join(f"0x{byte:02x}," for byte in bytes.fromhex(rows))
    ways = ("UA-DKE1", rows, spaced, "set.txt", "tc26-z")
    *same, other = (command.output(*words, "--sbox-set", way, stdin=bytes(8)) for way in ways)
    assert len(set(same)) == 1 != len({*same, other})
    assert "no default S-box set" in command.refusal(*words)
    assert "did you mean cryptopro-a" in command.refusal(*words, "--sbox-set", "cryptopro")
    assert "128 hex digits, not 126" in command.refusal(*words, "--sbox-set", rows[2:])
    assert "unknown gost28147-tc26-z mode" in command.refusal(*words, "--sbox-set", "tc26-z", "--mode", "ctr")
