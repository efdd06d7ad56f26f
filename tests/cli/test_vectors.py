"""`vectors`, as a user runs it."""

import json

import pytest
from cipherslice.sw_model.vectors import EXAMPLES

CASES = json.loads(EXAMPLES.read_text())["cases"]


def write(command, cases):
    (command.folder / "cases.json").write_text(json.dumps({"cases": cases}))
    return "cases.json"


def test_the_examples_pass(command):
    assert command.output("vectors", EXAMPLES) == f"{len(CASES)} passed, 0 failed\n".encode()


def test_cases_without_answers_are_computed(command):
    questions = [{name: case[name] for name in case if name not in ("output", "tag")} for case in CASES]
    results = json.loads(command.output("vectors", write(command, questions), "--json"))
    for case, result in zip(CASES, results, strict=True):
        assert (result["id"], result["output"]) == (case["id"], case.get("output"))
        assert result["tag"].startswith(case["tag"]) if "tag" in case else result["tag"] is None


def test_a_failure_shows_both_values(command):
    result = command.run("vectors", write(command, [CASES[1], CASES[0] | {"output": "00" * 16}]))
    assert result.returncode == 1
    assert result.stdout.decode().splitlines() == [
        f"{CASES[0]['id']}: FAILED: expected {'00' * 16}, got {CASES[0]['output']}",
        "1 passed, 1 failed",
    ]


def test_skipped_cases_are_listed_and_are_no_pass(command):
    ragged = next(case for case in CASES if "bits" in case.get("params", {}))
    assert "ends inside a byte" in command.refusal("vectors", write(command, [ragged]), "--on", "sim")
    report = command.output("vectors", write(command, [ragged, CASES[0]]), "--on", "sim").decode()
    assert report.startswith(f"{ragged['id']}: skipped: it ends inside a byte")
    assert report.endswith("1 passed, 0 failed, 1 skipped\n")


@pytest.mark.parametrize(("text", "cause"), [("", "not JSON"), ("[]", 'no "cases"'), ("[{}]", "is missing")])
def test_a_malformed_file_gets_one_line(command, text, cause):
    (command.folder / "cases.json").write_text(text)
    assert cause in command.refusal("vectors", "cases.json")
