"""Block ciphers as the C modes take them."""

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_int, c_size_t, c_void_p
from typing import Any

from ..binding import BlockCipher

_Blocks = CFUNCTYPE(None, c_void_p, c_void_p, c_void_p, c_size_t)
_Init = CFUNCTYPE(c_int, c_void_p, c_size_t, c_void_p, c_size_t)


class _Table(ctypes.Structure):
    _fields_ = (
        ("context", c_void_p),
        ("block_size", c_size_t),
        *((name, c_void_p) for name in ("encrypt", "decrypt", "init", "failed")),
    )


def address(function: Any) -> int | None:
    return ctypes.cast(function, c_void_p).value


class Cipher:
    """A ``cs_cipher``, and whatever it points to."""

    def __init__(self, context: Any, block_size: int, *functions: Any) -> None:
        self._kept = context, functions
        self.pointer = byref(
            _Table(context and ctypes.addressof(context), block_size, *map(address, functions))
        )

    def raise_failure(self) -> None:
        """Raise what went wrong in a call from C, which could not be told."""


class NativeCipher(Cipher):
    def __init__(self, cipher: BlockCipher) -> None:
        self._cipher = cipher
        functions = map(cipher.function, ("encrypt", "decrypt", "init"))
        super().__init__(cipher.memory, cipher.algorithm.block_size, *functions)


class CallbackCipher(Cipher):
    """A cipher elsewhere, such as in hardware. ``blocks`` takes whole blocks and whether to decrypt them."""

    def __init__(
        self, block_size: int, blocks: Callable[[bytes, bool], bytes], rekey: Callable[[bytes], object]
    ) -> None:
        self._failure: BaseException | None = None

        def direction(decrypt: bool) -> Any:
            def transform(_: int, out: int, data: int, count: int) -> None:
                size = count * block_size
                ctypes.memmove(out, blocks(ctypes.string_at(data, size), decrypt), size)

            return _Blocks(self._guarded(transform))

        init = _Init(self._guarded(lambda _, __, key, size: rekey(ctypes.string_at(key, size))))
        super().__init__(None, block_size, direction(False), direction(True), init)

    def _guarded(self, function: Callable[..., object]) -> Callable[..., int]:
        def call(*args: int) -> int:
            try:
                if self._failure is None:
                    function(*args)
            except BaseException as failure:
                self._failure = failure
            return 0

        return call

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure


class IdleCipher(CallbackCipher):
    """Leaves blocks as they are, for runs whose output is not wanted."""

    def __init__(self, block_size: int) -> None:
        super().__init__(block_size, lambda data, _: data, lambda _: None)
