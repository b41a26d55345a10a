"""Keep each memory's first outcome, adjust confidence by how similar memories turned out, and measure how well."""

import math
from collections import defaultdict
from collections.abc import Collection as Many
from collections.abc import Iterable, Sequence
from datetime import datetime
from statistics import fmean

from wdma_core.kernel.work import Work
from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.base import Frozen
from wdma_core.records.calibration import Bin, CalibrationReport, Group, Reliability
from wdma_core.records.enums import Source
from wdma_core.records.memory import Record
from wdma_core.storage.documents import Collection

_BINS = 10
_EDGE = 0.01  # Keeps log-odds finite.


class Judgement(Frozen):
    """D5: the confidence in a memory before its first outcome, and that outcome."""

    memory_id: str
    at: datetime
    source: Source
    origin: str | None
    domain: str | None
    confidence: float
    calibrated: float
    """The confidence as calibration had it then, knowing only earlier outcomes."""
    held: bool
    surprise: float


JUDGEMENTS = Collection("judgements", Judgement)


class Tally(Frozen):
    """The outcomes of one group of memories."""

    outcomes: int = 0
    held: int = 0
    confidence: float = 0.0
    """The sum of their confidences beforehand."""


TALLIES = Collection("tallies", Tally)


def tallied(tally: Tally, confidence: float, *, held: bool) -> Tally:
    """Return a group's tally with one more outcome."""
    return Tally(outcomes=tally.outcomes + 1, held=tally.held + held, confidence=tally.confidence + confidence)


def calibrated(confidence: float, source: Source, tallies: Iterable[Tally], policy: LearningPolicy) -> float:
    """Shift a confidence, in log-odds, by how far its groups' outcomes were from their confidence.

    `tallies` run from the widest group to the narrowest, and each estimate is the prior of the next. A shift keeps the
    order within a group, so a memory's own confirmations and failures still count.
    """
    shift = 0.0
    for tally in tallies:
        if policy.calibration and tally.outcomes >= policy.calibration_outcomes:
            expected = _log_odds(tally.confidence / tally.outcomes)
            prior = _chance(expected + shift) * policy.calibration_prior
            shift = _log_odds((tally.held + prior) / (tally.outcomes + policy.calibration_prior)) - expected
    if not shift:
        return confidence
    adjusted = _chance(_log_odds(confidence) + shift)
    adjusted = max(adjusted, confidence) if shift > 0 else min(adjusted, confidence)
    return max(adjusted, min(confidence, policy.calibration_user_floor)) if source is Source.USER else adjusted


def reliability(forecasts: Sequence[tuple[float, bool]]) -> Reliability:
    """Score (confidence, whether it held) pairs, in ten bins of equal width."""
    if not forecasts:
        return Reliability(brier=None, ece=None, bins=())
    binned: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for confidence, held in forecasts:
        binned[min(_BINS - 1, int(confidence * _BINS))].append((confidence, held))
    bins = tuple(
        Bin(
            low=index / _BINS,
            high=(index + 1) / _BINS,
            count=len(members),
            confidence=fmean(confidence for confidence, _ in members),
            accuracy=fmean(held for _, held in members),
        )
        for index, members in sorted(binned.items())
    )
    return Reliability(
        brier=fmean((confidence - held) ** 2 for confidence, held in forecasts),
        ece=sum(part.count * abs(part.confidence - part.accuracy) for part in bins) / len(forecasts),
        bins=bins,
    )


def report(judgements: Sequence[Judgement]) -> CalibrationReport:
    """Summarise D5 records."""
    grouped: defaultdict[tuple[Source, str | None, str | None], list[Judgement]] = defaultdict(list)
    for judgement in judgements:
        grouped[judgement.source, judgement.origin, judgement.domain].append(judgement)
    groups = (
        Group(
            source=source,
            origin=origin,
            domain=domain,
            outcomes=len(members),
            confidence=fmean(member.confidence for member in members),
            accuracy=fmean(member.held for member in members),
        )
        for (source, origin, domain), members in grouped.items()
    )
    return CalibrationReport(
        outcomes=len(judgements),
        raw=reliability([(judgement.confidence, judgement.held) for judgement in judgements]),
        calibrated=reliability([(judgement.calibrated, judgement.held) for judgement in judgements]),
        groups=tuple(sorted(groups, key=lambda group: -group.outcomes)),
    )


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
    tallies = work.tx.documents.many(TALLIES, groups)
    for key in groups:
        work.tx.documents.put(TALLIES, key, tallied(tallies.get(key, Tally()), record.confidence, held=held))
    work.state.outcomes += 1
    work.tx.memories.save(record.but(learning=record.learning.but(judged=True)))


def take_back(work: Work, id: str) -> None:
    """Undo `judge`, for an outcome that was reported by mistake."""
    documents, record = work.tx.documents, work.tx.memories[id]
    if (judgement := documents.get(JUDGEMENTS, id)) is None:
        return
    documents.delete(JUDGEMENTS, id)
    for key, tally in documents.many(TALLIES, _groups(work, record)).items():
        held, confidence = tally.held - judgement.held, tally.confidence - judgement.confidence
        if tally.outcomes > 1:
            documents.put(TALLIES, key, Tally(outcomes=tally.outcomes - 1, held=held, confidence=confidence))
        else:
            documents.delete(TALLIES, key)
    work.tx.memories.save(record.but(learning=record.learning.but(judged=False)))


def confidences(work: Work, records: Many[Record]) -> dict[str, float]:
    """Return the confidence that the gate sees for each record."""
    policy = work.policy.learning
    if not policy.calibration or work.state.outcomes < policy.calibration_outcomes:
        return {record.id: record.confidence for record in records}
    alike = {(record.source, record.origin, _domain(record)): record for record in records}
    groups = {labels: _groups(work, record) for labels, record in alike.items()}
    tallies = work.tx.documents.many(TALLIES, {key for keys in groups.values() for key in keys})
    return {
        record.id: calibrated(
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


def _log_odds(chance: float) -> float:
    chance = min(1 - _EDGE, max(_EDGE, chance))
    return math.log(chance / (1 - chance))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _domain(record: Record) -> str | None:
    domain = record.category or record.metadata.get("domain")
    return domain if isinstance(domain, str) else None


def _groups(work: Work, record: Record) -> list[str]:
    """Return the keys of a record's groups, widest first. Two origins share no group."""
    origin = work.digest(record.source, record.origin)
    return [origin, work.digest(origin, domain)] if (domain := _domain(record)) else [origin]
