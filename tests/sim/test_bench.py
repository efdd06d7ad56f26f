"""The bench rejects a core that breaks any of the rules."""

import pytest
from cipherslice.sim import runner

CORE = "strumok-256-iterative"
SHUT = {"i_ready": "0", "i_valid": "0"}


@pytest.mark.parametrize(
    ("scenario", "ports", "cause"),
    [
        ("every_length", {"o_ready": "1"}, "withdrawn|expected"),
        ("every_length", {"i_keep": "i_keep | 1"}, "expected"),
        ("shortest_first", {"o_data": "o_valid ? inner_o_data : key_data"}, "while it is not valid"),
        ("shortest_first", SHUT, "hung"),
        ("zeroize_on_every_cycle", {"zeroize": "0"}, "without a whole key|no result was due|in the middle"),
    ],
)
def test_a_planted_fault(plant, scenario, ports, cause):
    failures = runner.run(plant.around(CORE, **ports), seed=1, only=scenario).failures
    assert list(failures) == [scenario]
    assert any(word in failures[scenario] for word in cause.split("|"))
