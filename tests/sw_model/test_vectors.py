"""Known answers on both C back ends, and the runner that judges them."""

import json
from dataclasses import replace

import pytest
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import vectors
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.backend import ModelBackend, ReferenceBackend
from cipherslice.sw_model.job import modes

EXAMPLES = vectors.load(vectors.EXAMPLES, with_modes=True)
UNPUBLISHED = {("gost28147", "cbc"), ("gost28147", "cfb")}
BLOCK = {"algorithm": "kuznyechik", "mode": "ecb", "key": "00" * 32, "input": "00" * 16}


@pytest.mark.parametrize("backend", [ModelBackend, ReferenceBackend])
@pytest.mark.parametrize("path", vectors.known_files(), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_case_passes(path, backend):
    for case in vectors.load(path, with_modes=True):
        assert case.judged
        assert vectors.judge(case, backend())[1] is None, case.id


def test_every_mode_has_an_example():
    wanted = {(algorithm.family, mode) for algorithm in ALGORITHMS.values() for mode in modes(algorithm)}
    assert {(case.job.algorithm.family, case.job.mode) for case in EXAMPLES} == wanted - UNPUBLISHED


@pytest.mark.parametrize("field", ["output", "tag"])
def test_one_wrong_bit_fails_a_case(field):
    cases = [case for case in EXAMPLES if getattr(case, field)]
    assert cases
    for case in cases:
        value = getattr(case, field)
        wrong = replace(case, **{field: value[:-1] + bytes([value[-1] ^ 1])})
        assert "expected" in vectors.judge(wrong, ModelBackend())[1]


def test_a_wrong_decryption_fails_a_case():
    class OneWay(ModelBackend):
        def process(self, job, chunks):
            return super().process(replace(job, decrypt=False), chunks)

    assert vectors.judge(EXAMPLES[0], OneWay())[1].startswith("decryption")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"key": "00"}, "key of 32 bytes"),
        ({"input": "00"}, "partial block"),
        ({"input": 5}, "must be a str"),
        ({"mode": "gcm"}, "unknown kuznyechik mode"),
        ({"tag": "00"}, 'has no "tag"'),
        ({"aad": "00"}, "takes no aad"),
        ({"params": {"padding": 7}}, "1, 2 or 3"),
        ({"params": {"padding": "2"}}, "must be a int"),
        ({"params": {"bits": 3}}, "last byte"),
        ({"params": {"offset": 8}}, "for stream ciphers"),
        ({"params": {"repeat": 1 << 40}}, "repeat"),
        ({"params": {"chunks": [-1]}}, "list of sizes"),
        ({"algorithm": "gost28147"}, "no default S-box set"),
        ({"params": {"sbox": "tc26-z"}}, "only plain gost28147"),
        (
            {"algorithm": "gost28147", "params": {"sbox": "custom", "sbox_rows": ["0" * 16] * 7}},
            "128 hex digits",
        ),
        ({"algorithm": "shake128", "mode": "hash", "key": ""}, "digest_bytes"),
        ({"mode": "ctr-acpkm", "iv": "00" * 8, "params": {"skip_blocks": 1 << 60}}, "sections"),
    ],
)
def test_a_malformed_case_is_named(tmp_path, change, cause):
    path = tmp_path / "cases.json"
    path.write_text(json.dumps({"cases": [BLOCK, BLOCK | {"id": "second"} | change]}))
    with pytest.raises(CiphersliceError, match=f"case second: .*{cause}"):
        vectors.load(path, with_modes=True)
