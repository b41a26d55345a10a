"""A small judge for the languages that the large one cannot read. It compares two statements' token vectors."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from wdma_core.models import linear
from wdma_core.models.reader import Reading
from wdma_core.records.base import Vectors
from wdma_core.text.languages import roots_of

WEIGHTS = Path(__file__).with_name("changes.npz")
SHARPNESS = 10
_MOST_TOKENS = 48
_CENTRING = 0.8


class Change(NamedTuple):
    """How a later statement bears on an earlier one. The chances add up to 1."""

    holds: float
    ends: float
    """All of the earlier has changed, ended or was wrong."""
    clashes: float
    """Only some of it has, or it is not clear which of the two is true."""


def change(reading: Reading, earlier: str, later: str) -> Change:
    """Judge two statements."""
    (old, old_whole), (new, new_whole) = apart(reading.tokens(earlier)), apart(reading.tokens(later))
    likeness = np.einsum("ik,jk->ij", old, new)
    old, new = (np.maximum(_layer("tokens", each), 0) for each in (old, new))
    first, second = _layer("whole", old_whole), _layer("whole", new_whole)
    found = [
        *_compared("earlier", old, new, likeness),
        *_compared("later", new, old, likeness.T),
        *(first * second, np.abs(first - second), np.maximum(_layer("news", new_whole), 0)),
        np.array([old_whole @ new_whole, *shared_words(earlier, later)], np.float32),
    ]
    scores = _layer("last", np.maximum(_layer("hidden", np.concatenate(found)), 0))
    shares = np.exp(scores - scores.max())
    return Change(*(shares / shares.sum()).tolist())


def shared_words(earlier: str, later: str) -> tuple[float, float]:
    """Return the share of each statement's key terms that the other has too. Vectors make little of a rare name."""
    old, new = roots_of(earlier), roots_of(later)
    return len(old & new) / max(1, len(old)), len(old & new) / max(1, len(new))


def apart(token_vectors: Vectors) -> tuple[Vectors, Vectors]:
    """Return what each token adds to most of what they share, and that shared direction, all of length 1."""
    mean = token_vectors.mean(axis=0)
    own = token_vectors[:_MOST_TOKENS] - np.float32(_CENTRING) * mean
    return own / np.linalg.norm(own, axis=1, keepdims=True), mean / np.linalg.norm(mean)


def _compared(name: str, own: Vectors, other: Vectors, likeness: Vectors) -> tuple[Vectors, Vectors]:
    """Set each token beside those of the other statement that are most like it."""
    attention = np.exp(SHARPNESS * likeness)
    met = np.einsum("ij,jk->ik", attention / attention.sum(axis=1, keepdims=True), other)
    found = np.maximum(_layer(name, np.column_stack([own, met, own * met, likeness.max(axis=1)])), 0)
    return found.max(axis=0), found.mean(axis=0)


def _layer(name: str, given: Vectors) -> Vectors:
    arrays = linear.shipped(WEIGHTS)
    rows: Vectors = np.einsum("...i,ji->...j", given, arrays[f"{name}.weight"]) + arrays[f"{name}.bias"]
    return rows
