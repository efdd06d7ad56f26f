"""The firmware's protocol and the host's side of it, on the simulated iCEBreaker."""

import os
import threading
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from cipherslice.boards import backend, definitions, firmware, link, protocol, simulated
from cipherslice.boards.protocol import Op, Status
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import message
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.backend import ModelBackend
from cipherslice.sw_model.job import Job
from cipherslice.sw_model.modes import refusals
from hypothesis import given
from hypothesis import strategies as st

BOARD = definitions.find("icebreaker")
KEY = bytes.fromhex("a5c3e17799b2d40f6e8c2a4b1d3f5071")
CTR = Job(algorithm=ALGORITHMS["kalyna-128-128"], mode="ctr", key=KEY, iv=bytes(16))
DATA = bytes(range(150, 250))


def run(runner, job, *chunks):
    return b"".join(message.run(runner, job, chunks))


def edited(name, old, new):
    files = firmware.sources(BOARD)
    assert old in files[name]
    return firmware.image(BOARD, files=files | {name: files[name].replace(old, new, 1)})


@pytest.fixture(scope="module")
def board():
    with closing(simulated.on_soc(BOARD)) as board:
        yield board


def raw(board, data):
    board.link.port.write(data)
    return board.link.receive()


@given(st.integers(0, 2**32 - 1), st.binary(max_size=40) | st.just(b"\xdb\xdc\xc0\xdb\xdd"), st.data())
def test_a_frame_comes_back_whole_and_any_changed_bit_is_seen(sequence, payload, data):
    inside = link.encode(sequence, 7, payload)[1:-1]
    assert link.END not in inside
    assert link.decode(inside) == (sequence, 7, payload)
    damaged = (int.from_bytes(inside) ^ 1 << data.draw(st.integers(0, 8 * len(inside) - 1))).to_bytes(
        len(inside)
    )
    assert link.decode(damaged) == (0, Status.CORRUPT, b"")


@pytest.mark.parametrize(
    ("frame", "status"),
    [
        (link.encode(5, Op.UPDATE, DATA).replace(b"\xa0", b"\xa1"), Status.CORRUPT),
        (b"\xc0abc\xc0", Status.CORRUPT),
        (b"\xc0\xdb\xc0", Status.CORRUPT),
        (link.encode(5, Op.UPDATE, DATA)[:40], Status.CUT),
        (link.encode(5, Op.UPDATE, bytes(protocol.PAYLOAD_LIMIT + 1)), Status.OVERSIZED),
        (link.encode(5, Op.UPDATE, bytes(3 * protocol.PAYLOAD_LIMIT)), Status.OVERSIZED),
        (link.encode(0, Op.UPDATE, DATA), Status.BAD_REQUEST),
    ],
    ids=["corrupt", "short", "lone escape", "cut", "just oversized", "far oversized", "no number"],
)
def test_a_bad_frame_gets_an_error_and_the_message_goes_on(board, frame, status):
    def chunks():
        yield DATA
        assert raw(board, frame) == (0, status, b"")
        yield DATA

    assert b"".join(message.run(board, CTR, chunks())) == run(ModelBackend(), CTR, 2 * DATA)


@pytest.mark.parametrize("fault", ["request", "reply", "cut"])
def test_a_retry_processes_nothing_twice(board, monkeypatch, fault):
    """Every other frame is damaged. In CTR, data that ran twice would shift the rest of the keystream."""
    write, decode, count = board.link.port.write, link.decode, iter(range(1000))
    if fault == "reply":
        monkeypatch.setattr(link, "decode", lambda data: decode(data[next(count) % 2 :]))
    else:
        damage = (lambda f: f[:6] + b"?" + f[6:]) if fault == "request" else (lambda f: f[:9])
        monkeypatch.setattr(board.link.port, "write", lambda f: write(damage(f) if next(count) % 2 else f))
    assert run(board, CTR, DATA, DATA, DATA) == run(ModelBackend(), CTR, 3 * DATA)
    assert next(count) > 10


@pytest.mark.parametrize(
    ("op", "payload", "status"),
    [
        (99, b"", Status.BAD_REQUEST),
        (Op.START, b"", Status.BAD_REQUEST),
        (Op.START, protocol.start(1, CTR), Status.BAD_REQUEST),
        (Op.START, protocol.start(0, Job(algorithm=ALGORITHMS["sha3-256"], mode="hash")), Status.BAD_REQUEST),
        (Op.START, protocol.start(0, CTR), Status.NO_KEY),
        (Op.KEY, bytes(protocol.KEY_LIMIT + 1), Status.BAD_REQUEST),
        (Op.UPDATE, DATA, refusals.Status.BAD_ORDER),
        (Op.FINAL, b"", refusals.Status.BAD_ORDER),
        (Op.SECOND_PASS, b"", refusals.Status.UNVERIFIED),
        (Op.BENCHMARK, b"\xff" * 60, Status.BAD_REQUEST),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value),
)
def test_a_wiped_board_refuses_what_it_cannot_do(board, op, payload, status):
    run(board, CTR, DATA)
    assert board.link.call(Op.ZEROIZE) == (0, b"")
    assert board.link.call(op, payload) == (status, b"")


