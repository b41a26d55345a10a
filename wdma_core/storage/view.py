"""An owner's searchable data in this process: keyword postings, the newest vectors, and labels to filter by."""

import copy
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdma_core.records.scope import Scope
from wdma_core.records.traits import Trait
from wdma_core.storage.columns import ROW, Columns, ViewRow, columns_of
from wdma_core.storage.held_vectors import HeldVectors
from wdma_core.storage.metadata_index import MetadataIndex
from wdma_core.storage.postings import Postings, run_of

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
        self.metadata: MetadataIndex | None = None
        """Made when a filter first needs it, and may be behind the rest."""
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
        changed = [row for row in rows if row.seq - self.base < self.size]
        for row in changed:
            self._change(row)
        if new := rows[len(changed) :]:
            self.extend([columns_of(new, self.base)])

    def extend(self, blocks: Sequence[Columns]) -> None:
        """Take in one or more blocks of new rows, in order."""
        rows = np.frombuffer(b"".join(block.rows.tobytes() for block in blocks), ROW)  # quicker than concatenating
        if not len(rows):
            return
        at = rows["position"].astype(np.int64)
        self.size = int(at[-1]) + 1
        if self.size > len(self._columns["alive"]):
            self._columns = {name: _grown(column, self.size) for name, column in self._columns.items()}
        columns, codes = self._columns, np.concatenate([self._codes(block) for block in blocks])
        for name in ("first_at", "at", "traits", "term_count", "length", "belief", "from_user"):
            columns[name][at] = rows[name]
        columns["session"][at], columns["speaker"][at], columns["scope"][at] = codes.T
        columns["alive"][at], columns["searchable"][at] = True, rows["length"] > 0
        columns["previous"][at] = columns["next"][at] = -1
        self._link(at[(codes[:, 0] > 0) & (rows["length"] > 0) & ~rows["fact"]])
        self._postings = self._postings.with_runs([block.postings for block in blocks])

    def remove(self, seqs: Iterable[int]) -> None:
        """Mark records as removed."""
        positions = [position for seq in seqs if 0 <= (position := seq - self.base) < self.size]
        self["alive"][positions] = False
        self.vectors.drop(positions)
        self.metadata = self.metadata and self.metadata.without(positions)

    def keep_only(self, seqs: Iterable[int]) -> None:
        """Mark every other record as removed."""
        self.remove(np.setdiff1d(np.flatnonzero(self["alive"]) + self.base, np.fromiter(seqs, np.int64)).tolist())

    def _change(self, row: ViewRow) -> None:
        position, terms, columns = row.seq - self.base, row.terms.decode().split(), self._columns
        if len(terms) > columns["term_count"][position]:
            added = [term for term in terms if position not in self._postings.of(term)]
            self._postings = self._postings.with_runs([run_of([position], [added])])
        columns["first_at"][position], columns["at"][position] = row.first_at, row.at
        columns["traits"][position], columns["term_count"][position] = row.traits, len(terms)

    def _codes(self, block: Columns) -> NDArray[np.int32]:
        """Return each row's codes for its session, speaker and scope."""
        codes = [
            (
                self._sessions.setdefault(session, len(self._sessions)),
                self.speakers.setdefault(speaker, len(self.speakers)),
                self._scopes.setdefault((agent, project), len(self._scopes)),
            )
            for session, speaker, agent, project in block.labels
        ]
        return np.array(codes, np.int32).reshape(-1, 3).take(block.rows["labels"], axis=0)

    def _link(self, turns: Seqs) -> None:
        """Join new turns to those before them in their sessions."""
        if not len(turns):
            return
        turns = turns[self["session"][turns].argsort(kind="stable")]
        sessions, previous = self["session"][turns], np.roll(turns, 1)
        starts = np.flatnonzero(np.diff(sessions, prepend=0))
        named = sessions[starts].tolist()
        previous[starts] = [self._last_turn.get(session, -1) for session in named]
        self._last_turn.update(zip(named, turns[np.roll(starts, -1) - 1].tolist(), strict=True))
        self["previous"][turns] = previous
        self["next"][previous[previous >= 0]] = turns[previous >= 0]


def _grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.zeros((size + size // 4 + 16, *values.shape[1:]), values.dtype)
    grown[: len(values)] = values
    return grown
