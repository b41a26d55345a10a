from datetime import UTC, datetime

import pytest

from wdma_core.text.dates import mentioned_periods
from wdma_core.text.questions import asks_about_past

SATURDAY = datetime(2024, 3, 9, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("I adopted a ferret yesterday", "2024-03-08", "2024-03-09"),
        ("the day before yesterday", "2024-03-07", "2024-03-08"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-09"),
        ("on Oct. 3rd, 2021", "2021-10-03", "2021-10-04"),
        ("at 2023-11-02T10:00:00Z", "2023-11-02", "2023-11-03"),
        ("on 25/12/2023", "2023-12-25", "2023-12-26"),
        ("Where did she work in May?", "2023-05-01", "2023-06-01"),
        ("I will move in December", "2024-12-01", "2025-01-01"),
        ("in July 2022", "2022-07-01", "2022-08-01"),
        ("back in 2019", "2019-01-01", "2020-01-01"),
        ("last week", "2024-02-26", "2024-03-04"),
        ("last weekend", "2024-03-02", "2024-03-04"),
        ("next month", "2024-04-01", "2024-05-01"),
        ("last Friday", "2024-03-08", "2024-03-09"),
        ("It is due on Friday", "2024-03-15", "2024-03-16"),
        ("two months ago", "2024-01-01", "2024-02-01"),
        ("in 3 days", "2024-03-12", "2024-03-13"),
        ("for the next two weeks", "2024-03-09", "2024-03-24"),
        ("last summer", "2023-06-01", "2023-09-01"),
        ("on February 29", "2024-02-29", "2024-03-01"),
    ],
)
def test_a_date_resolves_against_when_it_was_said(text, start, end):
    (period,) = mentioned_periods(text, SATURDAY)
    assert (str(period.start.date()), str(period.end.date())) == (start, end)


@pytest.mark.parametrize(
    "text", ["This may work", "I row every Sunday", "on Sundays", "31 February 2024", "03/04/2024", "port 2020"]
)
def test_what_names_no_one_period_is_left_alone(text):
    assert mentioned_periods(text, SATURDAY) == []


def test_a_span_points_at_the_words():
    text = "İzmir was fun last week."
    (period,) = mentioned_periods(text, SATURDAY)
    assert text[slice(*period.span)] == "last week"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Where did I live before Lisbon?", True),
        ("Where did Maren work in May?", True),
        ("What was my old address?", True),
        ("Where did I use to work?", True),
        ("How has my budget changed?", True),
        ("Where do I live?", False),
        ("What did I say my address is?", False),
        ("Which tool is used to deploy?", False),
        ("What should I do before the trip?", False),
    ],
)
def test_a_question_about_the_past_is_told_from_one_about_now(query, expected):
    assert asks_about_past(query) is expected
