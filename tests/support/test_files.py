"""Reading what users typed, and whole outputs."""

import os
import stat

import pytest
from cipherslice.support.errors import CiphersliceError, unknown_name
from cipherslice.support.files import gather, parse_hex, read_text, whole_output


@pytest.mark.parametrize("text", ["0aff10", "0A FF 10\r\n", "0x0a, 0xFF, 0x10", "0a:ff:10", "\t0X0AFF10"])
def test_hex_as_people_type_it(text):
    assert parse_hex(text, "the key") == b"\x0a\xff\x10"


@pytest.mark.parametrize("text", ["c0ffe", "c0 f fee", "c0ffeg", "c0ff-ee", "c0ff\uff11\uff11"])
def test_bad_hex_is_refused_and_not_repeated(text):
    with pytest.raises(CiphersliceError, match="the key") as error:
        parse_hex(text, "the key")
    assert "c0" not in str(error.value)


def test_text_loses_its_byte_order_mark_and_has_a_limit(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"\xef\xbb\xbfabc")
    assert read_text(path, limit=6) == "abc"
    with pytest.raises(CiphersliceError, match="limit of 5 bytes"):
        read_text(path, limit=5)
    path.write_bytes(b"\xff")
    with pytest.raises(CiphersliceError, match="not UTF-8"):
        read_text(path, limit=5)


def test_an_endless_stream_stops_at_the_limit():
    with pytest.raises(CiphersliceError, match="the pipe is larger"):
        gather(iter(lambda: b"x" * 100, None), 1000, "the pipe")


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), whole_output(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_permissions_and_links_survive(tmp_path):
    path, link = tmp_path / "out", tmp_path / "link"
    with whole_output(path, private=True):
        pass
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o640)
    link.symlink_to(path)
    with whole_output(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (True, b"new", 0o640)


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    with whole_output(path) as file:
        file.write(b"bytes")
    assert os.read(reader, 10) == b"bytes"
    assert path.is_fifo()
    os.close(reader)


def test_unknown_names_get_near_matches():
    assert "did you mean kuznyechik?" in str(unknown_name("cipher", "Kuznechik", ["kalyna", "kuznyechik"]))
    assert "choose from kalyna, kuznyechik" in str(unknown_name("cipher", "aes", ["kalyna", "kuznyechik"]))