def test_a_bad_tag_releases_nothing(board):
    job = replace(CTR, mode="gcm", aad=b"header")
    sealed, released = run(board, job, DATA), bytearray()
    with pytest.raises(CiphersliceError, match="bad tag"):
        for chunk in message.run(board, replace(job, decrypt=True), [b"!" + sealed[1:]]):
            released += chunk
    assert not released
    assert board.link.call(Op.SECOND_PASS) == (refusals.Status.UNVERIFIED, b"")


def test_an_interrupted_host_still_wipes_the_board(monkeypatch):
    with ExitStack() as stack:
        port, _ = simulated.start(BOARD, stack)
        with (
            pytest.raises(KeyboardInterrupt),
            closing(backend.BoardBackend(link.Link(port, patience=60))) as board,
        ):
            run(board, CTR, DATA)

            def interrupt():
                monkeypatch.undo()
                raise KeyboardInterrupt

            monkeypatch.setattr(board.link, "receive", interrupt)
            run(board, CTR, DATA)
        with closing(link.Link(port, patience=60)) as again:
            assert again.call(Op.START, protocol.start(0, CTR)) == (Status.NO_KEY, b"")


def test_a_message_of_many_frames_in_odd_pieces(board):
    data = bytes(n * n % 251 for n in range(9000))
    assert run(board, CTR, data[:5], data[5:4500], data[4500:]) == run(ModelBackend(), CTR, data)


def test_zeroize_leaves_no_key_or_text_in_ram():
    """This firmware also answers a request that sends all of its RAM back, a piece at a time."""
    peek = "case 99: cs_copy(out->bytes, (const uint8_t *)(uintptr_t)(in.bytes[0] << 12), "
    peek += "out->size = 4096); return 0;"
    image = edited("main.c", "case OP_AAD:", f"{peek} case OP_AAD:")
    with closing(simulated.on_soc(BOARD, image)) as board:

        def ram():
            pages = [*range(len(image) >> 12, (len(image) >> 12) + 5), (BOARD.ram_bytes >> 12) - 1]
            return b"".join(board.link.call(99, bytes([page]))[1] for page in pages)

        run(board, replace(CTR, mode="cbc", padding=2), DATA)
        board.link.call(Op.START, protocol.start(0, CTR))
        board.link.call(Op.UPDATE, DATA[:15])
        assert all(secret in ram() for secret in (KEY, DATA[:15]))
        board.link.call(Op.ZEROIZE)
        after = ram()
        assert not any(secret[n : n + 4] in after for secret in (KEY, DATA[:15]) for n in range(0, 12, 4))


def test_a_failed_self_test_shows_on_the_led_and_refuses_service():
    image = edited("board.h", "{129,191,", "{129,190,")
    with ExitStack() as stack:
        port, leds = simulated.start(BOARD, stack, image)
        with pytest.raises(CiphersliceError, match="failed its self-test"):
            backend.BoardBackend(link.Link(port, patience=60))
        with (
            closing(link.Link(port, patience=60)) as again,
            pytest.raises(CiphersliceError, match="self-test"),
        ):
            again.call(Op.KEY, KEY)
        assert leds.read_text() == "2"


def test_the_command_reaches_a_board_on_a_serial_port(command):
    with ExitStack() as stack:
        port, leds = simulated.start(BOARD, stack)
        while not leds.exists() or leds.read_text() != "1":
            assert not leds.exists() or leds.read_text() != "2"
            time.sleep(0.1)
        words = "encrypt", "kalyna-128/128", "--mode", "ctr", "--key", KEY.hex(), "--iv", "00" * 16
        for _ in range(2):
            assert command.output(*words, "--on", f"serial:{port}", stdin=DATA) == run(
                ModelBackend(), CTR, DATA
            )
        assert "only kalyna-128-128" in command.refusal("hash", "streebog-256", "--on", f"serial:{port}")


def test_a_silent_board_times_out():
    ours, theirs = os.openpty()
    with pytest.raises(CiphersliceError, match="timed out: no answer in"):
        backend.BoardBackend(link.Link(os.ttyname(theirs), patience=0.2))
    os.close(ours), os.close(theirs)


def test_an_unplugged_board_is_reported():
    ours, theirs = os.openpty()
    threading.Timer(0.2, os.close, [ours]).start()
    with pytest.raises(CiphersliceError, match="unplugged"):
        backend.BoardBackend(link.Link(os.ttyname(theirs), patience=60))
    os.close(theirs)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("serial:missing", "cannot open the serial port missing: No such file"),
        ("serial:", "serial:PORT"),
        ("soc:icebraker", "did you mean icebreaker"),
        ("soc:icebreaker:streebog-compact+hmac", "firmware runs the modes"),
        ("soc:ulx3s:streebog-compact,streebog-iterative", "choose one"),
    ],
)
def test_refusals(command, where, cause):
    assert cause in command.refusal("hash", "streebog-256", "--on", where)
