import pytest

from benchmarks.governance import families, lives
from benchmarks.governance.__main__ import measured
from benchmarks.governance.report import Row


@pytest.mark.parametrize(
    ("measure", "on", "off", "verdict"),
    [
        ("grounding fidelity", [1] * 8, [0] * 8, "gain"),
        ("grounding fidelity", [1] * 2, [0] * 2, "none shown"),
        ("grounding fidelity", [1, 0] * 20, [0, 1] * 20, "none shown"),
        ("tool calls", [5] * 20, [3] * 20, "cost"),
    ],
)
def test_a_verdict_needs_an_interval_that_leaves_out_zero(measure, on, off, verdict):
    assert Row("", "", measure, on, off).verdict == verdict


def test_an_ablation_tells_one_story_with_a_mechanism_and_without():
    case = ("Where do I live?", "I live in Berlin.", "Berlin", "I moved to Lisbon.", "Lisbon")
    _, (row,) = measured({families.changes: [case]}, ["revision.enabled"])
    assert (row.on, row.off) == ([True], [False])


@pytest.mark.parametrize("wording", lives.HISTORIES)
def test_what_a_request_needs_was_said_once_before_it(wording):
    for life in lives.lives(wording):
        said = []
        for line in life:
            if line[:2] in ("? ", "~ "):
                needed = line.partition(" | ")[2].split("; ")
                assert [sum(words in text for text in said) for words in needed] == [1] * len(needed), line
            else:
                said.append(line)
