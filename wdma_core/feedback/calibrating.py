"""Keep each memory's first outcome, and adjust confidence by the outcomes of its group."""

from collections.abc import Collection as Many

from wdma_core.feedback import calibration
from wdma_core.kernel.work import Work
from wdma_core.records.calibration import Judgement, Tally
from wdma_core.records.memory import Record
from wdma_core.storage.documents import Collection

JUDGEMENTS = Collection("judgements", Judgement)
_TALLIES = Collection("tallies", Tally)


def judge(work: Work, id: str, *, held: bool) -> None:
    """Record how a memory turned out, if this is the first that is heard of it."""
    record = work.tx.memories[id]
    if record.learning.judged:
        return
    judgement = Judgement(
        memory_id=id,
        at=work.now,
        source=record.source,
        origin=record.origin,
        domain=_domain(record),
        confidence=record.confidence,
        calibrated=confidences(work, [record])[id],
        held=held,
        surprise=record.learning.surprise,
    )
    work.tx.documents.put(JUDGEMENTS, id, judgement, sources=[id])
    groups = _groups(work, record)
    tallies = work.tx.documents.many(_TALLIES, groups)
    for key in groups:
        work.tx.documents.put(
            _TALLIES, key, calibration.tallied(tallies.get(key, Tally()), record.confidence, held=held)
        )
    work.state.outcomes += 1
    work.tx.memories.save(record.but(learning=record.learning.but(judged=True)))


def confidences(work: Work, records: Many[Record]) -> dict[str, float]:
    """Return the confidence that the gate sees for each record."""
    policy = work.policy.learning
    if not policy.calibration or work.state.outcomes < policy.calibration_outcomes:
        return {record.id: record.confidence for record in records}
    alike = {(record.source, record.origin, _domain(record)): record for record in records}
    groups = {labels: _groups(work, record) for labels, record in alike.items()}
    tallies = work.tx.documents.many(_TALLIES, {key for keys in groups.values() for key in keys})
    return {
        record.id: calibration.calibrated(
            record.confidence,
            record.source,
            [tallies[key] for key in groups[record.source, record.origin, _domain(record)] if key in tallies],
            policy,
        )
        for record in records
    }


def judgements(work: Work) -> list[Judgement]:
    """Return the outcomes of the memories that this handle may read, oldest first."""
    found = work.tx.documents.scan(JUDGEMENTS)
    return sorted((found[id] for id in work.visible(found)), key=lambda judgement: judgement.at)


def _domain(record: Record) -> str | None:
    domain = record.category or record.metadata.get("domain")
    return domain if isinstance(domain, str) else None


def _groups(work: Work, record: Record) -> list[str]:
    """From the widest to the narrowest. One origin's record says nothing of another's, so they share no group."""
    origin = work.digest(record.source, record.origin)
    return [origin, work.digest(origin, domain)] if (domain := _domain(record)) else [origin]
