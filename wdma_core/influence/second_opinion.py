"""Where a store has another embedder, have the built-in model read the likeliest memories too.

What gives a memory its chance was fitted to that model. Its vectors are kept in the process, and never in the store.
"""

from collections.abc import Sequence

import numpy as np

from wdma_core.influence import relevance, weighing
from wdma_core.kernel import neighbours
from wdma_core.kernel.work import Work
from wdma_core.models.reader import Reader
from wdma_core.records.base import Vectors
from wdma_core.records.query import Query
from wdma_core.storage.view import Mask, View
from wdma_core.text.languages import is_foreign

_NEAREST, _BY_KEYWORDS, _LASTING = 48, 16, 64
_SHARE = 0.8  # of the built-in model, since the other cosine is only roughly on its scale
_USUAL_COSINE = 0.1


def of_texts(reader: Reader, query: Query, texts: Sequence[str], cosine: Vectors) -> tuple[Vectors, Vectors]:
    """Return the two models' joint cosine for each text, and its bearing. Of another language, the first decides."""
    assert query.reading is not None
    joint, bearing, probe = cosine.copy(), cosine.copy(), relevance.probe(query.reading)
    for n, text in enumerate(texts):
        if not is_foreign(text):
            vector = reader.sentence_vector(text)
            joint[n] += _SHARE * (vector @ query.reading - cosine[n])
            bearing[n] = vector @ probe
    return joint, bearing


def of_memories(
    work: Work, view: View, query: Query, eligible: Mask, cosine: Vectors, keywords: Vectors
) -> tuple[Vectors, Vectors]:
    """Do the same for every position. One that is not read counts as if the built-in model had seen nothing in it."""
    assert work.runtime.reader
    nearness = (2 + np.maximum(np.nan_to_num(cosine), -1)) * eligible
    ranked = (
        (nearness, _NEAREST),
        (keywords * eligible, _BY_KEYWORDS),
        (nearness * view.having(weighing.LASTING), _LASTING),
    )
    records = work.tx.memories.at(np.unique(np.concatenate([neighbours.best(*each) for each in ranked])) + view.base)
    at = np.fromiter(records, np.int64) - view.base
    joint = cosine - np.float32(_SHARE) * np.maximum(cosine - np.float32(_USUAL_COSINE), 0)
    bearing, texts = joint.copy(), [record.statement() for record in records.values()]
    joint[at], bearing[at] = of_texts(work.runtime.reader, query, texts, np.nan_to_num(cosine[at]))
    return joint, bearing
