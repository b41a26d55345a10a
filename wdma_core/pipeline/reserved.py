"""What may enter a context though search did not find it: critical memories, alerts and overviews."""

from collections.abc import Iterator, Sequence

from wdma_core.critical.classifier import shipped
from wdma_core.critical.recognition import situations_of
from wdma_core.feedback import events
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.enums import Feedback, Form
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.retention import Critical
from wdma_core.retention.summaries import asks_for_overview
from wdma_core.text.terms import terms_of

_MOST_ALERTS = 32
_OVERVIEWS_WEIGHED, _OVERVIEWS_OFFERED = 256, 4
_CRITICAL_WEIGHED = 48
_GUESSED = 0.55
_RELEVANCE = {Critical.SAFETY: 0.7, Critical.CONSTRAINT: 0.6}


def proposals(work: Work, query: Query) -> Iterator[Found]:
    """Yield the records that this request should meet for reasons other than its words."""
    for alert in neighbours.holding(work, keys.ALERT, _MOST_ALERTS):
        if alert.agent == work.scope.agent:
            yield Found(alert, 1.0, strong=True, reserved=True)
    if work.policy.retention.critical and not (query.in_past_tense or query.speakers):
        yield from _critical(work, query)
    if asks_for_overview(query.text):
        yield from _overviews(work, query)


def note_shown(work: Work, shown: Sequence[Record]) -> None:
    """Delete the alerts that a context holds, since each is for one context. Nothing else changes by being shown."""
    if alerts := work.visible(record.id for record in shown if record.form is Form.ALERT):
        work.tx.memories.delete(list(alerts.values()))
    if not work.policy.gate.separate_from_retention:
        for id in work.visible(record.id for record in shown):
            events.apply(work, id, Feedback.CONFIRMED)


def _critical(work: Work, query: Query) -> list[Found]:
    policy = work.policy.retention
    classifier = shipped(has_default_vectors=work.runtime.has_default_vectors)
    situations = situations_of(query.terms, query.vector, classifier, policy)
    found: dict[str, Found] = {}
    for is_sure, most in ((True, _CRITICAL_WEIGHED), (False, policy.max_critical)):
        lookups = (keys.situation(situation, is_sure=is_sure) for situation in situations)
        records = {r.id: r for key in lookups for r in neighbours.holding(work, key, most, oldest_too=True)}
        cosines = neighbours.cosines(work, list(records.values()), query.vector)
        for record in sorted(records.values(), key=lambda r: _gravity(r) + cosines[r.id] / 2, reverse=True):
            found[record.id] = Found(
                record, _gravity(record) * (1 if is_sure else _GUESSED), strong=True, reserved=True
            )
    return list(found.values())[: policy.max_critical]


def _gravity(record: Record) -> float:
    return _RELEVANCE.get(record.retention.critical or Critical.CORRECTION, 0.4)


def _overviews(work: Work, query: Query) -> list[Found]:
    records = neighbours.holding(work, keys.OVERVIEW, _OVERVIEWS_WEIGHED)
    if query.periods:
        records = [r for r in records if any(r.said[0] < end and r.at >= start for start, end in query.periods)]
    cosines = neighbours.cosines(work, records, query.vector)
    records.sort(key=lambda r: cosines[r.id] + 0.1 * len(set(terms_of(r.text)).intersection(query.terms)), reverse=True)
    return [Found(record, 0.8, strong=True) for record in records[:_OVERVIEWS_OFFERED]]
