"""What a recovery teaches, in words."""

import pytest

from wdma_core.feedback.tasks import Step
from wdma_core.lessons.conditions import condition_of, signature
from wdma_core.lessons.recoveries import resolutions
from wdma_core.lessons.rules import advice, follows
from wdma_core.records.tools import Outcome


def call(arguments, text="ok", tool="tool"):
    outcome = Outcome.FAILURE if text.startswith("Error") else Outcome.SUCCESS
    return Step(role="tool", tool=tool, arguments=arguments, text=text, outcome=outcome)


def rules(*steps):
    numbered = tuple(step.but(batch=number) for number, step in enumerate(steps))
    return [found.rule for found in resolutions(numbered) if found.rule]


RECOVERIES = [
    ({"due": "3 May"}, "bad date", {"due": "2031-05-03"}, "give due as YYYY-MM-DD"),
    ({"due": "2031-05-03"}, "bad date", {"due": "03/05/2031"}, "give due as DD/MM/YYYY"),
    ({"due": "2031-05-03"}, "bad date", {"due": "05/03/2031"}, "give due as MM/DD/YYYY"),
    ({"at": "2031-05-03T10:00"}, "naive", {"at": "2031-05-03T10:00Z"}, "give at as an ISO 8601 time with a time zone"),
    ({"sku": "ab-12"}, "unknown sku", {"sku": "AB-12"}, "give sku in upper case"),
    ({"plate": "AB 123"}, "bad plate", {"plate": "AB123"}, "give plate in upper case, without spaces or punctuation"),
    ({"slug": "My Post"}, "bad slug", {"slug": "my-post"}, "give slug in lower case, with hyphens between words"),
    ({"staff": "42"}, "no such staff", {"staff": "00042"}, "give staff as 5 digits, padded with zeros"),
    ({"country": "Norway"}, "bad country", {"country": "NO"}, "give country as a 2-letter upper-case code"),
    ({"count": "3"}, "bad type", {"count": 3}, "give count as a whole number"),
    ({"zip": 1234}, "bad type", {"zip": "1234"}, "give zip as a string"),
    ({"tags": "red"}, "bad tags", {"tags": ["red"]}, "give tags as a list"),
    ({"order": "8812"}, "no such order", {"order": "ORD-8812"}, "start order with 'ORD-'"),
    ({"channel": "#ops"}, "no channel", {"channel": "ops"}, "give channel without the leading '#'"),
    ({"city": "Lisbon"}, "add a country", {"city": "Lisbon,PT"}, "give city with a further part after a comma"),
    ({"file": "plan"}, "no such file", {"file": "plan.md"}, "end file with '.md'"),
    ({"sum": 12.5}, "bad sum", {"sum": 1250}, "give sum in the tool's own unit, that is, multiplied by 100"),
    ({"limit": 500}, "limit must be at most 50", {"limit": 50}, "keep limit at 50 or less"),
    ({"limit": 500}, "limit of 500 exceeds maximum 50", {"limit": 20}, "keep limit at 50 or less"),
    ({"ids": [1, 2, 3]}, "at most 2 ids", {"ids": [1, 2]}, "send at most 2 entries in ids per call"),
    ({"note": "a b " * 9}, "note is longer than 20", {"note": "a b"}, "keep note within 20 characters"),
    ({"level": "urgent"}, "bad level", {"level": "high"}, "set level to 'high', not 'urgent'"),
    ({"a": 1}, "units is required", {"a": 1, "units": "metric"}, "also pass units ('metric' was accepted)"),
    ({"a": 1}, "needs a name", {"a": 1, "name": "Ines"}, "also pass name"),
    ({"a": 1, "colour": "x"}, "unexpected colour", {"a": 1}, "leave out colour"),
    ({"town": "Oslo"}, "unexpected keyword", {"place": "Oslo"}, "name the argument place, not town"),
    (
        {"shares": [{"part": 50}, {"part": 40}]},
        "parts come to 90, not 100",
        {"shares": [{"part": 50}, {"part": 50}]},
        "make shares[].part add up to exactly the figure that the tool expects",
    ),
    (
        {"due": "3 May", "title": "Pay rent", "list": "home"},
        "due is not a date",
        {"due": "2031-05-03", "title": "Rent", "list": "chores"},
        "give due as YYYY-MM-DD",
    ),
]


@pytest.mark.parametrize(("wrong", "error", "right", "expected"), RECOVERIES)
def test_a_recovery_is_put_as_advice(wrong, error, right, expected):
    [rule] = rules(call(wrong, f"Error: {error}"), call(right))
    assert advice(rule) == expected


