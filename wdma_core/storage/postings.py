"""Which positions of a view hold each term."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

_NONE: "array[int]" = array("i")
_MOST_RECENT = 2048


class Postings:
    """Terms are known by their hashes, so that no word outlives its memory here. A copy shares all that is settled."""

    def __init__(self) -> None:
        self._settled: dict[int, array[int]] = {}
        self._recent: dict[int, array[int]] = {}
        self._unsettled = 0

    def copy(self) -> "Postings":
        """Return postings that can be added to without changing these."""
        other = Postings()
        other._settled, other._recent, other._unsettled = self._settled, dict(self._recent), self._unsettled
        return other

    def of(self, term: str) -> "array[int]":
        """Return the positions that were given a term."""
        return self._settled.get(hash(term), _NONE) + self._recent.get(hash(term), _NONE)

    def count(self, term: str) -> int:
        """Return how many positions were given a term."""
        return len(self._settled.get(hash(term), _NONE)) + len(self._recent.get(hash(term), _NONE))

    def add(self, given: Iterable[tuple[int, Iterable[str]]]) -> None:
        """Give terms to positions."""
        added: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        for position, terms in given:
            for term in terms:
                added[hash(term)].append(position)
        self._recent |= _joined(self._recent, added)
        self._unsettled += sum(map(len, added.values()))
        if self._unsettled > _MOST_RECENT:
            self._settled = self._settled | _joined(self._settled, self._recent)
            self._recent, self._unsettled = {}, 0


def _joined(earlier: "dict[int, array[int]]", later: "dict[int, array[int]]") -> "dict[int, array[int]]":
    return {term: earlier[term] + own if term in earlier else own for term, own in later.items()}
