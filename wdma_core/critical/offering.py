"""Put critical memories forward for the requests that they bear on, whatever words those use."""

from wdma_core.critical.classifier import Basis, shipped
from wdma_core.critical.recognition import situations_of
from wdma_core.influence import relevance
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Need, Query
from wdma_core.records.retention import Critical
from wdma_core.text.languages import is_foreign

_CRITICAL_WEIGHED = 48
_GUESSED = 0.55
_OF_A_GUESS, _OF_EACH_FURTHER_GUESS = 0.04, 0.04
_OF_A_TASK = 0.35
_RELEVANCE = {Critical.SAFETY: 0.7, Critical.CONSTRAINT: 0.6}


def proposals(work: Work, query: Query) -> list[Found]:
    """Return the gravest memories that matter in the situations that a request is in."""
    policy = work.policy.retention
    if not policy.critical or query.in_past_tense or query.speakers:
        return []
    vector = query.vector if query.reading is None else query.reading
    situations = situations_of(query.terms, vector, shipped(_basis(work, query)), policy)
    is_learned = query.reading is not None and work.policy.gate.is_selective and bool(query.needs)
    probe = relevance.probe(vector) if is_learned else vector
    found: dict[str, Found] = {}
    for is_sure, most in ((True, _CRITICAL_WEIGHED), (False, policy.max_critical)):
        lookups = (keys.situation(situation, is_sure=is_sure) for situation in situations)
        records = {r.id: r for key in lookups for r in neighbours.holding(work, key, most, oldest_too=True)}
        bearings = neighbours.as_read(work, list(records.values()), probe)
        ranked = sorted(records.values(), key=lambda r: _gravity(r) + bearings[r.id] / 2, reverse=True)
        for place, record in enumerate(ranked):
            if not is_learned or bearings[record.id] >= _least_bearing(query, place, is_sure=is_sure):
                weight = _gravity(record) * (1 if is_sure else _GUESSED)
                found[record.id] = Found(record, weight, strong=True, reserved=True, is_match=_is_placed(record))
    return list(found.values())[: policy.max_critical]


def _basis(work: Work, query: Query) -> Basis:
    if work.runtime.is_multilingual and is_foreign(query.text):
        return Basis.VECTOR
    return Basis.WORDS if query.reading is None else Basis.BOTH


def _least_bearing(query: Query, place: int, *, is_sure: bool) -> float:
    """A self-contained task needs more, since its words can suggest any situation, and so does a mere guess."""
    task = query.wants(Need.TASK)
    return _OF_A_TASK * (2 * task - 1) if is_sure else _OF_A_GUESS + _OF_EACH_FURTHER_GUESS * place + _OF_A_TASK * task


def _is_placed(record: Record) -> bool:
    """Tell whether it is known which sentences make a record critical, so that the others may be cut."""
    return any(each.is_critical for each in record.sentences)


def _gravity(record: Record) -> float:
    return _RELEVANCE.get(record.retention.critical or Critical.CORRECTION, 0.4)
