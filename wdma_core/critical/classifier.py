"""Linear classifiers over a vector that the store already has, and over a few word lists.

They are fitted by ridge regression on the examples, and how far the vector counts is chosen by leave-one-out error.
Fitting to another embedder would send it a thousand texts, so its stores go by the word lists alone.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import NamedTuple, Self

import numpy as np

from wdma_core.critical.wording import hints, statements
from wdma_core.critical.words import examples, situations, word_hits
from wdma_core.records.base import Vectors
from wdma_core.records.retention import Critical
from wdma_core.text.terms import terms_of

DEFAULT_WEIGHTS = "minilm.npz"
GRADES = (Critical.SAFETY, Critical.CONSTRAINT, Critical.COMMITMENT)
_WORD_PENALTY = 10.0
_VECTOR_PENALTIES = (1.0, 2.0, 4.0, 16.0, 1e6)


class Classifier(NamedTuple):
    """Three weight matrices. Each has a row per dimension, then a row per word feature, then the intercept."""

    asked: Vectors
    stated: Vectors
    graded: Vectors

    def situations_of_request(self, terms: Sequence[str], vector: Vectors) -> dict[str, float]:
        """Score each situation that a request may be in, from about 0 to about 1."""
        return dict(zip(situations(), _apply(self.asked, vector, word_hits(terms, "asked")), strict=True))

    def situations_of_statement(self, terms: Sequence[str], vector: Vectors) -> dict[str, float]:
        """Score each situation that a critical statement may bear on."""
        return dict(zip(situations(), _apply(self.stated, vector, word_hits(terms, "stated")), strict=True))

    def grades(self, sentences: list[str], vector: Vectors) -> dict[Critical, float]:
        """Score each reason for being critical. Their sum is the score of being critical at all."""
        return dict(zip(GRADES, _apply(self.graded, vector, _evidence(sentences)), strict=True))

    def to_bytes(self) -> bytes:
        """Serialise the weights."""
        buffer = BytesIO()
        np.savez(buffer, asked=self.asked, stated=self.stated, graded=self.graded)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote."""
        with np.load(BytesIO(data), allow_pickle=False) as arrays:
            return cls(*(arrays[name] for name in cls._fields))


@cache
def default_classifier() -> Classifier:
    """Return the classifier that was fitted ahead of time to the default embedder."""
    return Classifier.from_bytes((files(__package__) / DEFAULT_WEIGHTS).read_bytes())


@cache
def word_classifier() -> Classifier:
    """Return a classifier that goes by word lists alone, for the vectors of any other embedder."""
    return Classifier(*(weights[1:] for weights in fit(lambda texts: np.zeros((len(texts), 1), np.float32))))


def fit(embed: Callable[[Sequence[str]], Vectors]) -> Classifier:
    """Embed the examples and fit the classifiers to them."""
    requests, said = examples("requests"), examples("statements")
    request_vectors, said_vectors = (embed([text for text, _ in group]) for group in (requests, said))
    critical = [n for n, example in enumerate(said) if "ordinary" not in example.labels]
    return Classifier(
        asked=_ridge(
            request_vectors,
            [word_hits(terms_of(text), "asked") for text, _ in requests],
            [[name in labels for name in situations()] for _, labels in requests],
        ),
        stated=_ridge(
            said_vectors[critical],
            [word_hits(terms_of(said[n].text), "stated") for n in critical],
            [[name in said[n].labels for name in situations()] for n in critical],
        ),
        graded=_ridge(
            said_vectors,
            [_evidence(statements(text)) for text, _ in said],
            [[grade in labels for grade in GRADES] for _, labels in said],
        ),
    )


def _evidence(sentences: list[str]) -> list[bool]:
    personal, limiting, harming = hints(sentences)
    topical = any(word_hits(terms_of(" ".join(sentences)), "stated"))
    return [personal, limiting, harming, topical, topical and limiting, topical and harming]


def _apply(weights: Vectors, vector: Vectors, words: list[bool]) -> list[float]:
    features = np.concatenate([vector, np.array([*words, True], dtype=np.float32)])
    scores: list[float] = (features[-len(weights) :] @ weights).tolist()
    return scores


def _ridge(vectors: Vectors, words: list[list[bool]], labels: list[list[bool]]) -> Vectors:
    """Solve in the dual form, whose cost does not grow with the embedder's dimension."""
    raw = (vectors.astype(float), np.array(words, dtype=float), np.array(labels, dtype=float))
    means = [block.mean(axis=0) for block in raw]
    dense, sparse, targets = (block - mean for block, mean in zip(raw, means, strict=True))
    # Some models crowd all text into a narrow cone, so penalties are relative to the spread of the examples.
    spread = max(float(np.square(dense).sum(axis=1).mean()), 1e-9)
    dense_kernel, rest = dense @ dense.T / spread, sparse @ sparse.T / _WORD_PENALTY + np.eye(len(dense))

    def solve(penalty: float) -> tuple[float, Vectors]:
        inverse = np.linalg.inv(dense_kernel / penalty + rest)
        dual = inverse @ targets
        left_out_error = float(np.square(dual / (inverse.diagonal() - 1 / len(dual))[:, None]).mean())
        return left_out_error, np.vstack([dense.T @ dual / (spread * penalty), sparse.T @ dual / _WORD_PENALTY])

    _, weights = min(map(solve, _VECTOR_PENALTIES), key=lambda solved: solved[0])
    intercept = means[2] - np.concatenate(means[:2]) @ weights
    return np.vstack([weights, intercept]).astype(np.float32)
