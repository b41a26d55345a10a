"""The calibrated chance that a memory helps with a request. `python -m benchmarks.relevance` fits it.

A small network reads figures that search has worked out anyway, so it costs no further embedding.
"""

from pathlib import Path

import numpy as np

from wdma_core.influence.ranking import Evidence, Flags, Floats, Positions, Ranking
from wdma_core.models import linear
from wdma_core.records.query import Need, Query
from wdma_core.records.traits import Trait

BEARING, NETWORK = Path(__file__).with_name("bearing.npz"), Path(__file__).with_name("relevance.npz")
_TRAITS = (Trait.LASTING, Trait.PREFERENCE, Trait.CRITICAL, Trait.IDENTITY, Trait.DIRECTS, Trait.PRIVATE, Trait.CHATTER)


def probe(vector: Floats) -> Floats:
    """Turn a request's vector into one that is near the lasting facts that bear on it, whatever their words."""
    arrays = linear.shipped(BEARING)
    turned: Floats = np.einsum("i,ij->j", vector, arrays["turn"]) + arrays["offset"]
    return turned


def inputs(query: Query, evidence: Evidence, ranking: Ranking, at: Positions) -> Floats:
    """Return a row for each of some positions, which are all that search would propose."""
    cosine, coverage = ranking.cosine, evidence.keywords.coverage
    bearing = cosine[at] if evidence.bearing is None else np.nan_to_num(evidence.bearing[at])
    match, score = ranking.match[at], ranking.score[at]
    beside = np.append(ranking.match, np.float32(0))  # position -1 means no neighbour
    # An old question like this one matches best of all, and must not make the answer look poor.
    tells = (evidence.traits[at] & Trait.CHATTER.value) == 0
    rivals = tells if tells.any() else ~tells
    columns = [
        *(cosine[at], coverage[at], bearing, np.log1p(score), np.log1p(evidence.keywords.score[at])),
        *(np.minimum(values - values[rivals].max(), 0) for values in (cosine[at], coverage[at], bearing, match)),
        *(np.log1p(_places(values, rivals)) for values in (match, score, bearing)),
        np.log1p(_places(bearing, (evidence.traits[at] & Trait.LASTING.value) != 0)),
        np.minimum(score / max(float(score[rivals].max()), 1), 1),
        *(beside[evidence.previous[at]], beside[evidence.next[at]], np.log1p(evidence.length[at])),
        *(evidence.by_named_speaker[at], evidence.in_named_period[at], evidence.only_asks[at]),
        *((evidence.traits[at] & trait.value) != 0 for trait in _TRAITS),
    ]
    shared = [
        *(query.wants(need) for need in Need),
        *(bool(query.speakers), evidence.bearing is None, np.log1p(min(len(query.terms), 40))),
        np.log(np.clip(np.count_nonzero(evidence.eligible), 1, 500)),  # no history in training was longer
    ]
    return np.hstack([np.column_stack(columns), np.tile(shared, (len(at), 1))]).astype(np.float32)


def chances(rows: Floats) -> Floats:
    """Return the chance for each row of `inputs`."""
    arrays = linear.shipped(NETWORK)
    hidden = np.maximum(np.einsum("ij,jk->ik", rows, arrays["first"]) + arrays["first_offset"], 0)
    found: Floats = (1 + np.tanh((hidden @ arrays["last"] + arrays["last_offset"]) / 2)) / 2
    return found


def _places(values: Floats, among: Flags) -> Positions:
    """Return how many of some values are greater than each."""
    return np.searchsorted(np.sort(-values[among]), -values)
