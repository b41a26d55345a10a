"""Decide which of the memories that search proposes are likely enough to help."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wdma_core.influence import relevance
from wdma_core.influence.ranking import Evidence, Flags, Floats, Positions, Ranking
from wdma_core.policy import Policy
from wdma_core.records.query import Need, Query
from wdma_core.records.reasons import Reason
from wdma_core.records.traits import Trait

LASTING = Trait.LASTING | Trait.DIRECTS
_DEMANDS = {Need.TALK: 3, Need.TASK: 6, Need.USE: 0.8, Need.ASK: 0.2, Need.MANY: 0.13, Need.OWN_WORDS: 0.25}
"""What each need multiplies the least chance by. A miss costs most where only memory can answer."""
_AMONG_SPEAKERS = 0.04  # an answer is then spread over several people's turns
_OF_A_PREFERENCE, _OF_WHAT_LASTS = 0.21, 0.35  # in advice, to go against one is worse than to mention it for nothing
_IN_ANY_LANGUAGE = 0.4  # the multilingual model sees less of what answers a question than the network expects
_IN_OTHER_LANGUAGES, _OF_A_DOUBTFUL_TASK = 0.65, 0.65  # in those it sees less again, and is less sure of the need
_SURELY_IDLE = 0.85
_OF_CHATTER, _OF_A_PRIVATE_MATTER = 2, 1.5
_ALWAYS_ENOUGH = 0.58
_ENOUGH_FOR_A_FOREIGN_TASK = 0.8  # slang and rare words all look alike to the multilingual model
_OF_AN_UNMET_TERM = 0.25
_OF_ITS_DAY = 2  # few of the examples name a date, so the network makes too little of one
_UNANSWERED = 0.5
_ONCE_ANSWERED = 7  # beside the sure answer to a single question, a long shot is of less use
_A_SECOND_ANSWER = 0.3  # the share of the question's words from which a memory may answer another part of it
_UNRANKED = 0.01
_REPORTED = 3


class Weighed(NamedTuple):
    """One of the positions that were weighed."""

    number: int
    chance: float
    is_strong: bool
    """Whether it passes the thermal gate."""
    doubt: Reason | None = None


def weigh(query: Query, evidence: Evidence, ranking: Ranking, at: Positions, policy: Policy) -> Iterator[Weighed]:
    """Yield those of some positions that are likely enough, and the best few of the rest with a doubt."""
    is_strong = ranking.match[at] >= policy.search.strong_match
    if not policy.gate.is_selective:
        shares = (ranking.score[at] / ranking.score.max()).tolist()
        yield from (Weighed(n, share, bool(is_strong[n])) for n, share in enumerate(shares))
        return
    chances = relevance.chances(relevance.inputs(query, evidence, ranking, at))
    chances = np.where(evidence.in_named_period[at], 1 - (1 - chances) ** _OF_ITS_DAY, chances)
    order = np.argsort(-chances, kind="stable").tolist()
    distinct, kind_of = np.unique(evidence.traits[at], return_inverse=True)  # few differ, and flags are slow
    kinds = [Trait(each) for each in distinct.tolist()]
    least = np.array([_least(query, own, policy.gate.least_chance, is_first=False) for own in kinds])[kind_of]
    least[order[0]] = _least(query, kinds[kind_of[order[0]]], policy.gate.least_chance, is_first=True)
    is_answered = query.wants(Need.ASK) * float(chances.max()) ** 2 * (not query.speakers)
    bars = least * (1 + _ONCE_ANSWERED * is_answered * (evidence.keywords.coverage[at] < _A_SECOND_ANSWER))
    is_private = np.array([Trait.PRIVATE in own and not query.speakers for own in kinds])[kind_of]
    enough = max(_enough(query), policy.gate.least_chance)
    passes = chances >= np.minimum(bars * np.where(is_private, _OF_A_PRIVATE_MATTER, 1), enough)
    if _is_worth_completing(query):
        passes |= _completing(query, evidence, at, chances * (chances >= least * _OF_AN_UNMET_TERM), passes)
    # Few of the network's examples are long talks between people, and those the search puts in a better order.
    discounts = (ranking.score[at] / max(ranking.score.max(), 1e-6) + _UNRANKED) ** 2 if query.speakers else 1
    relevances = np.minimum(chances * discounts, 1).tolist()
    for place, n in enumerate(order):
        doubt = None if passes[n] else Reason.PRIVATE if chances[n] >= bars[n] else Reason.UNLIKELY
        if doubt is None or (place < _REPORTED and ranking.score[at[n]]):
            # Age does not hide who the user is.
            yield Weighed(n, relevances[n], bool(is_strong[n] or kinds[kind_of[n]] & LASTING), doubt)


def _enough(query: Query) -> float:
    """Return the chance at which any memory is shown."""
    surely_a_task = query.in_other_language * query.wants(Need.TASK) ** 3
    return _ALWAYS_ENOUGH + (_ENOUGH_FOR_A_FOREIGN_TASK - _ALWAYS_ENOUGH) * surely_a_task


def _is_worth_completing(query: Query) -> bool:
    """A question is. In another language, where a shared word says more than the vectors do, most requests are."""
    if query.in_other_language:
        return query.wants(Need.TALK, Need.TASK) < _SURELY_IDLE
    return query.wants(Need.TALK, Need.TASK, Need.USE, Need.TELL) < _UNANSWERED


def _least(query: Query, traits: Trait, least_chance: float, *, is_first: bool) -> float:
    """Return the chance that a memory needs. `is_first` is for the likeliest of all."""
    needs = query.needs or {Need.ASK: 1}
    demand = math.prod(_DEMANDS.get(need, 1) ** share for need, share in needs.items())
    if Trait.DIRECTS in traits:  # an instruction seldom answers a question
        demand = max(demand, _DEMANDS[Need.USE])
    least = least_chance * demand
    least *= _IN_ANY_LANGUAGE ** (query.is_multilingual * query.wants(Need.ASK, Need.MANY, Need.USE))
    if query.in_other_language:
        task = query.wants(Need.TASK)
        least *= _IN_OTHER_LANGUAGES ** (1 - task - query.wants(Need.TALK))
        least *= _OF_A_DOUBTFUL_TASK ** (4 * task * (1 - task))
    if query.speakers:
        return float(least * _AMONG_SPEAKERS)
    if Trait.PREFERENCE in traits:
        least *= _OF_A_PREFERENCE ** query.wants(Need.USE)
    elif Trait.DIRECTS in traits or (is_first and Trait.LASTING in traits):
        least *= _OF_WHAT_LASTS ** query.wants(Need.USE)
    return float(least * (_OF_CHATTER ** (1 - query.wants(Need.OWN_WORDS)) if Trait.CHATTER in traits else 1))


def _completing(query: Query, evidence: Evidence, at: Positions, chances: Floats, passes: Flags) -> Flags:
    """Mark what a question still lacks: the best holder of each word that nothing shown has, or all of its day."""
    added = evidence.in_named_period[at] & (bool(query.periods) and chances.max() < _UNANSWERED)
    for holders in evidence.holders:
        holds = np.isin(at, holders) & (chances > 0)
        if holds.any() and not (holds & (passes | added)).any():
            added[np.argmax(chances * holds)] = True
    return added
