"""Search an owner's memories. It proposes, and authorises nothing."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from wdma_core.influence import narrowing, ranking, relevance, second_opinion, weighing
from wdma_core.influence.filters import Filter
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.process import deferring
from wdma_core.records import keys
from wdma_core.records.base import Vectors
from wdma_core.records.keys import of_period
from wdma_core.records.memory import Record
from wdma_core.records.query import Found, Query
from wdma_core.records.traits import Trait
from wdma_core.storage.view import Mask, Seqs, View
from wdma_core.text.lexicon.kinds import keys_asked_by

_SCANNED_OF_MORE = 1 / 8
_FROM_INDEX = 100
_LOOKED_UP = 64
_FEW_ELIGIBLE = 512
_TOKENS_PER_TERM, _TOKENS_PER_LINE = 2.0, 5
_FOREIGN_COVERAGE = 2.5
_SURPLUS = 1.25
_FEWEST, _MOST = 12, 2000
_REPORTED = 2  # the gate keeps the assistant's old answers out, and says so of the best few
_MOST_LASTING, _MOST_OTHERS, _BEARS = 16, 4, 0.15


class Limits(NamedTuple):
    """What a caller narrowed a recall or a listing to."""

    where: Filter | None = None
    since: datetime | None = None
    until: datetime | None = None
    exclude: Sequence[str] = ()
    tools: frozenset[str] | None = None
    """Those that the agent has, if that is known."""

    def admit(self, record: Record) -> bool:
        """Tell whether a record passes."""
        return (
            record.root not in self.exclude
            and (self.where is None or self.where(record.metadata))
            and any((self.since or said) <= said <= (self.until or said) for said in record.said)
        )


def search(work: Work, query: Query, limits: Limits, budget: int) -> list[Found]:
    """Return what is likely to help, up to somewhat more than `budget` tokens, and the best few of the rest."""
    policy = work.policy
    view = work.tx.view()
    if (evidence := _evidence(work, view, query, limits)) is None:
        return []
    ranked = ranking.rank(evidence, policy.search)
    at = _shortlist(work, view, query, evidence, ranked.score, budget)
    if not len(at):
        return []
    weighed = {int(at[each.number]) + view.base: each for each in weighing.weigh(query, evidence, ranked, at, policy)}
    return [
        Found(record, weighed[seq].chance, strong=weighed[seq].is_strong, doubt=weighed[seq].doubt, is_match=True)
        for seq, record in work.tx.memories.at(weighed).items()
        if len(record.said) == 1 or limits.admit(record)
    ]


def nearest(work: Work, vector: Vectors, terms: Sequence[str], limit: int) -> list[Record]:
    """Return the readable records that are nearest to a vector, and those that best match some terms."""
    view = work.tx.view()
    eligible = view.readable(work.scope) & view["searchable"]
    if not eligible.any():
        return []
    cosine, keywords = likeness(work, view, vector, terms, eligible)
    seqs = np.concatenate([neighbours.best(score * eligible, limit) for score in (cosine, keywords.score)]) + view.base
    return list(work.tx.memories.at(seqs).values())


def likeness(
    work: Work, view: View, vector: Vectors, terms: Sequence[str], eligible: Mask
) -> tuple[Vectors, ranking.Keywords]:
    """Return each position's cosine to a vector, where that is among the best, and its score for some terms."""
    holders = [_holders(view, term) for term in terms]
    keywords = ranking.keyword_scores(holders, eligible, view["length"], work.policy.search)
    return np.nan_to_num(_cosines(work, view, vector, eligible, keywords.score)[0]), keywords


def _evidence(work: Work, view: View, query: Query, limits: Limits) -> ranking.Evidence | None:
    counted = view.readable(work.scope) & view["searchable"]
    eligible = counted & _within(work, view, query, limits) & ~_idle_questions(work, view, query)
    if not eligible.any():
        return None
    if view.size > work.policy.search.exact_window:
        _ask_index_first(work, query)
    holders = [_holders(view, term) for term in query.terms]
    keywords = ranking.keyword_scores(holders, counted, view["length"], work.policy.search)
    keywords = keywords._replace(coverage=keywords.coverage * _FOREIGN_COVERAGE) if query.is_foreign else keywords
    cosine, sampled = _cosines(work, view, query.vector, eligible, keywords.score)
    cosine, bearing = _with_bearings(work, view, query, eligible, query.on_scale(cosine), keywords.score)
    return ranking.Evidence(
        eligible=eligible,
        cosine=cosine,
        sampled=sampled,
        keywords=keywords,
        holders=holders,
        length=view["length"],
        previous=view["previous"],
        next=view["next"],
        session=view["session"],
        by_named_speaker=np.isin(view["speaker"], [view.speakers.get(name, -1) for name in query.speakers]),
        in_named_period=_in_periods(view, query),
        only_asks=_holding(view, [keys.ASKS]),
        age_seconds=(query.as_of or work.now).timestamp() - view["at"],
        traits=view["traits"],
        bearing=bearing,
    )


def _ask_index_first(work: Work, query: Query) -> None:
    """Ask Chroma all that a search will need. That starts the step again, so any work done before is done twice."""
    _from_index(work, query.vector)
    if _is_selecting(work, query) and query.reading is not None and work.runtime.has_default_vectors:
        _from_index(work, _unit_probe(query.reading)[0])
    deferring.confirm()


def _is_selecting(work: Work, query: Query) -> bool:
    return work.policy.gate.is_selective and bool(query.needs)


def _unit_probe(reading: Vectors) -> tuple[Vectors, float]:
    probe = relevance.probe(reading)
    length = float(np.linalg.norm(probe))
    return probe / length, length


