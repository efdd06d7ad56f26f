"""The C model from Python: one class for each kind of algorithm."""

import ctypes
from ctypes import c_size_t

from ..support.errors import CiphersliceError
from . import reference
from .algorithms import Algorithm


def check_size(algorithm: Algorithm, what: str, value: bytes, size: int) -> None:
    if len(value) != size:
        wanted = f"{what} of {size} bytes ({2 * size} hex digits)" if size else f"no {what.split()[-1]}"
        raise CiphersliceError(f"{algorithm.name} takes {wanted}, but got {len(value)} bytes")


class _Context:
    """A C context, wiped when it is collected. Any library with the reference's interface will do."""

    def __init__(self, algorithm: Algorithm, kind: str, library: ctypes.CDLL | None, prefix: str) -> None:
        self._memory = ctypes.create_string_buffer(0)
        if algorithm.kind != kind:
            raise CiphersliceError(f"{algorithm.name} is a {algorithm.kind} algorithm, not a {kind} one")
        self.algorithm = algorithm
        self._library = library or reference.library()
        self._prefix = f"{prefix}_{algorithm.family}_"
        size = c_size_t.in_dll(self._library, self._prefix + "context_size").value
        self._memory = ctypes.create_string_buffer(size)

    def __del__(self) -> None:
        self._memory.raw = bytes(len(self._memory))

    def _call(self, function: str, *args: object) -> int:
        sized = (c_size_t(arg) if isinstance(arg, int) else arg for arg in args)
        return getattr(self._library, self._prefix + function)(self._memory, *sized)

    def _init(self, *args: object) -> None:
        if self._call("init", *args):
            raise CiphersliceError(f"the C model does not have the sizes of {self.algorithm.name}")

    def _transform(self, function: str, data: bytes, count: int) -> bytes:
        out = ctypes.create_string_buffer(len(data))
        self._call(function, out, bytes(data), count)
        return out.raw


class BlockCipher(_Context):
    """A keyed block cipher; both directions take any whole number of blocks, each on its own."""

    def __init__(
        self, algorithm: Algorithm, key: bytes, *, library: ctypes.CDLL | None = None, prefix: str = "cs"
    ) -> None:
        super().__init__(algorithm, "block", library, prefix)
        check_size(algorithm, "a key", key, algorithm.key_size)
        self._init(algorithm.block_size, bytes(key), len(key))

    def encrypt(self, data: bytes) -> bytes:
        return self._transform("encrypt", data, self._blocks(data))

    def decrypt(self, data: bytes) -> bytes:
        return self._transform("decrypt", data, self._blocks(data))

    def _blocks(self, data: bytes) -> int:
        blocks, rest = divmod(len(data), self.algorithm.block_size)
        if rest:
            raise CiphersliceError(f"{len(data)} bytes are not whole blocks of {self.algorithm.block_size}")
        return blocks


class StreamCipher(_Context):
    """A keystream for one message."""

    def __init__(
        self,
        algorithm: Algorithm,
        key: bytes,
        iv: bytes,
        *,
        library: ctypes.CDLL | None = None,
        prefix: str = "cs",
    ) -> None:
        super().__init__(algorithm, "stream", library, prefix)
        check_size(algorithm, "a key", key, algorithm.key_size)
        check_size(algorithm, "an IV", iv, algorithm.iv_size)
        self._init(bytes(key), len(key), bytes(iv))

    def xor(self, data: bytes) -> bytes:
        """Encrypt or decrypt the next bytes of the message."""
        return self._transform("xor", data, len(data))


class Hash(_Context):
    """A hash that is used as those of ``hashlib`` are."""

    def __init__(self, algorithm: Algorithm, *, library: ctypes.CDLL | None = None, prefix: str = "cs") -> None:
        super().__init__(algorithm, "hash", library, prefix)
        self._init(algorithm.digest_size)

    def update(self, data: bytes) -> None:
        self._call("update", bytes(data), len(data))

    def digest(self) -> bytes:
        """The digest of what has been given so far; more may follow."""
        out, saved = ctypes.create_string_buffer(self.algorithm.digest_size), self._memory.raw
        self._call("final", out)
        self._memory.raw = saved
        return out.raw