@pytest.mark.parametrize(("wrong", "error", "right", "expected"), RECOVERIES)
def test_a_rule_never_takes_its_own_wrong_call_for_right_or_its_right_call_for_wrong(wrong, error, right, expected):
    [rule] = rules(call(wrong, f"Error: {error}"), call(right))
    assert follows(rule, call(wrong), []) is not True
    assert follows(rule, call(right), []) is not False


def test_a_guessed_value_that_another_tool_supplied_teaches_to_look_it_up():
    lookup = call({"name": "Ines"}, '{"member": "M-9913"}', tool="find_member")
    [rule] = rules(call({"member": "Ines"}, "Error: no such member"), lookup, call({"member": "M-9913"}))
    assert advice(rule) == "call find_member first and take member from its result"


def test_a_destructive_tool_is_never_advised_as_a_lookup():
    removal = call({"loan": 1}, '{"member": "M-9913"}', tool="delete_loan")
    [rule] = rules(call({"member": "M-1"}, "Error: no such member"), removal, call({"member": "M-9913"}))
    assert "delete_loan" not in advice(rule)


def test_the_same_call_working_after_another_teaches_the_order():
    [rule] = rules(call({"a": 1}, "Error: vault is locked"), call({}, tool="unlock_vault"), call({"a": 1}))
    assert advice(rule) == "call unlock_vault first"


def test_a_retired_tool_teaches_its_successor():
    [rule] = rules(call({"q": "moss"}, "Error: this endpoint is deprecated"), call({"q": "moss"}, tool="search_v2"))
    assert advice(rule) == "call search_v2 instead"


def test_a_plain_retry_teaches_nothing():
    assert rules(call({"a": 1}, "Error: hiccup"), call({"a": 1})) == []


def test_another_tool_doing_another_job_is_no_recovery():
    assert rules(call({"a": 1}, "Error: bad a"), call({"b": 2}, tool="other")) == []


def test_a_call_for_something_else_in_a_later_turn_is_no_recovery():
    asked = Step(role="user", text="And in Oslo?")
    assert rules(call({"city": "Atlantis"}, "Error: no such city"), asked, call({"city": "Oslo"})) == []


def test_a_call_made_side_by_side_is_no_recovery():
    assert resolutions((call({"due": "3 May"}, "Error: bad date"), call({"due": "2031-05-03"}))) == []


@pytest.mark.parametrize(
    ("error", "arguments", "expected"),
    [
        ("Error: Ines Roth owes $1,204.50 on L-77", {"who": "Ines Roth"}, "[who] owes [number] on [value]"),
        ('{"error": {"message": "no route to a@b.example"}}', {}, "no route to [address]"),
        ("Error: ValueError('use ISO 8601')\n Please fix your mistakes.", {}, "use ISO 8601"),
        ("Traceback (most recent call last):\n  File 'a.py', line 3\nKeyError: shelf", {}, "shelf"),
        ("Error: size must be at most 50, got 200", {"size": 200}, "size must be at most 50, got [number]"),
        ("404 Not Found: no shelf 404", {}, "404 Not Found: no shelf [number]"),
        ("Error: amount exceeds balance of 310", {}, "amount exceeds balance of [number]"),
        (
            "1 validation error for f\ncount\n  Input should be a valid integer [type=int_parsing, input_value='x']\n"
            "    For further information visit https://docs.example/int",
            {},
            "count Input should be a valid integer",
        ),
    ],
)
def test_a_condition_keeps_the_fault_and_drops_ids_and_amounts(error, arguments, expected):
    assert condition_of(error, arguments) == expected


def test_one_fault_has_one_signature_whatever_its_values():
    one = condition_of("Error: no copy of Dune left (0 of 3)", {"title": "Dune"})
    other = condition_of("Error: No copy of The Hobbit left (0 of 12).", {"title": "the hobbit"})
    assert signature(one) == signature(other)


def test_a_doubtful_success_is_a_failure_only_once_it_is_put_right():
    doubtful = call({"due": "3 May"}, "We go by numbers here.").but(doubt=0.4)
    assert list(map(advice, rules(doubtful, call({"due": "2031-05-03"})))) == ["give due as YYYY-MM-DD"]
    assert rules(doubtful, call({"due": "4 May"})) == []
    assert rules(doubtful, call({"due": "2031-05-03"}).but(doubt=0.4)) == []


def test_a_value_at_the_start_of_a_line_was_looked_up_too():
    lookup = call({}, "members\nM-9913", tool="list_members")
    [rule] = rules(call({"member": "Ines"}, "Error: no such member"), lookup, call({"member": "M-9913"}))
    assert advice(rule) == "call list_members first and take member from its result"
