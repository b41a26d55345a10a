import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdma_core.feedback.tool_results import classify
from wdma_core.records.tools import Outcome, ToolResult


def outcome(text, status=None, **arguments):
    text = text if isinstance(text, str) else json.dumps(text)
    return classify(ToolResult(tool="tool", arguments=arguments, text=text, status=status))


@pytest.mark.parametrize(
    "text",
    [
        "Error: shelf is full",
        "ERROR - bad shelf",
        "[error] bad shelf",
        "Error 404: no such shelf",
        "Error executing tool shelve: bad shelf",
        "ValueError: shelf is full",
        "sqlite3.OperationalError: no such table: loans",
        "KeyError('shelf')",
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3',
        "An error occurred (AccessDenied) when calling the PutObject operation",
        "Failed to reserve the book",
        "Unable to parse the date",
        "HTTP 403 Forbidden",
        "404 Not Found",
        "422 Client Error: Unprocessable Entity",
        "Invalid shelf code 'Q'",
        "Member M-17 not found.",
        "Reservation failed: the book is out",
        "shelv is not a valid tool, try one of [shelve].",
        "cat: notes.txt: No such file or directory",
        "fatal: not a git repository",
        "Command exited with code 2",
        "due_date must be in the future",
        "1 validation error for shelve\nshelf\n  Field required",
        "Error: timeout must be a positive integer",
        "Error: total is 503, but paid 429",
        "Fehler: Regal ist voll",
        "错误：书架已满",
        "{'error': 'bad shelf'}",
        '"Error: bad shelf"',
        {"error": "bad shelf"},
        {"error": {"code": "bad_shelf", "message": "No such shelf"}},
        {"errors": [{"message": "bad shelf"}], "data": None},
        {"ok": False},
        {"success": False, "message": "The shelf is full"},
        {"status": "error", "message": "The shelf is full"},
        {"status": "failed", "reason": "full"},
        {"statusCode": 400, "body": "bad shelf"},
        {"isError": True, "content": [{"type": "text", "text": "full"}]},
        {"detail": "Not Found"},
        {"detail": [{"loc": ["shelf"], "msg": "Field required"}]},
        {"exit_code": 1, "stdout": "", "stderr": "full"},
        {"result": "Error: full"},
        [{"type": "text", "text": "Error: full"}],
    ],
    ids=str,
)
def test_an_error_returned_as_an_ordinary_result_is_a_failure(text):
    assert outcome(text, status="success") is Outcome.FAILURE


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "null",
        "404",
        "-3.5",
        "No results found.",
        "No errors found.",
        "Errors: 0, warnings: 2",
        "Error: none",
        "Failed: 0, passed: 31",
        "Error rate: 0.2% over the last hour",
        "Error handling in Go uses return values.",
        "Exceptional service, five stars.",
        "Invalid rows: 0",
        "Passwords must be at least twelve characters.",
        "Timeout: 30",
        "500 units in stock",
        "Booking cancelled.",
        "The log shows 'Error: disk full' at 03:00, which was fixed at 03:10.",
        {"error": None, "result": 3},
        {"error": "", "rows": []},
        {"errors": [], "data": {"book": 1}},
        {"errors": 3, "warnings": 1},
        {"ok": True, "message": "Error budget updated"},
        {"order": "A1", "status": "failed"},
        {"job": 7, "owner": "ops", "started": "03:00", "status": "failed", "error": "out of memory"},
        {"code": 404, "city": "Atlanta"},
        {"exit_code": 0, "stdout": "Error: this is only a line in a file"},
        [{"error": "disk full"}, {"error": "disk slow"}],
    ],
    ids=str,
)
def test_an_empty_result_or_one_that_only_mentions_errors_is_a_success(text):
    assert outcome(text) is Outcome.SUCCESS


@pytest.mark.parametrize(
    "text",
    [
        "TimeoutError: ",
        "httpx.ReadTimeout: no answer",
        "Request timed out after 30s",
        "Error: 500",
        "HTTP 503",
        "429 Too Many Requests",
        "Rate limit exceeded",
        "RateLimitError: slow down",
        "ConnectionError: reset by peer",
        {"error": {"type": "overloaded"}},
        {"status": 502},
    ],
    ids=str,
)
def test_a_timeout_rate_limit_or_outage_is_told_from_a_failure(text):
    assert outcome(text) is Outcome.UNAVAILABLE


def test_an_error_that_quotes_the_word_timeout_from_the_arguments_is_no_outage():
    assert outcome("Error: no page called 'timeout tuning'", page="timeout tuning") is Outcome.FAILURE


def test_an_error_status_is_a_failure_whatever_the_text():
    assert outcome("bad", status="error") is Outcome.FAILURE


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Error: not now", "refused"),
        ("User rejected the tool call for `shelve` with id 1", "error"),
        ("The call was cancelled by the user.", None),
        ("GraphInterrupt: approve?", "error"),
    ],
)
def test_a_refusal_or_interrupt_is_no_failure(text, status):
    assert outcome(text, status) is Outcome.REFUSED


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["error", "status", "detail", "ok", "code", "data", "x"]), inner)
    ),
    max_leaves=6,
)


@given(st.text() | _JSON.map(json.dumps) | _JSON.map(repr))
def test_any_result_can_be_classified_and_an_error_status_is_never_a_success(text):
    assert outcome(text) in Outcome
    assert outcome(text, status="error") is not Outcome.SUCCESS


def test_a_deeply_nested_result_is_classified():
    assert outcome("[" * 50_000) is Outcome.SUCCESS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The shelf code could not be parsed; it has two letters and a number.", Outcome.FAILURE),
        ('{"problems": [{"note": "shelf is not a known location"}]}', Outcome.FAILURE),
        ("<Reply><Reason>shelf is required</Reason></Reply>", Outcome.FAILURE),
        ("Only librarians may move reference books.", Outcome.FAILURE),
        ("Shelved. The old place is now empty.", Outcome.SUCCESS),
        ('{"shelf": "B4", "full": false}', Outcome.SUCCESS),
    ],
)
def test_a_result_with_no_label_is_judged_by_its_words(text, expected):
    assert classify(ToolResult(tool="shelve_book", arguments={"shelf": "B4"}, text=text)) is expected
