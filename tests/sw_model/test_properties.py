"""Properties of every mode, and the corners that no published example reaches."""

import hashlib
from dataclasses import replace
from itertools import pairwise

import pytest
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import message, modes
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.backend import ModelBackend, ReferenceBackend
from cipherslice.sw_model.binding import BlockCipher, Hash
from cipherslice.sw_model.job import AUTHENTICATED, MACS, Job, standard
from cipherslice.sw_model.job import modes as modes_of
from hypothesis import given, settings
from hypothesis import strategies as st

SOME = [a for a in ALGORITHMS.values() if a.family != "gost28147" or a.name.endswith("dke1")]
PAIRS = [(algorithm, mode) for algorithm in SOME for mode in modes_of(algorithm)]
KALYNAS = [algorithm for algorithm in ALGORITHMS.values() if algorithm.family == "kalyna"]
KALYNA, KUZNYECHIK = ALGORITHMS["kalyna-128-128"], ALGORITHMS["kuznyechik"]
generators = st.randoms(use_true_random=True)


def pairs(keep=lambda mode: True):
    chosen = [(algorithm, mode) for algorithm, mode in PAIRS if keep(mode)]
    return pytest.mark.parametrize(("algorithm", "mode"), chosen, ids=[f"{a.name}-{m}" for a, m in chosen])


def run(job, *chunks, backend=ModelBackend):
    return b"".join(message.run(backend(), job, chunks))


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=False))


def make_job(algorithm, mode, rng, **changes):
    size = algorithm.iv_size or algorithm.block_size
    if mode in (*MACS, "ecb", "kw", "hash"):
        size = 0
    elif standard(algorithm) == "gost" and mode.startswith("ctr"):
        size //= 2
    fields = {
        "key": rng.randbytes(
            rng.randrange(150)
            if mode == "hmac"
            else algorithm.key_size or algorithm.digest_size * (mode == "kmac")
        ),
        "iv": bytes([rng.randrange(128)]) + rng.randbytes(size - 1) if size else b"",
        "aad": rng.randbytes(rng.randrange(150) if mode in AUTHENTICATED else 0),
        "padding": 2 if mode in ("ecb", "cbc", "kw") else None,
        "section_bytes": 16 * rng.choice([1, 3, 600]) if mode == "ctr-acpkm" else None,
    }
    return Job(algorithm=algorithm, mode=mode, **fields | changes)


def split(data, rng):
    cuts = sorted(rng.choices(range(len(data) + 1), k=rng.randrange(6)))
    return [data[start:end] for start, end in pairwise([0, *cuts, len(data)])]


@pairs()
@settings(max_examples=8)
@given(rng=generators, length=st.integers(65, 300) | st.integers(8100, 8400))
def test_any_split_agrees_with_the_reference_and_decrypts(algorithm, mode, rng, length):
    job, data = make_job(algorithm, mode, rng), rng.randbytes(length % 700 | 65 if mode == "kw" else length)
    result = run(job, *split(data, rng))
    assert result == run(job, data, backend=ReferenceBackend)
    if mode not in (*MACS, "hash"):
        assert run(replace(job, decrypt=True), *split(result, rng)) == data


@pairs(lambda mode: mode in (*AUTHENTICATED, "kw"))
@settings(max_examples=20)
@given(rng=generators)
def test_one_changed_bit_releases_nothing(algorithm, mode, rng):
    job = make_job(algorithm, mode, rng)
    sealed = bytearray(job.aad + run(job, rng.randbytes(rng.randrange(65, 200, 2))))
    sealed[rng.randrange(len(sealed))] ^= 1 << rng.randrange(8)
    job, released = replace(job, decrypt=True, aad=bytes(sealed[: len(job.aad)])), bytearray()
    with pytest.raises(CiphersliceError, match=r"bad tag|bad wrap"):
        for chunk in message.run(ModelBackend(), job, [sealed[len(job.aad) :]]):
            released += chunk
    assert not released


@given(rng=generators, segment=st.integers(1, 16), blocks=st.integers(1, 16), odd=st.integers(0, 15))
def test_gost_segments_and_registers_follow_the_standard(rng, segment, blocks, odd):
    key, data = rng.randbytes(32), rng.randbytes(rng.randrange(400))
    encrypt = BlockCipher(KUZNYECHIK, key).encrypt
    for mode, size in (("ctr", 8), ("ofb", 16 * blocks), ("cfb", min(16 * blocks + odd, 256))):
        register = iv = rng.randbytes(size)
        expected = b""
        for number, start in enumerate(range(0, len(data), segment)):
            stream = encrypt(iv + number.to_bytes(8) if mode == "ctr" else register[:16])
            piece = xor(data[start : start + segment], stream)
            register = register[16:] + stream if mode == "ofb" else register[segment:] + piece
            expected += piece
        job = Job(algorithm=KUZNYECHIK, mode=mode, key=key, iv=iv, segment_bytes=segment)
        assert run(job, *split(data, rng)) == expected
        assert run(replace(job, decrypt=True), *split(expected, rng)) == data


