"""Fuse vectors, keywords, neighbouring turns, speakers and dates into one order."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wdma_core.policy.reading import SearchPolicy

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Positions = NDArray[np.int64]

_SATURATION = 1.2  # BM25's k1
_DAY = 86_400
SHORT_QUESTION = 5  # terms; a longer one often states something in passing
_USUAL_TURN, _LONG_TURN = 12, 40  # terms
# A few memories have no meaningful spread, so each statistic starts from this many typical ones.
_PRIOR_COUNT = 10
_PRIOR_COSINE = (0.1, 0.1)
_PRIOR_KEYWORDS = (0.0, 1.0)


class Keywords(NamedTuple):
    """Keyword evidence for every position."""

    score: Floats
    """BM25."""
    coverage: Floats
    """The share of the question's terms, by rarity, that the memory holds."""


class Evidence(NamedTuple):
    """One value per position of an owner's memories."""

    eligible: Flags
    cosine: Floats
    """On the default model's scale. NaN where it was not computed, which is only where it is not among the best."""
    sampled: slice
    """Positions whose cosines are a fair sample of all."""
    keywords: Keywords
    holders: Sequence[Positions]
    """For each of the question's terms, the positions that hold it."""
    length: NDArray[Any]
    previous: NDArray[Any]
    next: NDArray[Any]
    session: NDArray[Any]
    by_named_speaker: Flags
    in_named_period: Flags
    only_asks: Flags
    age_seconds: NDArray[Any]
    traits: NDArray[Any]
    bearing: Floats | None
    """The product with the request's learned probe, where a built-in model can read it."""


class Ranking(NamedTuple):
    """One value per position."""

    score: Floats
    """Zero for what does not bear on the question."""
    match: Floats
    """How well the memory matches by itself, on a scale that does not depend on the other memories."""
    cosine: Floats
    """With no NaN."""


def keyword_scores(holders: Sequence[Positions], counted: Flags, length: Floats, policy: SearchPolicy) -> Keywords:
    """Score the holders of each of a question's terms, with statistics taken over `counted`."""
    weights = np.zeros(len(counted), np.float32)
    count, total = int(np.count_nonzero(counted)), 0.0
    for positions in holders:
        present = positions[counted[positions]]
        rarity = math.log(1 + (count - len(present) + 0.5) / (len(present) + 0.5))
        weights[present] += rarity
        # Among few memories most terms are absent, and that makes them no rarer than one that is present once.
        total += rarity if len(present) else math.log(1 + (count - 0.5) / 1.5) if count else 0.0
    if not weights.any():
        return Keywords(weights, weights)
    discount = policy.length_normalisation
    relative_length = length * np.float32(discount * count / float(length.sum(where=counted))) + (1 - discount)
    score = weights * (_SATURATION + 1) / (1 + _SATURATION * relative_length)
    return Keywords(score.astype(np.float32, copy=False), weights / np.float32(total))


def rank(evidence: Evidence, policy: SearchPolicy) -> Ranking:
    """Score every position."""
    eligible = evidence.eligible
    cosine = evidence.cosine.copy()
    mean, spread = _statistics(cosine[evidence.sampled][eligible[evidence.sampled]], *_PRIOR_COSINE)
    cosine[np.isnan(cosine)] = min(mean, _PRIOR_COSINE[0])
    match = np.maximum(cosine, 0) * (policy.vector_weight > 0)
    match += policy.coverage_weight * (policy.keyword_weight > 0) * evidence.keywords.coverage
    match += np.float32(policy.least_match) * (evidence.in_named_period & (policy.date_weight > 0))
    match += np.float32(policy.least_match / 2) * evidence.by_named_speaker
    match *= eligible
    if not eligible.any() or match.max() < least_best_match(int(np.count_nonzero(eligible)), policy):
        return Ranking(np.zeros_like(match), match, cosine)

    keyword_mean, keyword_spread = _statistics(evidence.keywords.score[eligible], *_PRIOR_KEYWORDS)
    centre = min(mean, float(cosine[eligible].max()) - spread)
    own = ((cosine - centre) * (policy.vector_weight / spread)).astype(np.float32, copy=False)
    own += (evidence.keywords.score - keyword_mean) * np.float32(policy.keyword_weight / keyword_spread)
    own *= eligible
    bears = (match >= policy.least_match) | _beside(match >= policy.neighbour_match, evidence, policy)
    bears &= ~evidence.only_asks | (evidence.length > SHORT_QUESTION) | (match >= 2 * policy.strong_match)
    at = np.flatnonzero(bears & eligible)  # only these need a score, and among many memories they are few
    score = own[at] + _credit(own, at, evidence, policy)
    score += policy.speaker_weight * evidence.by_named_speaker[at] + policy.date_weight * evidence.in_named_period[at]
    age = np.maximum(evidence.age_seconds[at], 0).astype(np.float32)
    score += policy.recency_weight * np.exp(age / (-policy.recency_days * _DAY))
    substance = np.log(np.clip(evidence.length[at], 1, _LONG_TURN) / _USUAL_TURN)
    score += policy.substance_weight * substance * (evidence.session[at] > 0)
    score[evidence.only_asks[at]] *= policy.question_weight
    scores = np.zeros_like(own)
    scores[at] = np.maximum(score, 1e-3)
    return Ranking(scores, match, cosine)


def least_best_match(count: int, policy: SearchPolicy) -> float:
    """Return the match that one of `count` memories must reach before any of them is proposed."""
    return policy.least_match + policy.chance_match * math.log(count)


def _statistics(values: Floats, prior_mean: float, prior_spread: float) -> tuple[float, float]:
    count = len(values) + _PRIOR_COUNT
    mean = (float(values.sum()) + _PRIOR_COUNT * prior_mean) / count
    variance = (float(np.square(values - mean).sum()) + _PRIOR_COUNT * prior_spread**2) / count
    return mean, math.sqrt(variance)


def _credit(own: Floats, at: Positions, evidence: Evidence, policy: SearchPolicy) -> Floats:
    """Return what each position gains from the turns around it, since an answer often shares no word."""
    padded, session = np.append(own, np.float32(0)), evidence.session[at]  # position -1 means no neighbour
    credit: Floats = policy.previous_turn_weight * padded[evidence.previous[at]]
    credit += policy.next_turn_weight * padded[evidence.next[at]]
    best_of_session = np.zeros(int(evidence.session.max()) + 1, np.float32)
    good = np.flatnonzero(own > 0)
    np.maximum.at(best_of_session, evidence.session[good], own[good])
    # A memory outside any session is its own best turn.
    credit += policy.session_weight * np.where(session > 0, best_of_session[session], own[at])
    return credit


def _beside(strong: Flags, evidence: Evidence, policy: SearchPolicy) -> Flags:
    beside, at = np.zeros(len(strong) + 1, np.bool_), np.flatnonzero(strong)
    beside[evidence.next[at]] = policy.previous_turn_weight > 0
    beside[evidence.previous[at]] |= policy.next_turn_weight > 0
    return beside[:-1]
