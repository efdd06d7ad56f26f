"""A real file of 1 MiB, against Debian's OpenSSL GOST engine and Nettle, on the model and on the RTL."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

KEY, IV = bytes(range(32)).hex(), bytes(range(100, 116)).hex()
everywhere = pytest.mark.parametrize("where", ["model", "sim"])


@pytest.fixture(scope="module")
def data():
    programs = b"".join(Path(shutil.which(name)).read_bytes() for name in ("openssl", "bash"))
    assert len(programs) >= 1 << 20
    return programs[: 1 << 20]


def peer(*words, stdin):
    return subprocess.run(words, input=stdin, capture_output=True, check=True).stdout


@everywhere
@pytest.mark.parametrize(
    ("mode", "iv", "cut"),
    [
        ("ecb", "", 0),
        ("cbc", IV, 0),
        ("ctr", IV[:16], 5),
        ("ctr-acpkm", IV[:16], 5),
        ("ofb", IV, 5),
        ("cfb", IV, 5),
    ],
)
def test_kuznyechik_agrees_with_openssl(command, data, where, mode, iv, cut):
    theirs = (
        "openssl",
        "enc",
        "-engine",
        "gost",
        f"-kuznyechik-{mode}",
        "-nopad",
        "-K",
        KEY,
        *["-iv", iv] * bool(iv),
    )
    ours = "kuznyechik", "--mode", mode, "--key", KEY, "--iv", iv, "--on", where
    sealed = peer(*theirs, stdin=data[cut:])
    assert command.output("encrypt", *ours, stdin=data[cut:]) == sealed
    assert command.output("decrypt", *ours, stdin=sealed) == data[cut:]


@everywhere
@pytest.mark.parametrize(("mode", "iv"), [("cbc", IV[:16]), ("ctr", IV[:8]), ("ctr-acpkm", IV[:8])])
def test_magma_agrees_with_openssl(command, data, where, mode, iv):
    sealed = peer(
        "openssl", "enc", "-engine", "gost", f"-magma-{mode}", "-nopad", "-K", KEY, "-iv", iv, stdin=data
    )
    assert (
        command.output(
            "encrypt", "magma", "--mode", mode, "--key", KEY, "--iv", iv, "--on", where, stdin=data
        )
        == sealed
    )


@everywhere
@pytest.mark.parametrize(
    ("algorithm", "words"),
    [
        # Under `openssl dgst`, the engine's kuznyechik-mac gives what its magma-mac does.
        ("kuznyechik", ("-mac", "cmac", "-macopt", "cipher:kuznyechik-cbc")),
        ("streebog-256", ("-md_gost12_256", "-mac", "hmac")),
        ("streebog-512", ("-md_gost12_512", "-mac", "hmac")),
    ],
)
def test_macs_agree_with_openssl(command, data, where, algorithm, words):
    for message in (data, data[:1001]):
        tag = peer(
            "openssl", "dgst", "-engine", "gost", "-binary", *words, "-macopt", f"hexkey:{KEY}", stdin=message
        )
        assert (
            command.output("mac", algorithm, "--key", KEY, "--on", where, stdin=message)
            == f"{tag.hex()}  -\n".encode()
        )


@everywhere
def test_the_mac_agrees_with_the_engines_provider(command, data, where):
    providers = "-provider", "gostprov", "-provider", "default"
    tag = peer("openssl", "mac", *providers, "-macopt", f"hexkey:{KEY}", "kuznyechik-mac", stdin=data[5:])
    line = command.output("mac", "kuznyechik", "--key", KEY, "--on", where, stdin=data[5:])
    assert line == tag.strip().lower() + b"  -\n"


@everywhere
@pytest.mark.parametrize("bits", [256, 512])
def test_streebog_agrees_with_nettle(command, data, where, bits):
    digest = peer("nettle-hash", "--raw", "-a", f"streebog{bits}", stdin=data)
    assert (
        command.output("hash", f"streebog-{bits}", "--on", where, stdin=data)
        == f"{digest.hex()}  -\n".encode()
    )


@pytest.mark.parametrize(
    "words",
    [
        ("kalyna-128/128", "--mode", "ecb", "--key", IV),
        ("kalyna-128/128", "--mode", "gcm", "--key", IV, "--iv", IV),
        ("kuznyechik", "--mode", "mgm", "--key", KEY, "--iv", IV),
        ("strumok-256", "--key", KEY, "--iv", KEY),
    ],
    ids=lambda words: "-".join(words[:3:2])[:18],
)
def test_what_the_rtl_encrypts_the_model_decrypts(command, data, words):
    sealed = command.output("encrypt", *words, "--on", "sim", stdin=data)
    assert command.output("decrypt", *words, stdin=sealed) == data
