"""Known answers on the simulated boards, and what the cores gain there."""

import hashlib
import json
from contextlib import closing

import pytest
from cipherslice.bench import mcu
from cipherslice.boards import definitions, simulated
from cipherslice.sw_model import message, vectors
from cipherslice.sw_model.algorithms import ALGORITHMS
from cipherslice.sw_model.job import Job


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("name", "cores", "stride"),
    [
        ("icebreaker", [], 25),
        ("ulx3s", [], 150),
        full("icebreaker", [], 1),
        full("ulx3s", [], 1),
        *(
            full("icebreaker", [f"{algorithm}-compact"], 1)
            for algorithm in ("kuznyechik", "strumok-256", "streebog", "kupyna-256", "sha3-256")
        ),
        full("colorlight", ["magma-iterative", "gost28147-ua-dke1-iterative"], 1),
    ],
    ids=str,
)
def test_known_answers(name, cores, stride):
    """Every example of our own, and one in ``stride`` of any others."""
    own, *others = (vectors.load(path, with_modes=True) for path in vectors.known_files())
    with closing(simulated.on_soc(definitions.find(name, cores))) as board:
        cases = map(vectors.for_hardware, [*own, *[case for cases in others for case in cases][::stride]])
        cases = [case for case in cases if isinstance(case, vectors.Case)]
        cases = [case for case in cases if case.job.algorithm.name in board.about["algorithms"]]
        assert {case.job.algorithm.name for case in cases} == set(board.about["algorithms"])
        for case in cases:
            assert vectors.judge(case, board)[1] is None, case.id


@pytest.mark.full
def test_shake_gives_any_length():
    with closing(simulated.on_soc(definitions.find("icebreaker", ["shake256-compact"]))) as board:
        for size in (1, 136, 137, 272, 700):
            job = Job(algorithm=ALGORITHMS["shake256"], mode="hash", digest_bytes=size)
            assert b"".join(message.run(board, job, [b"abc"])) == hashlib.shake_256(b"abc").digest(size)


def test_a_core_beats_the_software(command):
    words = "bench", "mcu", "kalyna-128/128", "--board", "icebreaker", "--level", "s", "--json"
    *software, hardware = json.loads(command.output(*words))
    assert [row["code"] for row in software] == ["small", "tables", "bitsliced"]
    assert software[0]["code_bytes"] < 8192 < software[1]["code_bytes"]
    assert (
        hardware["gain"]
        == min(row["cycles_per_byte"] for row in software) / hardware["cycles_per_byte"]
        >= 10
    )


@pytest.mark.full
def test_every_gain_is_as_required(command):
    gains = [
        row
        for row in json.loads(command.output("bench", "mcu", "--level", "2", "--level", "s", "--json"))
        if row["gain"]
    ]
    assert len(gains) == len(mcu.BOARDS) * len(mcu.ALGORITHMS)
    for row in gains:
        assert row["gain"] >= (2 if row["algorithm"] in ("strumok-256", "sha3-256") else 10), row
        assert (row["cpu"], row["algorithm"]) != ("VexRiscv", "streebog-256") or row["cycles_per_byte"] <= 4
