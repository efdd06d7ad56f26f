"""`--on sim`: every known answer on the RTL, and real lengths against the model."""

import random
from contextlib import closing
from dataclasses import replace

import pytest
from cipherslice.sim.backend import SimBackend
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import message, vectors
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.backend import ModelBackend
from cipherslice.sw_model.job import Job

QUICK = ("kalyna-128-128", "strumok-256", "streebog-256", "magma", "shake128")
NAMES = sorted(
    {
        case.job.algorithm.name
        for path in vectors.known_files()
        for case in vectors.load(path, with_modes=True)
    }
)
KALYNA = ALGORITHMS["kalyna-128-128"]
GCM = Job(algorithm=KALYNA, mode="gcm", key=bytes(range(16)), iv=bytes(16), aad=b"header", tag_bytes=12)


def run(backend, job, *chunks):
    return b"".join(message.run(backend, job, chunks))


def judge_all(name, profile, paths):
    cases = [vectors.for_hardware(case) for path in paths for case in vectors.load(path, with_modes=True)]
    cases = [case for case in cases if isinstance(case, vectors.Case) and case.job.algorithm.name == name]
    assert cases
    with closing(SimBackend(profile)) as backend:
        for case in cases:
            assert vectors.judge(case, backend)[1] is None, case.id


@pytest.fixture(scope="module")
def backend():
    with closing(SimBackend()) as backend:
        yield backend


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.full) for name in NAMES]
)
def test_every_known_answer(name):
    judge_all(name, "iterative", vectors.known_files())


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("kuznyechik", "compact"),
        ("kupyna-256", "compact"),
        pytest.param("kalyna-128-128", "looped-x2", marks=pytest.mark.full),
        pytest.param("strumok-512", "compact", marks=pytest.mark.full),
        pytest.param("streebog-512", "compact", marks=pytest.mark.full),
    ],
)
def test_the_examples_on_other_port_widths(name, profile):
    judge_all(name, profile, [vectors.EXAMPLES])


def test_a_long_message_in_odd_chunks(backend):
    data = random.Random(1).randbytes(20_001)
    sealed = run(backend, GCM, data[:7], b"", data[7:9000], data[9000:])
    assert sealed == run(ModelBackend(), GCM, data)
    assert run(backend, replace(GCM, decrypt=True), sealed) == data


def test_the_hardware_releases_nothing_for_a_bad_tag(backend):
    sealed, released = run(backend, GCM, bytes(100)), bytearray()
    with pytest.raises(CiphersliceError, match="bad tag"):
        for chunk in message.run(backend, replace(GCM, decrypt=True), [b"!" + sealed[1:]]):
            released += chunk
    assert not released
    assert run(backend, replace(GCM, decrypt=True), sealed) == bytes(100)


def test_the_hardwares_own_refusal_is_reported(backend):
    job = Job(algorithm=KALYNA, mode="xts", key=bytes(16), iv=bytes(16))
    with pytest.raises(CiphersliceError, match="refused this xts message"):
        list(backend.process(job, [bytes(15)]))


@pytest.mark.parametrize(
    ("profile", "cause"), [("loped", "did you mean looped"), ("iterative-enc", "cannot decrypt in ecb")]
)
def test_a_profile_that_cannot_do_the_job(profile, cause):
    job = Job(algorithm=KALYNA, mode="ecb", key=bytes(16), decrypt=True)
    with pytest.raises(CiphersliceError, match=cause):
        run(SimBackend(profile), job, bytes(16))
