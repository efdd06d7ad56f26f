"""The C modes from Python, over a cipher that is itself in C or that calls back."""

import ctypes
from collections.abc import Iterable, Iterator
from ctypes import byref, c_bool, c_char_p, c_size_t, c_uint64, c_void_p
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...support import cc
from ...support.errors import CiphersliceError
from ...support.files import gather
from .. import reference
from ..binding import Hash, Secret
from ..job import AUTHENTICATED, Job, standard
from .ciphers import Cipher, IdleCipher, address
from .refusals import Status, refusal

FOLDER = Path(__file__).parent
WRAP_LIMIT = 1 << 20
"""Key wrap goes over its whole message six times, so that is held in memory."""
DEFAULT_NB = 4
DEFAULT_SECTION_BYTES = {16: 4096, 8: 1024}
"""By the block's size, as in OpenSSL's GOST engine."""

_MAX_HELD = 128
_HAS_CLMUL = """int has_clmul(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("pclmul") != 0;
#endif
    return 0;
}"""


class _Params(ctypes.Structure):
    _fields_ = (
        ("decrypt", c_bool),
        ("iv", c_char_p),
        *((name, c_size_t) for name in ("iv_size", "tag_size", "segment_size", "nb", "spare_bits")),
        *((name, c_uint64) for name in ("section_size", "first_block", "aad_size", "text_size")),
    )


class _Hash(ctypes.Structure):
    _fields_ = (
        ("context", c_void_p),
        *((name, c_size_t) for name in ("block_size", "digest_size")),
        *((name, c_void_p) for name in ("init", "update", "final")),
    )


def sources() -> dict[str, str]:
    return cc.read_sources(FOLDER) | {"bytes.h": (reference.FOLDER / "bytes.h").read_text()}


def flags() -> list[str]:
    clmul = cc.load_library("clmul", {"clmul.c": _HAS_CLMUL}, []).has_clmul()
    return ["-std=c99", "-O3", *["-mpclmul"] * clmul]


@cache
def _library() -> ctypes.CDLL:
    library = cc.load_library("modes", sources(), flags())
    library.cs_padding.restype = c_size_t
    return library


def _context(name: str) -> Secret:
    return Secret(c_size_t.in_dll(_library(), f"cs_{name}_context_size").value)


def section_bytes(job: Job) -> int:
    return job.section_bytes or DEFAULT_SECTION_BYTES.get(job.algorithm.block_size, 4096)


def c_name(job: Job) -> str:
    """Of the job's ``cs_mode_type``."""
    if job.mode in ("ctr", "cfb", "cmac"):
        return f"cs_{'dstu' if standard(job.algorithm) == 'dstu' else 'gost'}_{job.mode}"
    return f"cs_{job.mode.replace('-', '_')}"


def parameters(job: Job) -> dict[str, int]:
    """The numbers of its ``cs_params``."""
    return {
        "decrypt": job.decrypt,
        "tag_size": job.tag_size,
        "segment_size": job.segment_bytes or 0,
        "nb": job.nb or DEFAULT_NB,
        "spare_bits": job.spare_bits or 0,
        "section_size": section_bytes(job),
        "first_block": job.skip_blocks or 0,
        "aad_size": len(job.aad),
        "text_size": job.size or 0,
    }


