"""The C model from Python: one class for each kind of algorithm."""

import ctypes
from collections.abc import Callable
from ctypes import c_size_t
from typing import NamedTuple

from ..support.errors import CiphersliceError
from . import reference
from .algorithms import Algorithm


def check_size(algorithm: Algorithm, what: str, value: bytes, size: int) -> None:
    if len(value) != size:
        wanted = f"{what} of {size} bytes ({2 * size} hex digits)" if size else f"no {what.split()[-1]}"
        raise CiphersliceError(f"{algorithm.name} takes {wanted}, but got {len(value)} bytes")


class Implementation(NamedTuple):
    """A library with the reference's interface, whose names start with ``<prefix>_<family>_``."""

    library: ctypes.CDLL
    prefix: str


class Secret:
    """Memory that is wiped when it is collected."""

    def __init__(self, size: int) -> None:
        self.memory = ctypes.create_string_buffer(size)

    def __del__(self) -> None:
        self.memory.raw = bytes(len(self.memory))


class _Context:
    """An algorithm's C context."""

    def __init__(self, algorithm: Algorithm, kind: str, implementation: Implementation | None = None) -> None:
        if algorithm.kind != kind:
            raise CiphersliceError(f"{algorithm.name} is a {algorithm.kind} algorithm, not a {kind} one")
        self.algorithm = algorithm
        self._library, prefix = implementation or (reference.library(), "cs")
        self._prefix = f"{prefix}_{algorithm.family}_"
        self._secret = Secret(c_size_t.in_dll(self._library, self._prefix + "context_size").value)
        self.memory = self._secret.memory

    def function(self, name: str) -> Callable[..., int]:
        """The bare C function, whose first argument is ``memory``."""
        return getattr(self._library, self._prefix + name)

    def _call(self, function: str, *args: object) -> int:
        sized = (c_size_t(arg) if isinstance(arg, int) else arg for arg in args)
        return self.function(function)(self.memory, *sized)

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
        self, algorithm: Algorithm, key: bytes, implementation: Implementation | None = None
    ) -> None:
        super().__init__(algorithm, "block", implementation)
        check_size(algorithm, "a key", key, algorithm.key_size)
        self._init(algorithm.sbox_rows or algorithm.block_size, bytes(key), len(key))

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
        self, algorithm: Algorithm, key: bytes, iv: bytes, implementation: Implementation | None = None
    ) -> None:
        super().__init__(algorithm, "stream", implementation)
        check_size(algorithm, "a key", key, algorithm.key_size)
        check_size(algorithm, "an IV", iv, algorithm.iv_size)
        self._init(bytes(key), len(key), bytes(iv))

    def xor(self, data: bytes) -> bytes:
        """Encrypt or decrypt the next bytes of the message."""
        return self._transform("xor", data, len(data))


class Hash(_Context):
    """A hash that is used as those of ``hashlib`` are."""

    def __init__(self, algorithm: Algorithm, implementation: Implementation | None = None) -> None:
        super().__init__(algorithm, "hash", implementation)
        self._init(algorithm.digest_size)

    def update(self, data: bytes) -> None:
        self._call("update", bytes(data), len(data))

    def digest(self, *partial: int) -> bytes:
        """The digest of what has been given so far; more may follow.

        Kupyna can also be given a last, ``partial`` byte, and how many of its high bits count.
        """
        out, saved = ctypes.create_string_buffer(self.algorithm.digest_size), self.memory.raw
        self._call("final_bits" if partial else "final", out, *partial)
        self.memory.raw = saved
        return out.raw

    def squeeze(self, size: int) -> bytes:
        """SHAKE's next bytes of output. No more message may follow."""
        out = ctypes.create_string_buffer(size)
        self._call("squeeze", out, size)
        return out.raw
