"""Which positions of a view hold each term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_MOST_RECENT = 4096


class _Run(NamedTuple):
    """Pairs of a term's hash and a position, by hash and then in the order of their coming."""

    hashes: Numbers = np.zeros(0, np.int64)
    positions: NDArray[np.int32] = np.zeros(0, np.int32)

    def of(self, wanted: int) -> NDArray[np.int32]:
        return self.positions[self.hashes.searchsorted(wanted) : self.hashes.searchsorted(wanted, "right")]

    def with_later(self, later: "_Run") -> "_Run":
        places = self.hashes.searchsorted(later.hashes, "right")
        return _Run(np.insert(self.hashes, places, later.hashes), np.insert(self.positions, places, later.positions))


class Postings(NamedTuple):
    """Terms are known by their hashes, so that no word outlives its memory here. Adding seldom copies them all."""

    settled: _Run = _Run()
    recent: _Run = _Run()

    def of(self, term: str) -> Numbers:
        """Return the positions that were given a term."""
        return np.concatenate([run.of(hash(term)) for run in self], dtype=np.int64)

    def with_terms(self, given: Sequence[tuple[int, Numbers]]) -> "Postings":
        """Return these postings and more, given positions and the hashes of their terms."""
        hashes = np.concatenate([np.zeros(0, np.int64), *(own for _, own in given)])
        positions = np.repeat(np.array([position for position, _ in given], np.int32), [len(own) for _, own in given])
        order = hashes.argsort(kind="stable")
        recent = self.recent.with_later(_Run(hashes[order], positions[order]))
        is_small = len(recent.hashes) <= _MOST_RECENT
        return Postings(self.settled, recent) if is_small else Postings(self.settled.with_later(recent))


def hashed(terms: Sequence[str]) -> Numbers:
    """Return the hashes of terms."""
    return np.fromiter(map(hash, terms), np.int64, len(terms))
