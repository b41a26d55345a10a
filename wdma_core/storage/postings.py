"""Which positions of a view hold each term."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_MOST_RECENT = 4096


class Run(NamedTuple):
    """Pairs of a term's hash and a position, by hash and then in the order of their coming."""

    hashes: Numbers = np.zeros(0, np.int64)
    positions: NDArray[np.int32] = np.zeros(0, np.int32)

    def of(self, wanted: int) -> NDArray[np.int32]:
        """Return the positions that have a hash."""
        return self.positions[self.hashes.searchsorted(wanted) : self.hashes.searchsorted(wanted, "right")]

    def with_later(self, later: "Run") -> "Run":
        """Return this run merged with another."""
        if not len(self.hashes):
            return later
        places = self.hashes.searchsorted(later.hashes, "right")
        return Run(np.insert(self.hashes, places, later.hashes), np.insert(self.positions, places, later.positions))


class Postings(NamedTuple):
    """Terms are known by their hashes, so that no word outlives its memory here. Adding seldom copies them all."""

    settled: Run = Run()
    recent: Run = Run()

    def of(self, term: str) -> Numbers:
        """Return the positions that were given a term."""
        wanted = hash_of(term)
        return np.concatenate([run.of(wanted) for run in self], dtype=np.int64)

    def with_runs(self, runs: Sequence[Run]) -> "Postings":
        """Return these postings and one or more later runs."""
        recent = self.recent.with_later(_in_order(*map(np.concatenate, zip(*runs, strict=True))))
        is_small = len(recent.hashes) <= _MOST_RECENT
        return Postings(self.settled, recent) if is_small else Postings(self.settled.with_later(recent))


def run_of(positions: Iterable[int], terms: Sequence[Sequence[str]]) -> Run:
    """Return the run of some positions, given the terms of each."""
    flat = [term for own in terms for term in own]
    known = {term: hash_of(term) for term in set(flat)}
    hashes = np.fromiter(map(known.__getitem__, flat), np.int64, len(flat))
    return _in_order(hashes, np.fromiter(positions, np.int32).repeat([len(own) for own in terms]))


def hash_of(term: str) -> int:
    """Return a term's hash. Packs store it, so it is the same in every process and part of the store's format."""
    return int.from_bytes(hashlib.blake2b(term.encode(errors="replace"), digest_size=8).digest(), signed=True)


def _in_order(hashes: Numbers, positions: NDArray[np.int32]) -> Run:
    order = hashes.argsort(kind="stable")
    return Run(hashes[order], positions[order])