@pytest.mark.parametrize("algorithm", KALYNAS, ids=lambda algorithm: algorithm.name)
def test_kalynas_counter_carries_through_its_lower_half_only(algorithm):
    key, half = bytes(algorithm.key_size), algorithm.block_size // 2
    cipher = BlockCipher(algorithm, key)
    for ones in range(8, 8 * half + 1, 8):
        start, upper = (1 << ones) - 2, b"\x5a" * half
        counters = [((start + n) % (1 << 8 * half)).to_bytes(half, "little") + upper for n in range(4)]
        job = Job(algorithm=algorithm, mode="ctr", key=key, iv=cipher.decrypt(counters[0]))
        assert run(job, bytes(6 * half)) == cipher.encrypt(b"".join(counters[1:]))


@pytest.mark.parametrize("algorithm", KALYNAS, ids=lambda algorithm: algorithm.name)
def test_key_wrap_gives_back_every_length_in_bits(algorithm):
    block = algorithm.block_size
    for bits in range(8 * block + 1, 16 * block, 1 + 6 * (block > 16)):
        data = ((1 << bits) - 1 << -bits % 8).to_bytes((bits + 7) // 8)
        job = Job(algorithm=algorithm, mode="kw", key=bytes(algorithm.key_size), padding=2)
        job = replace(job, spare_bits=-bits % 8 or None)
        wrapped = run(job, data)
        assert len(wrapped) == (bits // 8 + block // 2) // block * block + 2 * block
        assert run(replace(job, decrypt=True), wrapped) == data


@pytest.mark.parametrize(
    "block", [b"", bytes(16), b"\x80" * 15 + b"\x01", b"\x80\x81" + bytes(14), bytes(15) + b"\x40"]
)
def test_bad_padding_is_refused(block):
    job = Job(algorithm=KALYNA, mode="ecb", key=bytes(16))
    with pytest.raises(CiphersliceError, match="bad padding"):
        run(replace(job, decrypt=True, padding=2), run(job, block))


def test_an_unpadded_wrap_is_not_taken_for_a_padded_one():
    job = Job(algorithm=KALYNA, mode="kw", key=bytes(16))
    wrong_length = bytes(20) + (152).to_bytes(8, "little") + b"\x80" + bytes(3)
    with pytest.raises(CiphersliceError, match="bad wrap"):
        run(replace(job, decrypt=True, padding=2), run(job, wrong_length))


@pytest.mark.parametrize(("mode", "blocks"), [("ctr", 1 << 64), ("ctr-acpkm", 1 << 63)])
def test_a_counter_never_wraps(mode, blocks):
    job = Job(algorithm=KUZNYECHIK, mode=mode, key=bytes(32), iv=bytes(8), skip_blocks=blocks - 2)
    job = replace(job, section_bytes=1 << 63) if mode == "ctr-acpkm" else job
    assert len(run(job, bytes(32))) == 32
    with pytest.raises(CiphersliceError, match="so long"):
        run(job, bytes(32), b"\0")


def test_ccm_holds_its_input_to_the_promised_length():
    job = Job(algorithm=KALYNA, mode="ccm", key=bytes(16), iv=bytes(16), nb=1)
    assert len(run(job, bytes(255))) == 271
    for change, length, cause in [
        ({}, 256, "raise --nb"),
        ({"aad": bytes(256)}, 1, "raise --nb"),
        ({"size": 20}, 19, "changed while it was read"),
        ({"size": 20}, 21, "changed while it was read"),
    ]:
        with pytest.raises(CiphersliceError, match=cause):
            run(replace(job, **change), bytes(length))


def test_what_must_fit_in_memory_has_a_limit(monkeypatch):
    monkeypatch.setattr(modes, "WRAP_LIMIT", 64)
    monkeypatch.setattr(message, "CCM_MEMORY_LIMIT", 64)
    for mode, iv in (("kw", b""), ("ccm", bytes(16))):
        job = Job(algorithm=KALYNA, mode=mode, key=bytes(16), iv=iv)
        assert run(replace(job, decrypt=True), run(job, bytes(64))) == bytes(64)
        with pytest.raises(CiphersliceError, match="limit of 64"):
            run(job, bytes(80))


def test_a_digest_can_be_read_on_the_way():
    algorithm = ALGORITHMS["streebog-256"]
    state = Hash(algorithm)
    for length in range(1, 4):
        state.update(b"\xff" * 48)
        assert state.digest() == run(Job(algorithm=algorithm, mode="hash"), b"\xff" * 48 * length)


@pytest.mark.parametrize(
    "name", [name for name, algorithm in ALGORITHMS.items() if algorithm.family == "sha3"]
)
@settings(max_examples=40)
@given(rng=generators, length=st.integers(0, 345), size=st.integers(1, 600))
def test_sha3_is_hashlibs(name, rng, length, size):
    algorithm, data = ALGORITHMS[name], rng.randbytes(length)
    theirs = hashlib.new(name.replace("-", "_").replace("shake", "shake_"), data)
    job = Job(algorithm=algorithm, mode="hash", digest_bytes=size if algorithm.extendable else None)
    assert run(job, *split(data, rng)) == theirs.digest(*[size] * algorithm.extendable)


@given(rng=generators)
def test_magma_is_gost28147_with_other_byte_orders(rng):
    key, block = rng.randbytes(32), rng.randbytes(8)
    turned = b"".join(key[n : n + 4][::-1] for n in range(0, 32, 4))
    older = BlockCipher(ALGORITHMS["gost28147-tc26-z"], turned).encrypt(block[::-1])
    assert BlockCipher(ALGORITHMS["magma"], key).encrypt(block) == older[::-1]
