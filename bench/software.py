"""Cycles per byte of the bitsliced kernels, beside the table-driven libraries that Debian ships."""

import ctypes
import random
import time
import timeit
from collections.abc import Callable, Sequence
from ctypes import c_size_t
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ..support import cc
from ..support.errors import CiphersliceError
from ..sw_model import bitsliced
from ..sw_model.algorithms import Algorithm
from ..sw_model.binding import BlockCipher, Implementation

DIRECTIONS = ("encrypt", "decrypt")
SHORT_BYTES = 1 << 10
LONG_BYTES = 1 << 16
FOR_SCALE = ("aes-128", "hc-128", "hc-256", "rabbit", "salsa20", "sosemanuk")
"""AES and the eSTREAM software portfolio, in the order of ``cryptopp.cpp``."""
_SAMPLE_BYTES = 256
"""A sample has at least this many bytes, so that reading the clock does not count."""


@dataclass(frozen=True)
class Peer:
    name: str
    source: str
    flags: tuple[str, ...]
    packages: str


PEERS = {
    "kalyna": Peer(
        "Crypto++", "cryptopp.cpp", ("cryptopp.cpp", "-lcryptopp", "-lstdc++"), "g++ libcrypto++-dev"
    ),
    "kuznyechik": Peer(
        "OpenSSL GOST engine", "gost_engine.c", ("-lcrypto",), "libssl-dev libengine-gost-openssl"
    ),
}


@dataclass(frozen=True)
class Row:
    algorithm: str
    implementation: str
    cycles_per_byte: dict[str, dict[int, float]]
    """By direction, then by the bytes in one call."""
    key_cycles: float | None
    times_peer: dict[str, float]
    """By direction, on the long input; empty if the peer is missing."""


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    clock_ghz: float
    missing_peer: str | None
    """Why there is no row for the peer."""


Sample = Callable[[], float]
"""Does something once, and returns the seconds that it took."""


def _library(source: str, *flags: str) -> ctypes.CDLL:
    path = Path(__file__).with_name(source)
    return cc.load_library(path.stem, {source: path.read_text()}, ["-O2", *flags])


@cache
def _stopwatch() -> ctypes.CDLL:
    library = _library("stopwatch.c")
    for function in (library.cs_time_cycle, library.cs_time_transform, library.cs_time_init):
        function.restype = ctypes.c_double
    return library


def _advice(peer: Peer) -> str:
    return f"{peer.name} is not installed, so it was not timed (on Debian: apt install {peer.packages})"


def _peer_library(peer: Peer) -> ctypes.CDLL:
    try:
        return _library(peer.source, *peer.flags)
    except CiphersliceError as error:
        raise CiphersliceError(f"{_advice(peer)}; {error}") from None


def _peer_cipher(algorithm: Algorithm, key: bytes) -> BlockCipher:
    peer = PEERS[algorithm.family]
    library = _peer_library(peer)
    try:
        return BlockCipher(algorithm, key, Implementation(library, "peer"))
    except CiphersliceError:
        raise CiphersliceError(_advice(peer)) from None


def _sample_in_c(cipher: BlockCipher, direction: str, data: bytes) -> Sample:
    blocks, calls = len(data) // cipher.algorithm.block_size, -(-_SAMPLE_BYTES // len(data))
    arguments = cipher.memory, ctypes.create_string_buffer(data), c_size_t(blocks), c_size_t(calls)
    return partial(_stopwatch().cs_time_transform, cipher.function(direction), *arguments)


