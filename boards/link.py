"""Requests and replies over a serial port, with retries that never run a request twice."""

import secrets
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import serial

from ..support.errors import CiphersliceError
from .protocol import BAUD, Status

END, _ESCAPE = b"\xc0", b"\xdb"
_ESCAPES = ((_ESCAPE, b"\xdb\xdd"), (END, b"\xdb\xdc"))
_HEADER = struct.Struct("<II")
_LONGEST = 1 << 14
_SILENT_TRIES, _TRIES = 2, 8
_QUIET_SECONDS = 0.1


def encode(sequence: int, code: int, payload: bytes) -> bytes:
    data = _HEADER.pack(sequence, code) + payload
    data += zlib.crc32(data).to_bytes(4, "little")
    for byte, escaped in _ESCAPES:
        data = data.replace(byte, escaped)
    return END + data + END


def decode(data: bytes) -> tuple[int, int, bytes]:
    """What is between two `END` bytes. A damaged frame reads as a complaint."""
    for byte, escaped in reversed(_ESCAPES):
        data = data.replace(escaped, byte)
    if len(data) < _HEADER.size + 4 or zlib.crc32(data[:-4]).to_bytes(4, "little") != data[-4:]:
        return 0, Status.CORRUPT, b""
    return *_HEADER.unpack_from(data), data[_HEADER.size : -4]


class Link:
    """``patience`` is how long a board may take over one request, in seconds."""

    def __init__(self, port: str, *, patience: float, name: str | None = None) -> None:
        self._name, self._patience, self._unread = name or port, patience, b""
        # A new number each time, so that the board does not take our first request for a retry.
        self._sequence = secrets.randbits(32)
        self.broken = False
        try:
            self.port = serial.Serial(
                port, BAUD, timeout=_QUIET_SECONDS, write_timeout=patience, exclusive=True
            )
        except serial.SerialException as error:
            cause = str(error.__context__ or error).rpartition("] ")[2].removesuffix(f": {port!r}")
            raise CiphersliceError(f"cannot open the serial port {port}: {cause}") from None

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """An interrupt does not break the link, so the board can still be wiped."""
        try:
            yield
        except CiphersliceError:
            self.broken = True
            raise
        except OSError:
            self.broken = True
            raise CiphersliceError(f"{self._name} stopped answering: it was unplugged or closed") from None

    def receive(self) -> tuple[int, int, bytes] | None:
        """The next frame, or None if none comes in time."""
        deadline = time.monotonic() + self._patience
        while END not in self._unread.lstrip(END):
            if time.monotonic() > deadline:
                return None
            self._unread = self._unread[-_LONGEST:] + self.port.read(self.port.in_waiting or 1)
        data, _, self._unread = self._unread.lstrip(END).partition(END)
        return decode(data)

    def _drain(self) -> None:
        """The board cannot listen while it talks."""
        deadline = time.monotonic() + self._patience
        while self.port.read(_LONGEST) and time.monotonic() < deadline:
            pass
        self._unread = b""

    def call(self, code: int, payload: bytes = b"") -> tuple[int, bytes]:
        """The reply's status and payload."""
        self._sequence = self._sequence % 0xFFFFFFFF + 1
        frame, silences = encode(self._sequence, code, payload), 0
        with self._guard():
            for _ in range(_TRIES):
                self.port.write(frame)
                reply = self.receive()
                if reply is None:
                    silences += 1
                elif reply[0] == self._sequence:
                    return reply[1:]
                elif reply[1] == Status.SELF_TEST_FAILED:
                    raise CiphersliceError(f"{self._name} failed its self-test, and refuses all work")
                if silences == _SILENT_TRIES:
                    raise CiphersliceError(
                        f"{self._name} timed out: no answer in {silences * self._patience:g} s. "
                        "Is it the right port, and is the bitstream loaded?"
                    )
                self._drain()
            raise CiphersliceError(f"the link to {self._name} damaged {_TRIES} frames in a row")

    def close(self) -> None:
        self.port.close()
