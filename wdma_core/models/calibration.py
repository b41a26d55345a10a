"""Measure how another embedder scores questions against memories, so that its cosines can be read on one scale."""

import numpy as np

from wdma_core.models.embedder import Embedder, checked_vectors, vectors_from
from wdma_core.records.base import Frozen

_ANSWERED = {
    "Which instrument do I play?": "I have played the cello since I was nine.",
    "When does the lease run out?": "Our lease on the flat ends in March.",
    "What should I cook for my brother?": "My brother cannot stand onions.",
    "which branch do we deploy from": "Releases go out from the stable branch every Thursday.",
    "How do I get to the office?": "I usually cycle to work, unless it rains.",
    "Suggest a film for tonight.": "I love old black-and-white comedies.",
    "What did the vet say?": "The vet thinks that Pepper needs to lose two kilos.",
    "Where is my order?": "The parcel with my boots was due on Monday and has not come.",
}
_UNRELATED, _RELATED = 0.06, 0.43  # what the default model gives those
_LEAST_SPAN = 0.05


class Scale(Frozen):
    """Where an embedder's cosines lie."""

    baseline: float = 0.0
    """The cosine that stands for the default model's 0."""
    span: float = 1.0
    """How far above that its 1 would be."""

    @classmethod
    def of(cls, embedder: Embedder, dimension: int) -> "Scale":
        """Measure an embedder, with its own methods for questions and for documents."""
        asked = [embedder.embed_query(question) for question in _ANSWERED]
        questions = checked_vectors(embedder.name, asked, len(asked), dimension)
        cosines = questions @ vectors_from(embedder, list(_ANSWERED.values()), dimension).T
        is_answer = np.eye(len(asked), dtype=np.bool_)
        related, unrelated = float(cosines[is_answer].mean()), float(cosines[~is_answer].mean())
        # One that can hardly tell them apart, such as a count of words, must not have its noise blown up.
        span = max((related - unrelated) / (_RELATED - _UNRELATED), _LEAST_SPAN, (1 - unrelated) / 2)
        return cls(baseline=unrelated - _UNRELATED * span, span=span)