def _sample_in_python(cipher: BlockCipher, direction: str, data: bytes) -> Sample:
    timer, calls = timeit.Timer(partial(getattr(cipher, direction), data)), -(-_SAMPLE_BYTES // len(data))
    return lambda: timer.timeit(calls) / calls


def _sample_key(cipher: BlockCipher, key: bytes) -> Sample:
    arguments = cipher.memory, c_size_t(cipher.algorithm.block_size), key, c_size_t(len(key))
    return partial(_stopwatch().cs_time_init, cipher.function("init"), *arguments)


def best_times(samples: Sequence[Sample], seconds: float) -> dict[Sample, float]:
    """The least time of each. They take turns, so that a change in the machine's load touches all alike."""
    best = dict.fromkeys(samples, float("inf"))
    deadline = time.monotonic() + seconds
    while True:
        for sample in samples:
            # The first run refills the caches and predictors that the other samples have used.
            best[sample] = min(best[sample], sample(), sample())
        if time.monotonic() >= deadline:
            return best


def measure(algorithm: Algorithm, word_sizes: Sequence[int], seconds: float) -> Result:
    """Time the kernels at these word sizes, the default one through Python, and the peer."""
    if algorithm.family not in bitsliced.FAMILIES:
        raise CiphersliceError(f"{algorithm.name} has no bitsliced kernel to time")
    widest = bitsliced.widest_word()
    generator = random.Random(1)
    key, data = generator.randbytes(algorithm.key_size), generator.randbytes(LONG_BYTES)

    def kernel(bits: int) -> BlockCipher:
        return BlockCipher(algorithm, key, bitsliced.implementation(algorithm.family, bits))

    kernels = {f"{bits}-bit words" + " (lowered)" * (bits > widest): kernel(bits) for bits in word_sizes}
    entrants = {name: (cipher, _sample_in_c) for name, cipher in kernels.items()}
    entrants[f"{widest}-bit words from Python"] = kernel(widest), _sample_in_python
    peer, missing_peer = PEERS[algorithm.family].name, None
    try:
        entrants[peer] = _peer_cipher(algorithm, key), _sample_in_c
    except CiphersliceError as error:
        missing_peer = str(error)

    reference = BlockCipher(algorithm, key)
    expected = reference.encrypt(data), reference.decrypt(data)
    for name, (cipher, _) in entrants.items():
        if (cipher.encrypt(data), cipher.decrypt(data)) != expected:
            raise CiphersliceError(f"{algorithm.name} on {name} differs from the reference")

    sizes = algorithm.block_size, SHORT_BYTES, LONG_BYTES
    calls = {
        (name, direction, size): sampler(cipher, direction, data[:size])
        for name, (cipher, sampler) in entrants.items()
        for direction in DIRECTIONS
        for size in sizes
    }
    keys = {name: _sample_key(cipher, key) for name, cipher in kernels.items()}
    one_cycle = partial(_stopwatch().cs_time_cycle)
    best = best_times([one_cycle, *calls.values(), *keys.values()], seconds)

    def per_byte(name: str, direction: str, size: int = LONG_BYTES) -> float:
        return best[calls[name, direction, size]] / best[one_cycle] / size

    rows = [
        Row(
            algorithm.name,
            name,
            {way: {size: per_byte(name, way, size) for size in sizes} for way in DIRECTIONS},
            best[keys[name]] / best[one_cycle] if name in keys else None,
            {way: per_byte(peer, way) / per_byte(name, way) for way in DIRECTIONS if peer in entrants},
        )
        for name in entrants
    ]
    return Result(rows, 1e-9 / best[one_cycle], missing_peer)


def for_scale(seconds: float) -> list[Row]:
    """Crypto++'s other ciphers, encrypting. A block is 16 bytes for them all."""
    peer, samples = PEERS["kalyna"], dict[tuple[str, int], Sample]()
    library = _peer_library(peer)
    library.peer_other.restype = ctypes.c_void_p
    for number, name in enumerate(FOR_SCALE):
        cipher = ctypes.c_void_p(library.peer_other(number))
        for size in (16, SHORT_BYTES, LONG_BYTES):
            arguments = (
                cipher,
                ctypes.create_string_buffer(size),
                c_size_t(size),
                c_size_t(-(-_SAMPLE_BYTES // size)),
            )
            samples[name, size] = partial(
                _stopwatch().cs_time_transform, library.peer_other_encrypt, *arguments
            )
    one_cycle = partial(_stopwatch().cs_time_cycle)
    best = best_times([one_cycle, *samples.values()], seconds)
    rows = {name: Row(name, peer.name, {"encrypt": {}}, None, {}) for name in FOR_SCALE}
    for (name, size), sample in samples.items():
        rows[name].cycles_per_byte["encrypt"][size] = best[sample] / best[one_cycle] / size
    return list(rows.values())
