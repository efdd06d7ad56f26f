"""The padding procedures of GOST R 34.13-2015. Procedure 2 is also the padding of DSTU 7624:2014."""

from collections.abc import Iterable, Iterator

from ..support.errors import CiphersliceError

PROCEDURES = (1, 2, 3)
REMOVABLE = 2


def suffix(length: int, size: int, procedure: int | None) -> bytes:
    """What completes a message of ``length`` bytes to whole blocks of ``size``."""
    missing = -length % size
    if procedure is None and missing:
        raise CiphersliceError(
            f"the input has {length:,} bytes, which leaves a partial block: this mode takes whole blocks "
            f"of {size} bytes (encrypt other lengths with --padding 2)"
        )
    if procedure == REMOVABLE or (procedure == 3 and missing):
        return b"\x80".ljust(missing or size, b"\0")
    return bytes(missing)


def whole_blocks(chunks: Iterable[bytes], size: int, procedure: int | None) -> Iterator[bytes]:
    """The same bytes and their padding, in chunks of whole blocks."""
    length, rest = 0, b""
    for chunk in chunks:
        length += len(chunk)
        data = rest + chunk
        whole = len(data) - len(data) % size
        rest = data[whole:]
        yield data[:whole]
    yield rest + suffix(length, size, procedure)


def strip(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Remove procedure 2's padding from the last block."""
    last = b""
    for chunk in chunks:
        data = last + chunk
        last = data[-size:]
        yield data[:-size]
    message = last.rstrip(b"\0")
    if not message.endswith(b"\x80"):
        raise CiphersliceError("bad padding: the key is wrong, or the input is damaged or was not padded")
    yield message[:-1]