def _with_bearings(
    work: Work, view: View, query: Query, eligible: Mask, cosine: Vectors, keywords: Vectors
) -> tuple[Vectors, Vectors | None]:
    """Score every position with the request's probe. Where only Chroma holds the vector, the cosine may stand in."""
    if not _is_selecting(work, query) or query.reading is None:
        return cosine, None
    if not work.runtime.has_default_vectors:
        return second_opinion.of_memories(work, view, query, eligible, cosine, keywords)
    (probe, length), lasting = _unit_probe(query.reading), eligible & view.having(weighing.LASTING)
    found = _cosines(work, view, probe, lasting, np.zeros_like(cosine))[0] * np.float32(length)
    return cosine, np.where(np.isnan(found), cosine, found)


def _shortlist(work: Work, view: View, query: Query, evidence: ranking.Evidence, score: Vectors, budget: int) -> Seqs:
    """Return the positions that are worth weighing: the best matches, and the lasting facts that bear most."""
    # Each side has a quota of its own, so that no flood from other sources can push the user's words out.
    old_answers = _holding(view, [] if query.asks_back or not work.policy.gate.enabled else [keys.TURN])
    sides = (score * view["from_user"], score * ~(view["from_user"] | old_answers))
    floors = (float(sides[0].max()), float(score.max()))
    chosen = [
        _filling(view, side * (side >= work.policy.search.least_share * floor), budget)
        for side, floor in zip(sides, floors, strict=True)
    ]
    chosen.append(neighbours.best(score * old_answers, _REPORTED))
    if work.policy.gate.is_selective:
        bearing = np.nan_to_num(evidence.cosine if evidence.bearing is None else evidence.bearing)
        chosen.append(neighbours.best((1 + bearing) * evidence.eligible * view.having(weighing.LASTING), _MOST_LASTING))
        chosen.append(neighbours.best(bearing * (bearing > _BEARS) * evidence.eligible * view["belief"], _MOST_OTHERS))
    return np.unique(np.concatenate(chosen))


def _within(work: Work, view: View, query: Query, limits: Limits) -> Mask:
    until = min((time for time in (limits.until, query.as_of) if time), default=None)
    mask = view.said_within(limits.since, until)
    left_out = [part.seq for record in work.visible(limits.exclude).values() for part in work.with_parts(record)]
    left_out += [record.seq for record in query.lead_up]  # they are the question, and would match it best
    if limits.where:
        mask &= narrowing.passing(work, limits.where)
    return mask & ~view.among(left_out)


def _idle_questions(work: Work, view: View, query: Query) -> Mask:
    """Mark the old questions that are too short to tell anything. They would match a new one better than its answer."""
    if not _is_selecting(work, query) or query.is_about_talk:
        return np.zeros(view.size, np.bool_)
    to_the_assistant = view["speaker"] == view.speakers[None]
    idle: Mask = view.having(Trait.QUESTION) & (view["length"] <= ranking.SHORT_QUESTION) & to_the_assistant
    return idle


def _holders(view: View, term: str) -> Seqs:
    """Return the positions that hold a term, or a kind that it asks for, as "drink" asks for tea."""
    others = [key for key in keys_asked_by(term) if view.count(key)]
    return np.flatnonzero(_holding(view, [term, *others])) if others else view.holders(term)


def _in_periods(view: View, query: Query) -> Mask:
    mask = np.zeros(view.size, np.bool_)
    for start, end in query.named:
        lookups = of_period(start, end)
        mask |= _holding(view, {key for key in lookups if keys.is_day(key)} or lookups)
    for start, end in query.periods:
        mask |= view.said_within(start, end)
    return mask


def _holding(view: View, lookups: Iterable[str]) -> Mask:
    mask = np.zeros(view.size, np.bool_)
    for key in lookups:
        mask[view.holders(key)] = True
    return mask


def _cosines(work: Work, view: View, vector: Vectors, eligible: Mask, keywords: Vectors) -> tuple[Vectors, slice]:
    """Scan the newest vectors exactly, and ask Chroma about the rest. Without Chroma, all are scanned."""
    cosine = np.full(view.size, np.nan, np.float32)
    window = work.policy.search.exact_window
    start = 0 if view.size <= window else view.size - math.ceil(window * _SCANNED_OF_MORE)
    if start:
        covered, nearest = _from_index(work, vector)
        start = min(start, max(0, covered - view.base))
        for seq, value in nearest.items():
            if 0 <= seq - view.base < view.size:
                cosine[seq - view.base] = value
    if start:
        older = np.flatnonzero(eligible[:start])
        wanted = older if len(older) <= _FEW_ELIGIBLE else neighbours.best((keywords * eligible)[:start], _LOOKED_UP)
        for seq, value in work.tx.memories.cosines(wanted[np.isnan(cosine[wanted])] + view.base, vector).items():
            cosine[seq - view.base] = value
    view.derived[neighbours.SCANNED_FROM] = start
    view.vectors.drop_before(start)
    cosine[start:] = work.tx.cosines(vector, start)
    return cosine, slice(start, view.size)


def _from_index(work: Work, vector: Vectors) -> tuple[int, dict[int, float]]:
    if (index := work.runtime.index) is None:
        return 0, {}
    query = partial(index.nearest, work.index_key, vector, _FROM_INDEX)
    return deferring.ask((work.index_key, vector.tobytes()), query, meanwhile=(work.state.next_seq, dict[int, float]()))


def _filling(view: View, score: Vectors, budget: int) -> Seqs:
    positions = neighbours.best(score, min(_MOST, _FEWEST + budget // _TOKENS_PER_LINE))
    tokens = np.cumsum(view["length"][positions] * _TOKENS_PER_TERM + _TOKENS_PER_LINE)
    return positions[: max(_FEWEST, int(np.searchsorted(tokens, budget * _SURPLUS)))]
