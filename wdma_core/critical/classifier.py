"""Linear classifiers over a vector that the store already has, and over a few word lists.

`python -m benchmarks.train_critical` fits them. The vector is a built-in model's, and the lists are English.
"""

from collections.abc import Sequence
from enum import Enum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from wdma_core.critical.wording import hints
from wdma_core.critical.words import situations, word_hits
from wdma_core.records.base import Vectors
from wdma_core.records.retention import Critical
from wdma_core.text.terms import terms_of

GRADES = (Critical.SAFETY, Critical.CONSTRAINT, Critical.COMMITMENT)


class Basis(Enum):
    """What a classifier goes by, and the file of its weights."""

    BOTH = "minilm.npz"
    WORDS = "words.npz"
    VECTOR = "multilingual.npz"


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
        return dict(zip(GRADES, _apply(self.graded, vector, evidence(sentences)), strict=True))


@cache
def shipped(basis: Basis) -> Classifier:
    """Return one of the fitted classifiers."""
    with (
        (files(__package__) / basis.value).open("rb") as file,
        np.load(file, allow_pickle=False) as arrays,
    ):
        return Classifier(*(arrays[name] for name in Classifier._fields))


def evidence(sentences: list[str]) -> list[bool]:
    """Return the word features from which statements are graded."""
    personal, limiting, harming = hints(sentences)
    topical = any(word_hits(terms_of(" ".join(sentences)), "stated"))
    return [personal, limiting, harming, topical, topical and limiting, topical and harming]


def _apply(weights: Vectors, vector: Vectors, words: list[bool]) -> list[float]:
    features = np.concatenate([vector, np.array([*words, True], dtype=np.float32)])
    scores: list[float] = (features[-len(weights) :] @ weights).tolist()
    return scores
