"""What `bench software` reports. No test here judges a speed."""

import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from cipherslice.bench import software
from cipherslice.cli.main import main
from cipherslice.support.errors import CiphersliceError
from cipherslice.sw_model import algorithms, bitsliced
from cipherslice.sw_model.binding import BlockCipher

QUICK = ["--seconds", "0", "--word-bits", "64"]


@pytest.fixture
def without_peers(monkeypatch):
    for family, peer in software.PEERS.items():
        monkeypatch.setitem(software.PEERS, family, replace(peer, flags=("-lno-such-library",)))


def test_the_least_time_of_each_sample_is_kept():
    times = itertools.chain([5, 4, 1], itertools.repeat(9))
    varying, steady = times.__next__, lambda: 7
    assert software.best_times([varying, steady], seconds=0) == {varying: 4, steady: 7}


def test_a_missing_peer_is_named_and_the_rest_is_timed(without_peers, capsys):
    assert main(["bench", "software", "kalyna-128/128", "kalyna-512/512", *QUICK]) == 0
    table, notes = capsys.readouterr()
    assert table.count("64-bit words  ") == 2
    assert table.count("from Python") == 2
    assert "Crypto++" not in table
    (note,) = notes.splitlines()
    assert "Crypto++ is not installed" in note
    assert "libcrypto++-dev" in note


def test_figures_are_times_divided_by_the_cycle_and_the_length(without_peers, monkeypatch):
    # The cycle is the first sample.
    monkeypatch.setattr(software, "best_times", lambda all, _: dict.fromkeys(all, 1e-6) | {all[0]: 5e-10})
    result = software.measure(algorithms.find("kuznyechik"), [64], 0)
    assert result.clock_ghz == pytest.approx(2)
    row = result.rows[0]
    assert row.cycles_per_byte["decrypt"] == pytest.approx({size: 2000 / size for size in (16, 1024, 65536)})
    assert row.key_cycles == pytest.approx(2000)
    assert row.times_peer == {}


def test_a_word_wider_than_the_processor_is_marked(without_peers, monkeypatch):
    monkeypatch.setattr(bitsliced, "widest_word", lambda: 32)
    rows = software.measure(algorithms.find("kuznyechik"), [64], 0).rows
    assert [row.implementation for row in rows] == ["64-bit words (lowered)", "32-bit words from Python"]


def test_a_wrong_answer_is_not_timed(monkeypatch):
    monkeypatch.setattr(software, "_peer_cipher", lambda algorithm, key: BlockCipher(algorithm, key[::-1]))
    with pytest.raises(CiphersliceError, match="GOST engine differs from the reference"):
        software.measure(algorithms.find("kuznyechik"), [64], 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["streebog-256"], "no bitsliced kernel"),
        (["kuznechik"], "did you mean kuznyechik"),
        (["--seconds", "-1"], "--seconds"),
        (["--seconds", "nan"], "--seconds"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys):
    assert main(["bench", "software", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.full
def test_every_cipher_is_timed_beside_its_peer(capsys):
    assert main(["bench", "software", "--json", *QUICK]) == 0
    output, notes = capsys.readouterr()
    assert notes == ""
    rows = {(row["algorithm"], row["implementation"]): row for row in json.loads(output)}
    for name in software.FOR_SCALE:
        assert 0.05 < rows[name, "Crypto++"]["cycles_per_byte"]["encrypt"]["65536"] < 50
    for algorithm in algorithms.ALGORITHMS.values():
        if algorithm.family in software.PEERS:
            ours, peer = rows[algorithm.name, "64-bit words"], software.PEERS[algorithm.family].name
            theirs = rows[algorithm.name, peer]
            for direction in software.DIRECTIONS:
                slow, fast = (row["cycles_per_byte"][direction]["65536"] for row in (theirs, ours))
                assert ours["times_peer"][direction] == pytest.approx(slow / fast)


@pytest.mark.full
def test_openssl_without_the_engine_is_reported(tmp_path):
    program = "import sys; from cipherslice.cli.main import main; sys.exit(main())"
    result = subprocess.run(
        [sys.executable, "-c", program, "bench", "software", "kuznyechik", *QUICK],
        env=os.environ | {"OPENSSL_ENGINES": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stderr.endswith("libengine-gost-openssl)\n")
    assert "GOST engine" not in result.stdout
