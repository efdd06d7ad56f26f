"""`hash` and `mac`, as a user runs them."""

import hashlib

import pytest

# RFC 6986 section 10.1.2, in memory order.
MESSAGE = b"012345678901234567890123456789012345678901234567890123456789012"
DIGEST = b"9d151eefd8590b89daa6ba6cb74af9275dd051026bb149a452fd84e5e57b5500"
KEY = bytes(range(32)).hex()


def test_lines_are_those_of_sha256sum(command):
    names = "plain name", "two\nlines\\", "\u043a\u0430\u043b\u0438\u043d\u0430"
    for name in names:
        (command.folder / name).write_bytes(MESSAGE)
    lines = command.output("hash", "streebog-256", "-", *names, stdin=MESSAGE).splitlines()
    assert lines[:3] == [DIGEST + b"  -", DIGEST + b"  plain name", b"\\" + DIGEST + b"  two\\nlines\\\\"]
    listing = b"\xef\xbb\xbf# saved on Windows\r\n" + b"\r\n".join(lines[1:])
    assert command.output("hash", "streebog-256", "--check", stdin=listing).count(b": OK\n") == 3


def test_a_check_reports_each_failure(command):
    (command.folder / "good").write_bytes(MESSAGE)
    (command.folder / "bad").write_bytes(MESSAGE + b"!")
    listing = b"".join(DIGEST + b" *" + name + b"\n" for name in (b"bad", b"missing", b"good"))
    result = command.run("hash", "streebog-256", "-c", stdin=listing)
    assert result.returncode == 1
    assert result.stdout == b"bad: FAILED\nmissing: FAILED open or read\ngood: OK\n"
    assert "line 1: expected 128 hex digits" in command.refusal("hash", "streebog-512", "-c", stdin=listing)
    assert "lists no digests" in command.refusal("hash", "streebog-256", "-c")


def test_a_check_never_takes_another_file_for_a_name_that_ends_in_spaces(command):
    (command.folder / "good").write_bytes(MESSAGE)
    result = command.run("hash", "streebog-256", "-c", stdin=DIGEST + b"  good \n")
    assert result.returncode == 1
    assert b"the spaces at its end are part of the name" in result.stderr


def test_the_hmac_example_of_rfc_7836(command):
    line = command.output(
        "mac", "streebog-256", "--key", KEY, stdin=bytes.fromhex("0126bdb87800af214341456563780100")
    )
    assert line == b"a1aa5f7de402d7b3d323f2991c8d4534013137010a83754fd0af6d7cd4922ed9  -\n"


@pytest.mark.parametrize("words", [("kalyna-256/256", "--mode", "gmac"), ("kuznyechik",), ("streebog-512",)])
def test_tags_check_under_their_key_only(command, words):
    (command.folder / "file").write_bytes(MESSAGE)
    words = "mac", *words, "--tag-bytes", 10
    listing = command.output(*words, "--key", KEY, "file")
    assert listing.index(b" ") == 20
    assert command.output(*words, "--key", KEY, "-c", stdin=listing) == b"file: OK\n"
    result = command.run(*words, "--key", KEY[::-1], "-c", stdin=listing)
    assert (result.returncode, result.stdout) == (1, b"file: FAILED\n")


def test_one_refused_file_does_not_stop_the_others(command):
    (command.folder / "empty").touch()
    result = command.run("mac", "kalyna-128/256", "--mode", "cmac", "--key", KEY, "empty", "-", stdin=b"x")
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 1)
    assert b"'empty': kalyna-128-256 CMAC forbids an empty message" in result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("hash", "kuznyechik"), "is a cipher"),
        (("hash", "streebog"), "did you mean streebog-256, streebog-512"),
        (("hash", "streebog-256", "missing"), "No such file"),
        (("mac", "strumok-256", "--key", KEY), "has no MAC"),
        (("mac", "kalyna-128/256", "--key", KEY), "choose from cmac, gmac"),
        (("mac", "streebog-256", "--key", ""), "the key is empty"),
        (("mac", "streebog-256", "--key", KEY, "--tag-bytes", 33), "at most 32"),
        (("mac", "kuznyechik", "--key", KEY, "--tag-bytes", 17), "1 to 16 bytes"),
    ],
)
def test_bad_input_gets_one_line(command, words, cause):
    assert cause in command.refusal(*words)


def test_shake_needs_a_length_and_checks_only_that_one(command):
    assert "needs --digest-bytes" in command.refusal("hash", "shake128")
    assert "only SHAKE" in command.refusal("hash", "sha3-256", "--digest-bytes", 8)
    assert "at most" in command.refusal("hash", "shake128", "--digest-bytes", 1 << 40)
    (command.folder / "file").write_bytes(MESSAGE)
    line = command.output("hash", "shake256", "--digest-bytes", 1000, "file")
    assert line == hashlib.shake_256(MESSAGE).hexdigest(1000).encode() + b"  file\n"
    assert command.output("hash", "shake256", "--digest-bytes", 1000, "-c", stdin=line) == b"file: OK\n"
    assert "2000 hex digits" in command.refusal(
        "hash", "shake256", "--digest-bytes", 1000, "-c", stdin=line[2:]
    )


def test_kmac_takes_only_its_own_sizes(command):
    assert "key of 64 bytes" in command.refusal("mac", "kupyna-512", "--key", KEY)
    assert "has no MAC" in command.refusal("mac", "kupyna-160", "--key", KEY)
    assert "multiple of 8" in command.refusal("hash", "kupyna-255")
