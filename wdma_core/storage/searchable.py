"""Read what search needs of an owner's records, from packs where there are any and else row by row."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from wdma_core.records.metadata import from_json
from wdma_core.storage import contents, schema
from wdma_core.storage.columns import ViewRow, columns_of
from wdma_core.storage.held_vectors import BLOCK
from wdma_core.storage.metadata_index import MetadataIndex, entries_of
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.packs import Pack, Packs
from wdma_core.storage.view import View

_Select = sa.Select[*tuple[Any, ...]]

_c, _content = schema.memories.c, schema.contents.c
_OWNED = _c.owner == sa.bindparam("owner_id")
_IS_NEWER = _c.revision > sa.bindparam("after")
_IN_RANGE = sa.and_(_c.seq >= sa.bindparam("low"), _c.seq < sa.bindparam("high"))
# Adding 0 keeps the planner from the index of revisions, by which it would walk all later rows.
_IS_NEWER_IN_RANGE = sa.and_(_IN_RANGE, _c.revision + sa.literal_column("0") > sa.bindparam("after"))


def _select(*columns: Any) -> _Select:
    joined = schema.memories.join(schema.contents, _c.content == _content.id)
    return sa.select(*columns).select_from(joined).where(_OWNED)


_ROWS = _select(*(_c[name] for name in ViewRow._fields[:-1]), _content.terms)
_NEWER_ROWS, _ROWS_IN_RANGE = _ROWS.where(_IS_NEWER), _ROWS.where(_IS_NEWER_IN_RANGE)
_BODIES = _select(_c.seq, _content.body)
_NEWER_BODIES, _BODIES_IN_RANGE = _BODIES.where(_IS_NEWER), _BODIES.where(_IS_NEWER_IN_RANGE)
_SOME_BODIES = _BODIES.where(_c.seq.in_(sa.bindparam("wanted", expanding=True)))
_VECTORS = _select(_c.seq, _content.vector).where(_IN_RANGE).order_by(_c.seq)
_SEQS = sa.select(_c.seq).where(_OWNED)
_CHANGES = sa.select(sa.func.count()).where(_OWNED, _IS_NEWER_IN_RANGE)
_MOST_CHANGED = BLOCK // 8


class Searchable:
    """Sees what has been written, so the caller flushes first."""

    def __init__(self, connection: sa.Connection, owner: OwnerRow) -> None:
        self._connection, self._owner, self._state = connection, owner, owner.state
        self._packs = Packs(connection, owner)

    def catch_up(self, view: View) -> None:
        """Bring a view, which may be empty, up to this transaction."""
        state = self._state
        if view.size and (missed := state.removals - view.removals):
            if missed <= len(state.removed):
                view.remove(state.removed[-missed:])
            else:
                view.keep_only(self._run(_SEQS).scalars())
        if not view.size and (packs := self._packs.all()):
            blocks = {first: pack.columns for first, pack in packs.items()}
            blocks |= {low: columns_of(self._rows(low, high), view.base) for low, high in self._gaps(packs)}
            view.extend([blocks[first] for first in sorted(blocks)])
            view.add([row for behind in _behind(packs) for row in self._rows(*behind)])
        elif view.revision < state.revision:
            view.add(sorted(map(ViewRow._make, self._run(_NEWER_ROWS, after=view.revision).all())))
        view.revision, view.removals = state.revision, state.removals

    def metadata_index(self, known: MetadataIndex | None) -> MetadataIndex:
        """Return the index of metadata, starting from an earlier one if there is any."""
        revision = self._state.revision
        if known is None:
            packs = self._packs.all()
            known = MetadataIndex(np.concatenate([entries_of({}), *(p.metadata for p in packs.values())]), revision)
            ranges = [*self._gaps(packs), *_behind(packs)]
            rows = (row for each in ranges for row in self._in_range(_BODIES_IN_RANGE, *each))
            return known.updated(self._metadata(rows), revision)
        if known.revision == revision:
            return known
        return known.updated(self._metadata(self._run(_NEWER_BODIES, after=known.revision)), revision)

    def metadata_at(self, positions: Sequence[int]) -> dict[int, dict[str, Any]]:
        """Return the caller's metadata of the records at some positions."""
        batches = contents.batches([position + self._state.first_seq for position in positions])
        return self._metadata(row for batch in batches for row in self._run(_SOME_BODIES, wanted=batch))

    def vectors(self, low: int, high: int) -> Iterator[tuple[int, bytes]]:
        """Walk the packed vectors of the records from position `low` up to `high`."""
        return ((seq - self._state.first_seq, packed) for seq, packed in self._in_range(_VECTORS, low, high))

    def vector_blocks(self, firsts: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        """Walk the vectors of those of some blocks that are packed."""
        return self._packs.vectors(firsts)

    def to_pack(self) -> list[int]:
        """Return the blocks that have no pack, or one that has fallen far behind."""
        if not self._packs.end:
            return []
        behind = self._packs.behind().items()
        changes = {at: self._in_range(_CHANGES, at, at + BLOCK, since).scalar_one() for at, since in behind}
        return [*self._packs.missing(), *(first for first, count in changes.items() if count > _MOST_CHANGED)]

    def pack(self, first: int) -> None:
        """Write the pack of a block, unless an erasure has taken the block away."""
        if first >= self._packs.end:
            return
        end = first + BLOCK
        vectors = dict(self.vectors(first, end))
        none = bytes(max(map(len, vectors.values()), default=0))
        metadata = entries_of(self._metadata(self._in_range(_BODIES_IN_RANGE, first, end)))
        pack = Pack(columns_of(self._rows(first, end), self._state.first_seq), metadata)
        self._packs.put(first, pack, b"".join(vectors.get(position) or none for position in range(first, end)))

    def _gaps(self, packs: Iterable[int]) -> list[tuple[int, int]]:
        """Return the ranges of positions that no pack holds."""
        firsts, size = sorted(packs), self._state.next_seq - self._state.first_seq
        between = zip([0, *(first + BLOCK for first in firsts)], [*firsts, size], strict=True)
        return [(low, high) for low, high in between if low < high]

    def _rows(self, low: int, high: int, after: int = 0) -> list[ViewRow]:
        return sorted(map(ViewRow._make, self._in_range(_ROWS_IN_RANGE, low, high, after).all()))

    def _metadata(self, rows: Iterable[Any]) -> dict[int, dict[str, Any]]:
        return {
            seq - self._state.first_seq: from_json(json.loads(body).get("metadata", {}))
            if b'"metadata":' in body
            else {}
            for seq, body in rows
        }

    def _in_range(self, query: _Select, low: int, high: int, after: int = 0) -> "sa.CursorResult[*tuple[Any, ...]]":
        base = self._state.first_seq
        return self._run(query, low=base + low, high=base + high, after=after)

    def _run(self, query: sa.Executable, **parameters: object) -> "sa.CursorResult[*tuple[Any, ...]]":
        return self._connection.execute(query, {"owner_id": self._owner.id} | parameters)


def _behind(packs: Mapping[int, Pack]) -> list[tuple[int, int, int]]:
    """Return the range of each pack that has fallen behind, and since which revision."""
    return [
        (first, first + BLOCK, packs[first].behind_since or 0) for first in sorted(packs) if packs[first].behind_since
    ]