class _Message:
    def __init__(self, cipher: Cipher, job: Job) -> None:
        self._cipher, self._job, self._context = cipher, job, _context("mode")
        one_block = standard(job.algorithm) != "gost" and job.mode in ("cbc", "ofb", "cfb")
        if one_block and len(job.iv) != job.algorithm.block_size:
            raise refusal(job, Status.BAD_IV_SIZE)
        params = _Params(iv=job.iv, iv_size=len(job.iv), **parameters(job))
        self.call("init", byref(c_void_p.in_dll(_library(), c_name(job))), cipher.pointer, byref(params))

    def call(self, name: str, *args: object) -> None:
        status = getattr(_library(), f"cs_mode_{name}")(self._context.memory, *args)
        _judge(self._cipher, self._job, status)

    def _output(self, name: str, size: int, *args: object) -> bytes:
        out, written = ctypes.create_string_buffer(size + _MAX_HELD), c_size_t()
        self.call(name, out, byref(written), *args)
        return ctypes.string_at(out, written.value)

    def one_pass(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        job = self._job
        if job.mode in AUTHENTICATED:
            self.call("aad", job.aad, c_size_t(len(job.aad)))
        for chunk in chunks:
            yield self._output("update", len(chunk), bytes(chunk), c_size_t(len(chunk)))
        tag = ctypes.create_string_buffer(job.tag, job.tag_size)
        yield self._output("final", 0, tag)
        if not job.verifies:
            yield tag.raw


def _judge(cipher: Cipher, job: Job, status: int) -> None:
    cipher.raise_failure()
    if status:
        raise refusal(job, Status(status))


def check_wrap(job: Job, size: int) -> None:
    """The receiver is told whether there is padding, and would fail if that were wrong."""
    bits, block = 8 * size - (job.spare_bits or 0), 8 * job.algorithm.block_size
    if not job.decrypt and bits >= block and bool(bits % block) != bool(job.padding):
        need = "must leave out" if job.padding else "needs"
        raise CiphersliceError(f"{job.title} pads only partial blocks, so {size:,} bytes {need} --padding 2")


def _wrap(cipher: Cipher, job: Job, data: bytes) -> bytes:
    block, spare = job.algorithm.block_size, job.spare_bits or 0
    buffer, size = Secret(len(data) + 3 * block), c_size_t()
    buffer.memory.raw = data
    arguments = cipher.pointer, buffer.memory, byref(size)
    if job.decrypt:
        _judge(cipher, job, _library().cs_unwrap(*arguments, c_size_t(len(data)), c_bool(job.padding)))
        if -size.value % 8 != spare:
            raise CiphersliceError(f"the wrapped message has {size.value} bits, so it ends inside a byte")
        return buffer.memory.raw[: (size.value + 7) // 8]
    check_wrap(job, len(data))
    _judge(cipher, job, _library().cs_wrap(*arguments, c_size_t(max(8 * len(data) - spare, 0))))
    return buffer.memory.raw[: size.value]


def run(cipher: Cipher, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A block cipher's job, as `Backend.process` describes it."""
    if job.mode == "kw":
        limit = WRAP_LIMIT + 2 * job.algorithm.block_size * job.decrypt
        yield _wrap(cipher, job, gather(chunks, limit, "key wrap's input"))
        return
    message = _Message(cipher, job)
    yield from message.one_pass(chunks)
    if job.verifies:
        message.call("second_pass")
        yield from message.one_pass(chunks)


def rehearse(job: Job, length: int | None) -> None:
    """Have the C refuse a job's parameters, or a message of ``length`` bytes, without running a cipher."""
    block = job.algorithm.block_size
    if job.mode == "kw":
        if job.iv:
            raise refusal(job, Status.BAD_IV_SIZE)
        return
    job = replace(job, decrypt=False, size=1 if length is None else length, skip_blocks=None)
    message = _Message(IdleCipher(block), job)
    if length is not None and job.mode != "ccm":
        # Beyond a block, only what is left over matters.
        list(message.one_pass([bytes(min(length, block + length % block))]))


def padding(length: int, block_size: int, procedure: int) -> bytes:
    out = ctypes.create_string_buffer(block_size)
    size = _library().cs_padding(out, c_uint64(length), c_size_t(block_size), procedure)
    return out.raw[:size]


def unpad(job: Job, block: bytes) -> bytes:
    size = c_size_t()
    if status := _library().cs_unpad(byref(size), block, c_size_t(len(block))):
        raise refusal(job, Status(status))
    return block[: size.value]


class KeyedHash:
    """``hmac`` or ``kmac``, with the methods of the hash inside it. It gives one tag."""

    def __init__(self, mode: str, state: Hash, key: bytes) -> None:
        self._mode, self._state, self._context = mode, state, _context(mode)
        algorithm = state.algorithm
        functions = (address(state.function(name)) for name in ("init", "update", "final"))
        table = _Hash(ctypes.addressof(state.memory), algorithm.block_size, algorithm.digest_size, *functions)
        if self._call("init", byref(table), key, c_size_t(len(key))):
            raise CiphersliceError(f"{mode.upper()} does not take the sizes of {algorithm.name}")

    def _call(self, name: str, *args: object) -> int:
        return getattr(_library(), f"cs_{self._mode}_{name}")(self._context.memory, *args)

    def update(self, data: bytes) -> None:
        self._call("update", bytes(data), c_size_t(len(data)))

    def digest(self, *partial: int) -> bytes:
        tag = ctypes.create_string_buffer(self._state.algorithm.digest_size)
        self._call("final_bits" if partial else "final", tag, *map(c_size_t, partial))
        return tag.raw
