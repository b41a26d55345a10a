"""An owner's searchable data in this process: keyword postings, the newest vectors, and labels to filter by."""

import copy
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wdma_core.records.enums import Form, Source
from wdma_core.records.keys import is_key
from wdma_core.records.scope import Scope
from wdma_core.records.traits import Trait
from wdma_core.storage.held_vectors import HeldVectors
from wdma_core.storage.postings import Postings, hashed

Mask = NDArray[np.bool_]
Seqs = NDArray[np.int64]

_COLUMNS: dict[str, Any] = {
    "alive": np.bool_,
    "searchable": np.bool_,
    "belief": np.bool_,
    "from_user": np.bool_,
    "traits": np.int32,
    "first_at": np.float64,
    "at": np.float64,
    "length": np.float32,
    "term_count": np.int32,
    "session": np.int32,
    "speaker": np.int32,
    "scope": np.int32,
    "previous": np.int32,
    "next": np.int32,
}


class ViewRow(NamedTuple):
    """What a view takes from a record's row."""

    seq: int
    first_at: float
    at: float
    traits: int
    form: str
    source: str
    session: str | None
    speaker: str | None
    agent: str | None
    project: str | None
    terms: bytes


class View:
    """Arrays by position, where a record's position is its `seq` less `base`, as one transaction sees them.

    Label code 0 means none, and `previous` and `next` are the neighbouring turns of a session, or -1.
    """

    def __init__(self, base: int) -> None:
        self.base = base
        self.size = 0
        self.revision = 0
        self.removals = 0
        self.speakers: dict[Hashable, int] = {None: 0}
        self._sessions: dict[Hashable, int] = {None: 0}
        self._scopes: dict[Any, int] = {(None, None): 0}
        self._last_turn: dict[int, int] = {}
        self._postings = Postings()
        self._columns = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}
        self.vectors = HeldVectors()
        self.derived: dict[str, Any] = {}
        """What callers work out from the view and keep with it. Copies share the values, so replace them whole."""

    @property
    def version(self) -> tuple[int, int, int]:
        """Orders the views of one owner."""
        return self.base, self.revision, self.removals

    def copy(self) -> "View":
        """Return a view that can be brought up to date without changing this one."""
        other = copy.copy(self)
        vars(other).update({name: part.copy() for name, part in vars(self).items() if hasattr(part, "copy")})
        other._columns = {name: column.copy() for name, column in self._columns.items()}
        return other

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.size]

    def holders(self, term: str) -> Seqs:
        """Return the positions that were given a term or lookup key, removed ones included."""
        return self._postings.of(term)

    def count(self, term: str) -> int:
        """Return how many positions were given a term or lookup key."""
        return len(self._postings.of(term))

    def among(self, seqs: Iterable[int]) -> Mask:
        """Mark some records, which another snapshot may have named."""
        positions, mask = np.fromiter(seqs, np.int64) - self.base, np.zeros(self.size, np.bool_)
        mask[positions[(positions >= 0) & (positions < self.size)]] = True
        return mask

    def having(self, traits: Trait) -> Mask:
        """Mark the records that have any of some traits."""
        mask: Mask = (self["traits"] & traits.value) != 0
        return mask

    def readable(self, scope: Scope) -> Mask:
        """Mark the live records that `scope` may read."""
        if scope.reads_everything or len(self._scopes) == 1:
            return self["alive"].copy()
        allowed = np.array([scope.can_read(*labels) for labels in self._scopes])
        mask: Mask = self["alive"] & allowed[self["scope"]]
        return mask

    def in_session(self, session: str) -> Mask:
        """Mark the records of one session."""
        mask: Mask = self["session"] == self._sessions.get(session, -1)
        return mask

    def said_within(self, since: datetime | None, until: datetime | None) -> Mask:
        """Mark the records whose first and last event times enclose some of a period."""
        mask: Mask = self["at"] >= (since.timestamp() if since else -np.inf)
        return mask & (self["first_at"] <= (until.timestamp() if until else np.inf))

    def add(self, rows: Sequence[ViewRow]) -> None:
        """Take in new rows, in order of `seq`, and rows that changed."""
        known = self.size
        self.size = max(known, rows[-1].seq - self.base + 1) if rows else known
        if self.size > len(self._columns["alive"]):
            self._columns = {name: _grown(column, self.size) for name, column in self._columns.items()}
        given = [self._take(row, is_new=row.seq - self.base >= known) for row in rows]
        self._postings = self._postings.with_terms(given) if given else self._postings

    def remove(self, seqs: Iterable[int]) -> None:
        """Mark records as removed."""
        positions = [position for seq in seqs if 0 <= (position := seq - self.base) < self.size]
        self["alive"][positions] = False
        self.vectors.drop(positions)

    def keep_only(self, seqs: Iterable[int]) -> None:
        """Mark every other record as removed."""
        self.remove(np.setdiff1d(np.flatnonzero(self["alive"]) + self.base, np.fromiter(seqs, np.int64)).tolist())

    def _take(self, row: ViewRow, *, is_new: bool) -> tuple[int, Seqs]:
        """Fill in a row's columns. Return its position, and the hashes of the terms that it did not have."""
        position, terms, columns = row.seq - self.base, row.terms.decode().split(), self._columns
        has_more = len(terms) > columns["term_count"][position]
        columns["first_at"][position], columns["at"][position] = row.first_at, row.at
        columns["traits"][position], columns["term_count"][position] = row.traits, len(terms)
        if is_new:
            self._label(position, row, words=sum(not is_key(term) for term in terms))
            return position, hashed(terms)
        return position, hashed([term for term in terms if has_more and position not in self._postings.of(term)])

    def _label(self, position: int, row: ViewRow, words: int) -> None:
        columns = self._columns
        session = self._sessions.setdefault(row.session, len(self._sessions))
        columns["alive"][position] = True
        columns["searchable"][position] = words > 0
        columns["belief"][position] = row.form == Form.BELIEF
        columns["from_user"][position] = row.source == Source.USER
        columns["length"][position] = words
        columns["session"][position] = session
        columns["speaker"][position] = self.speakers.setdefault(row.speaker, len(self.speakers))
        columns["scope"][position] = self._scopes.setdefault((row.agent, row.project), len(self._scopes))
        columns["previous"][position] = columns["next"][position] = -1
        if session and words and row.form != Form.FACT:
            if (previous := self._last_turn.get(session)) is not None:
                columns["previous"][position], columns["next"][previous] = previous, position
            self._last_turn[session] = position


def _grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.zeros((size + size // 4 + 16, *values.shape[1:]), values.dtype)
    grown[: len(values)] = values
    return grown
