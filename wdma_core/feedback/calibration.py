"""Adjust confidence by how similar memories turned out, and measure how well that works."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.calibration import Bin, CalibrationReport, Group, Judgement, Reliability, Tally
from wdma_core.records.enums import Source

_BINS = 10
_EDGE = 0.01  # Keeps log-odds finite.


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


def _log_odds(chance: float) -> float:
    chance = min(1 - _EDGE, max(_EDGE, chance))
    return math.log(chance / (1 - chance))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
