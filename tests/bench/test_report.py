"""The report, and questions put to the recorded rows."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from cipherslice.bench import plots, report, rows
from hypothesis import given
from hypothesis import strategies as st

RECORDED = [row | {"stale": False} for row in rows.load()]
SMALL = next(row for row in rows.load() if (row["core"], row["target"]) == ("strumok-256-compact", "ice40"))


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9))))
def test_the_front_is_what_nothing_beats(points):
    unbeaten = {p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)}
    assert plots.pareto(points) == sorted(unbeaten)


def test_every_row_is_in_every_format_with_its_method():
    files = report.files(RECORDED)
    lines = list(csv.DictReader(io.StringIO(files["results.csv"])))
    assert [(line["core"], float(line["mbps"])) for line in lines] == [
        (row["core"], row["mbps"]) for row in RECORDED
    ]
    for line, row in zip(lines, RECORDED, strict=True):
        assert row["core"] in files["results.tex"]
        assert all(
            text in files["index.html"] for text in (row["core"], row["device"], row["tools"]["yosys"])
        )
        if line["mbps_40"]:
            # 1,500 bytes end inside a block, so they can be slower than 576.
            # A lone packet saves a compact core's idle cycle between blocks, and rates are rounded.
            for size in (576, 1500):
                most = row["mbps"] * (1 + 1 / row["packet_cycles"][str(size)]) + 0.1
                assert float(line["mbps_40"]) < float(line[f"mbps_{size}"]) <= most
    for name in (name for name in files if name.endswith(".svg")):
        assert f'src="{name}"' in files["index.html"]
        ElementTree.fromstring(files[name])
    words = " ".join(ElementTree.fromstring(files["ecp5-6.svg"]).itertext())
    assert all(text in words for text in ("LFE5U-85F", "CABGA381", "seeds", "nextpnr 0.11", "Helsing02"))
    assert "synth_ecp5" in words
    assert " ".join(ElementTree.fromstring(files["asic.svg"]).itertext()).count("dfflibmap") == 1


def test_a_row_of_other_verilog_is_stale():
    older = SMALL | {"sources_sha256": "older"}
    marked = report.marked(
        [older, older | {"verilog_sha256": "older", "sbox": "table", "device": "=<b>$_a_b$"}]
    )
    assert [row["stale"] for row in marked] == [False, True]
    files = report.files(marked)
    assert files["index.html"].count("(stale)") == files["results.tex"].count("(stale)") == 2
    assert "<b>" not in files["index.html"]
    assert ",=" not in files["results.csv"]


def test_the_fastest_kalyna_under_5000_luts(command):
    found = json.loads(command.output("list", "Kalyna", "--target", "ecp5", "--max-luts", "5,000", "--json"))
    fitting = [
        row for row in RECORDED if "kalyna" in row["core"] and row["speed"] == 6 and row["luts"] <= 5000
    ]
    assert [row["mbps"] for row in found] == sorted((row["mbps"] for row in fitting), reverse=True) != []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("kalina", "unknown core"),
        ("--max-luts 9", "needs --target"),
        ("--target ecp5 --max-luts 9", "no recorded row"),
        ("--target asic --max-luts 9", "for an FPGA"),
    ],
)
def test_a_question_with_no_answer(command, words, cause):
    assert cause in command.refusal("list", *words.split())
