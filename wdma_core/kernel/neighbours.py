"""Find an owner's records by lookup key, or by what they share with a text. The work is bounded."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdma_core.kernel.work import Work
from wdma_core.records.base import Vectors
from wdma_core.records.keys import Key
from wdma_core.records.memory import Record
from wdma_core.records.traits import Trait
from wdma_core.storage.view import Seqs, View

SCANNED_FROM = "scanned from"
"""Where in a view the vectors begin that search needs, and that a write must leave alone."""
_COMMONEST = 2000
_SHARE_OF_BEST = 0.4
_RECENT_VECTORS = 1024


def holding(work: Work, key: Key, limit: int, *, oldest_too: bool = False) -> list[Record]:
    """Return the newest readable records that have a lookup key, newest first, and if asked as many of the oldest."""
    view = work.tx.view()
    if not view.count(key):
        return []
    positions = view.holders(key)
    seqs = positions[view.readable(work.scope)[positions]][::-1] + view.base
    return list(work.tx.memories.at([*seqs[:limit], *(seqs[limit:][-limit:] if oldest_too else ())]).values())


def having(work: Work, traits: Trait, limit: int) -> list[Record]:
    """Return the readable records that have any of some traits, the last said first."""
    view = work.tx.view()
    positions = np.flatnonzero(view.having(traits) & view.readable(work.scope))[::-1]
    # What was replaced goes last, so that no run of changes can crowd out what still stands.
    order = np.lexsort((-view["at"][positions], view.having(Trait.SUPERSEDED)[positions]))
    seqs = positions[order[:limit]] + view.base
    return sorted(work.tx.memories.at(seqs).values(), key=lambda record: (record.at, record.arrival), reverse=True)


def cosines(work: Work, records: Sequence[Record], vector: Vectors) -> dict[str, float]:
    """Return the cosine of each record to a vector."""
    found = work.tx.memories.cosines((record.seq for record in records), vector)
    return {record.id: found.get(record.seq, 0.0) for record in records}


def as_read(work: Work, records: Sequence[Record], probe: Vectors) -> dict[str, float]:
    """Return the product of each record with a probe in the default model's space."""
    if work.runtime.has_default_vectors or work.runtime.reader is None:
        return cosines(work, records, probe)
    return {record.id: float(work.runtime.reader.sentence_vector(record.statement()) @ probe) for record in records}


def nearest_cosine(work: Work, record: Record, vector: Vectors) -> float | None:
    """Return the cosine of the readable record that is nearest to one, among those just before it, on one scale."""
    view = work.tx.view()
    start = max(0, view.size - _RECENT_VECTORS)
    view.vectors.drop_before(min(start, view.derived.get(SCANNED_FROM, start)))
    scores = work.tx.cosines(vector, start) * (view.readable(work.scope) & view["searchable"])[start:]
    scores[max(0, record.seq - view.base - start) :] = 0
    best, baseline = float(scores.max(initial=0)), work.runtime.identity.baseline
    return (best - baseline) / (1 - baseline) if best else None


def sharing(work: Work, record: Record, words: Iterable[str], limit: int) -> list[Record]:
    """Return the other beliefs that share the most of some terms, by rarity. Of equals, the nearest in time."""
    view = work.tx.view()
    positions, weights = _shared(view, words, by_rarity=True)
    kept = view.readable(work.scope)[positions] & view["belief"][positions] & (positions != record.seq - view.base)
    positions = positions[kept]
    distance = np.abs(view["at"][positions] - record.at.timestamp())
    weights = np.round(weights[kept] / (view["length"][positions] + 8) ** 0.25, 1)
    # Each side has its own places, so that no flood from other sources can hide what the user said.
    is_users = view["from_user"][positions]
    chosen = np.concatenate([_closest(weights * side, distance, limit) for side in (is_users, ~is_users)])
    seqs = positions[chosen] + view.base
    return list(work.tx.memories.at(seqs).values())


def just_before(work: Work, record: Record, seconds: float) -> Record | None:
    """Return the belief that the user stated last before a record, if that was within some seconds."""
    view = work.tx.view()
    gap = record.at.timestamp() - view["at"]
    earlier = view.readable(work.scope) & view["belief"] & view["from_user"] & (gap >= 0) & (gap <= seconds)
    earlier &= ~view.among([record.seq])
    positions = np.flatnonzero(earlier)[::-1]
    seqs = positions[np.argsort(gap[positions], kind="stable")[:1]] + view.base
    return next(iter(work.tx.memories.at(seqs).values()), None)


def contained_in(work: Work, terms: Iterable[str], share: float, limit: int) -> list[Record]:
    """Return the beliefs of which some terms hold at least `share`, the most fully held first."""
    view = work.tx.view()
    positions, counts = _shared(view, terms, by_rarity=False)
    held = counts / np.maximum(view["length"][positions], 2)
    kept = view.readable(work.scope)[positions] & view["belief"][positions] & (held >= share)
    seqs = positions[kept][np.argsort(-held[kept], kind="stable")[:limit]] + view.base
    return list(work.tx.memories.at(seqs).values())


def containing(work: Work, terms: tuple[str, ...], share: float, limit: int | None = None) -> list[Record]:
    """Return the records, whoever may read them, that hold at least `share` of some terms, newest first."""
    view = work.tx.view()
    positions = in_most([view.holders(term)[-_COMMONEST if limit else 0 :] for term in terms], share)
    seqs = positions[view["alive"][positions]][::-1][:limit] + view.base
    return list(work.tx.memories.at(seqs).values())


def in_most(holders: Sequence[Seqs], share: float) -> Seqs:
    """Return the positions that are in at least `share` of some lists."""
    if sum(bool(len(each)) for each in holders) < max(1, share * len(holders)):
        return np.zeros(0, np.int64)
    positions, counts = np.unique(np.concatenate(holders), return_counts=True)
    return positions[counts >= share * len(holders)]


def best(scores: Vectors, count: int) -> Seqs:
    """Return the positions of the highest positive scores, best first, and the later of two equals first."""
    positive = np.flatnonzero(scores > 0)
    if len(positive) > count:
        positive = positive[np.argpartition(scores[positive], -count)[-count:]]
    return positive[np.lexsort((positive, scores[positive]))[::-1]]


def _closest(weights: NDArray[Any], distance: NDArray[Any], limit: int) -> Seqs:
    last_place = float(weights[best(weights, limit)].min(initial=np.inf))
    close = np.flatnonzero(weights >= max(_SHARE_OF_BEST * weights.max(initial=0), last_place))
    return close[np.lexsort((-close, distance[close], -weights[close]))[:limit]]


def _shared(view: View, words: Iterable[str], *, by_rarity: bool) -> tuple[Seqs, NDArray[Any]]:
    groups = [holders[-_COMMONEST:] for word in words if len(holders := view.holders(word))]
    if not groups:
        return np.zeros(0, np.int64), np.zeros(0)
    weights = [math.log(1 + view.size / len(group)) if by_rarity else 1.0 for group in groups]
    totals = np.bincount(np.concatenate(groups), np.repeat(weights, [len(group) for group in groups]))
    positions = np.flatnonzero(totals)
    return positions, totals[positions]
