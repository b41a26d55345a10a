"""A small classifier of sentences.

It is one convolution over the token vectors that embedding the sentence yields anyway, beside a weight for each word.
The words alone decide where no built-in model is at hand.
"""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from importlib.resources import files
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from wdma_core.records.base import Vectors
from wdma_core.text.languages import UNSPACED

Label = TypeVar("Label", bound=StrEnum)

LONGEST = 400
_MOST_TOKENS = 48
_FILTERS_AT_ONCE = 16
_WORDS_SHARE, _VECTORS_SHARE = 0.45, 0.7
_CENTRING, _SCALE = 0.7, 15
_WORD = re.compile(r"[^\W\d_]+|\d+|[^\w\s'’]")
_CHARACTER = re.compile(f"[{UNSPACED}]")


class Classifier:
    """One file of weights, with a column for each label of some kinds."""

    def __init__(self, file: str, kinds: Sequence[type[StrEnum]]) -> None:
        self.file = file
        self.labels = [(kind, label) for kind in kinds for label in kind]
        self._columns = {kind: [n for n, (own, _) in enumerate(self.labels) if own is kind] for kind in kinds}

    @cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """What training wrote."""
        with (files(__package__) / self.file).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return {name: each.astype(np.float32) if each.dtype.kind == "f" else each for name, each in arrays.items()}

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each word feature. The last row is the intercept."""
        return {name: row for row, name in enumerate(self.arrays["features"].tolist())}

    def odds(self, names: Iterable[str], token_vectors: Vectors | None) -> Vectors:
        """Return the log odds of every label, for a text's `features` and any vectors."""
        rows = [*(self.rows[name] for name in names if name in self.rows), -1]
        odds: Vectors = self.arrays["by_words"][rows].sum(axis=0)
        return odds if token_vectors is None else blended(odds, self._convolved(token_vectors))

    def chances(self, odds: Vectors, kind: type[Label]) -> dict[Label, float]:
        """Return the chance of each label of one kind."""
        own = odds[self._columns[kind]]
        shares = np.exp(own - own.max())
        return dict(zip(kind, (shares / shares.sum()).tolist(), strict=True))

    @cached_property
    def _filters(self) -> Vectors:
        filters = self.arrays["filters"]
        return np.ascontiguousarray(filters.reshape(len(filters), -1, _FILTERS_AT_ONCE).transpose(1, 0, 2))

    def _convolved(self, token_vectors: Vectors) -> Vectors:
        around, whole = windows(token_vectors)
        # A few filters at a time stay on this thread, where BLAS would wake a pool that fights the embedder's.
        found = (around @ self._filters).transpose(1, 0, 2).reshape(len(around), -1)
        found = np.maximum(found + self.arrays["offsets"], 0)
        odds: Vectors = np.concatenate([found.max(axis=0), found.mean(axis=0), whole]) @ self.arrays["by_vectors"]
        return odds


def blended(by_words: Vectors, by_vectors: Vectors) -> Vectors:
    """Join the two opinions. They are fitted apart, so that each catches the other's slips."""
    return _WORDS_SHARE * by_words + _VECTORS_SHARE * by_vectors


def words_of(text: str) -> list[str]:
    """Return the words and marks of a text as a classifier sees them."""
    plain = text[:LONGEST].lower().replace("'", "").replace("’", "")
    return ["0" if word.isdigit() else word for word in _WORD.findall(plain)]


def features(text: str, *, is_name: bool = False) -> set[str]:
    """Return a text's words, pairs of words and length, and for a name its spelling."""
    words = words_of(text if text.isascii() else _CHARACTER.sub(r" \g<0> ", text[:LONGEST]))
    found = {*words, *map(" ".join, pairwise(["^", *words, "$"])), f"#{min(len(words), 12)}"}
    if is_name:
        spelled = f"^{text.lower()}$"
        found |= {f"~{spelled[n : n + 3]}" for n in range(len(spelled) - 2)}
    return found


def windows(token_vectors: Vectors) -> tuple[Vectors, Vectors]:
    """Return each token beside its neighbours, less most of what all tokens share, and that shared direction."""
    tokens = token_vectors[:_MOST_TOKENS]
    mean = tokens.mean(axis=0)
    padded = np.zeros((len(tokens) + 2, len(mean)), tokens.dtype)
    padded[1:-1] = 2 * (tokens - _CENTRING * mean)
    return np.hstack([padded[:-2], padded[1:-1], padded[2:]]), mean * np.float32(_SCALE / np.linalg.norm(mean))
