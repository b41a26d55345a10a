"""The word lists that point to each situation in which a critical fact can matter."""

import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from wdma_core.text.terms import terms_of

Side = Literal["asked", "stated"]


@cache
def situations() -> tuple[str, ...]:
    """Return every situation, in the order of the classifier's columns."""
    return tuple(_lists()["asked"])


def word_hits(terms: Sequence[str], side: Side) -> list[bool]:
    """Tell for each situation whether a request, or a statement, has words that point to it."""
    pointers = _pointers(side)
    hit = {situation for term in terms for situation, also in pointers.get(term, ()) if also.issubset(terms)}
    return [situation in hit for situation in situations()]


@cache
def _pointers(side: Side) -> dict[str, list[tuple[str, frozenset[str]]]]:
    """Map a term to the situations that it points to, each with the other terms that must come with it."""
    pointers = defaultdict(list)
    for situation, entries in _lists()[side].items():
        for first, *also in map(terms_of, entries.split()):
            pointers[first].append((situation, frozenset(also)))
    return pointers


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
