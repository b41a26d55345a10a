"""Put critical memories forward for the requests that they bear on, whatever words those use."""

from wdma_core.critical.classifier import shipped
from wdma_core.critical.recognition import situations_of
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.retention import Critical

_CRITICAL_WEIGHED = 48
_GUESSED = 0.55
_RELEVANCE = {Critical.SAFETY: 0.7, Critical.CONSTRAINT: 0.6}


def proposals(work: Work, query: Query) -> list[Found]:
    """Return the gravest memories that matter in the situations that a request is in."""
    policy = work.policy.retention
    if not policy.critical or query.in_past_tense or query.speakers:
        return []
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
