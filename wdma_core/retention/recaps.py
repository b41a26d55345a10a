"""Answer a request that looks back: with the summaries and the formative events of its time, or with what recurs."""

import re
from datetime import datetime
from typing import NamedTuple

import numpy as np

from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.models import heads
from wdma_core.records import keys
from wdma_core.records.base import Window, local
from wdma_core.records.enums import Form
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.traits import Trait, consequence_of
from wdma_core.text.dates import MONTHS, mentioned_periods
from wdma_core.text.terms import terms_of

# These words also ask for a summary of some other text, so where the model can be asked they only open a subject.
_SUMS_UP = re.compile(
    r"\b(?:summar(?:y|ies|i[sz]e)|recap|overview|catch me up|what happened|what (?:did|have) (?:we|i) (?:been )?"
    r"(?:talk|discuss|cover|do|done|work|up to)\w{0,3})\b",
    re.IGNORECASE,
)
_ASKS_FOR_HABITS = re.compile(r"\b(?:usually|habits?|routines?|regularly|often|keeps? \w{2,12}ing)\b", re.IGNORECASE)
_MONTH = re.compile(rf"\b(?!May (?:I|we)\b)(?:{'|'.join(MONTHS).title()})\b")
_SINCE = re.compile(r"\bsince\b", re.IGNORECASE)
_SURE = 0.6
_WEIGHED, _OFFERED = 256, 4
_ON_THE_SUBJECT, _PER_SHARED_TERM = 0.25, 0.1
_OF_AN_EVENT, _OF_A_RULE, _OF_A_QUIET_DAY = 0.9, 0.8, 0.6


class Recap(NamedTuple):
    """What a request wants to look back on."""

    periods: tuple[Window, ...]
    """None stands for all of the past."""
    has_subject: bool


def asked_by(work: Work, query: Query) -> Recap | None:
    """Return the recap that a request asks for, if any."""
    if not work.policy.retention.recaps:
        return None
    readings = (each.reading for each in (query, query.alone) if each and each.reading is not None)
    chances = max(map(heads.recap, readings), key=sum, default=None)
    if not (_SUMS_UP.search(query.text) or (chances and sum(chances) >= _SURE)):
        return None
    has_subject = bool(query.speakers) or (chances is not None and chances.of_everything < _SURE)
    return Recap(_periods(query, local(query.as_of or work.now, work.zone)), has_subject)


def proposals(work: Work, query: Query, recap: Recap) -> list[Found]:
    """Return the formative events, alone or in their summaries. Where there are few, other summaries follow."""
    # What a named person did is left to search, which knows who said what.
    events = [] if query.speakers else _within(work, Trait.FORMATIVE, recap.periods)
    days = _within(work, Trait.EPISODIC, recap.periods)
    nearness = _nearness(work, query, [*events, *days])
    if recap.has_subject:
        events, days = ([each for each in group if nearness[each.id] >= _ON_THE_SUBJECT] for group in (events, days))
    days.sort(key=lambda each: (0 if recap.has_subject else consequence_of(each), nearness[each.id]), reverse=True)
    room = max(0, _OFFERED - sum(each.form is not Form.SUMMARY for each in events))
    return [
        *(Found(each, _OF_AN_EVENT + (1 - _OF_AN_EVENT) * consequence_of(each), strong=True) for each in events),
        *(Found(each, _OF_A_QUIET_DAY, strong=True) for each in days[:room]),
    ]


def habits(work: Work, query: Query) -> list[Found]:
    """Return the rules that suit a request, if it asks what recurs."""
    if not _ASKS_FOR_HABITS.search(query.text):
        return []
    rules = [each for each in neighbours.holding(work, keys.OVERVIEW, _WEIGHED) if each.form is Form.RULE]
    if query.periods:
        rules = [r for r in rules if any(r.said[0] < end and r.at >= start for start, end in query.periods)]
    nearness = _nearness(work, query, rules)
    rules.sort(key=lambda each: nearness[each.id], reverse=True)
    return [Found(each, _OF_A_RULE, strong=True) for each in rules[:_OFFERED]]


def _periods(query: Query, now: datetime) -> tuple[Window, ...]:
    """Return the times that a recap names. Here a month needs no preposition, and lies behind."""
    periods = [period for period in query.named if period[0] <= now]
    if not periods:
        months = (mentioned_periods(f"It was in {month}", now) for month in _MONTH.findall(query.text))
        periods = [(month.start, month.end) for (month,) in months]
    return ((min(periods)[0], now),) if periods and _SINCE.search(query.text) else tuple(periods)


def _within(work: Work, trait: Trait, periods: tuple[Window, ...]) -> list[Record]:
    view = work.tx.view()
    wanted = view.having(trait) & view.readable(work.scope)
    if periods:
        wanted &= np.any([view.said_within(*period) for period in periods], axis=0)
    return list(work.tx.memories.at(np.flatnonzero(wanted)[-_WEIGHED:] + view.base).values())


def _nearness(work: Work, query: Query, records: list[Record]) -> dict[str, float]:
    cosines, asked = neighbours.cosines(work, records, query.vector), set(query.terms)
    return {
        each.id: (cosines[each.id] - query.baseline) / query.span
        + _PER_SHARED_TERM * len(asked.intersection(terms_of(each.text)))
        for each in records
    }
