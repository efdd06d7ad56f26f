"""The bitsliced kernels against the reference, through the binding."""

import random
import warnings
from dataclasses import replace

import pytest
from cipherslice.networks import store
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import bitsliced
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.backend import ModelBackend, ReferenceBackend
from cipherslice.sw_model.binding import BlockCipher
from cipherslice.sw_model.job import Job
from cipherslice.sw_model.message import run
from hypothesis import given, settings
from hypothesis import strategies as st

CIPHERS = [algorithm for algorithm in ALGORITHMS.values() if algorithm.family in bitsliced.FAMILIES]
every_cipher = pytest.mark.parametrize("algorithm", CIPHERS, ids=lambda algorithm: algorithm.name)


@pytest.fixture(scope="module", params=bitsliced.WORD_BITS)
def bits(request):
    if request.param > (widest := bitsliced.widest_word()):
        warnings.warn(f"this processor runs {request.param}-bit words lowered to {widest} bits", stacklevel=1)
    return request.param


def pair(algorithm, key, bits):
    return BlockCipher(algorithm, key, bitsliced.implementation(algorithm.family, bits)), BlockCipher(
        algorithm, key
    )


@every_cipher
def test_every_number_of_blocks_up_to_two_batches(algorithm, bits):
    generator = random.Random(bits)
    kernel, reference = pair(algorithm, generator.randbytes(algorithm.key_size), bits)
    size = algorithm.block_size
    plain = generator.randbytes(2 * 16 * bits + 12 * size)
    cipher = reference.encrypt(plain)
    for length in range(0, len(plain) + 1, size):
        assert kernel.encrypt(plain[:length]) == cipher[:length]
        assert kernel.decrypt(cipher[:length]) == plain[:length]


def words(size):
    """Bytes that are rich in the all-zero and all-one words that make carries run."""
    word = st.sampled_from([bytes(8), b"\xff" * 8]) | st.binary(min_size=8, max_size=8)
    return st.lists(word, min_size=size // 8, max_size=size // 8).map(b"".join)


@every_cipher
@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(data=st.data())
def test_any_key_and_blocks(algorithm, bits, data):
    kernel, reference = pair(algorithm, data.draw(words(algorithm.key_size)), bits)
    block = data.draw(words(algorithm.block_size))
    for message in (block, block * 20):
        assert kernel.encrypt(message) == reference.encrypt(message)
        assert kernel.decrypt(message) == reference.decrypt(message)


@pytest.mark.parametrize(
    ("name", "block_size", "key_size"),
    [
        *(("kalyna-128-128", *sizes) for sizes in [(8, 8), (16, 24), (16, 64), (32, 16), (64, 128), (0, 0)]),
        *(("kuznyechik", *sizes) for sizes in [(16, 16), (32, 32)]),
    ],
)
def test_other_sizes_are_refused(name, block_size, key_size):
    algorithm = replace(ALGORITHMS[name], block_size=block_size, key_size=key_size)
    with pytest.raises(CiphersliceError, match="does not have the sizes"):
        BlockCipher(algorithm, bytes(key_size), bitsliced.implementation(algorithm.family))


@every_cipher
@pytest.mark.parametrize("decrypt", [False, True])
def test_the_model_runs_the_kernels_and_the_reference_does_not(algorithm, decrypt):
    generator = random.Random(2)
    job = Job(algorithm=algorithm, mode="ecb", decrypt=decrypt, key=generator.randbytes(algorithm.key_size))
    chunks = [generator.randbytes(length) for length in (5, 123, 0, 9000, 88)]
    backends = ModelBackend(), ReferenceBackend()
    model, reference = (b"".join(run(backend, job, chunks)) for backend in backends)
    assert model == reference
    ciphers = (BlockCipher(algorithm, job.key, backend.implementation(algorithm)) for backend in backends)
    names = [cipher.function("encrypt").__name__ for cipher in ciphers]
    assert names == [f"cs_bs_{algorithm.family}_encrypt", f"cs_{algorithm.family}_encrypt"]


def test_a_wrong_network_is_not_built_in(tmp_path, monkeypatch):
    (tmp_path / "pi.gates.net").write_text(store.path("pi-inv").read_text())
    monkeypatch.setenv(store.OVERRIDE_VARIABLE, str(tmp_path))
    with pytest.raises(CiphersliceError, match=r"pi\.gates\.net: the network maps"):
        bitsliced.sources("kuznyechik", 64)


@pytest.mark.parametrize(
    ("family", "word_bits", "cause"), [("strumok", 64, "cipher"), ("kalyna", 48, "word size")]
)
def test_an_unknown_kernel_is_named(family, word_bits, cause):
    with pytest.raises(CiphersliceError, match=f"unknown .*{cause}"):
        bitsliced.implementation(family, word_bits)
