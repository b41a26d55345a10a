"""All of one owner's data, seen from one transaction."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from wdma_core.records.metadata import from_json
from wdma_core.records.scope import Owner
from wdma_core.storage import contents, schema
from wdma_core.storage.documents import Documents
from wdma_core.storage.memories import Memories
from wdma_core.storage.messages import Messages
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.traces import Traces
from wdma_core.storage.view import View, ViewRow, Views

_c, _content = schema.memories.c, schema.contents.c
_OWNED = _c.owner == sa.bindparam("owner_id")
_JOINED = schema.memories.join(schema.contents, _c.content == _content.id)
_CHANGED = (
    sa.select(*(_c[name] for name in ViewRow._fields[:-1]), _content.terms)
    .select_from(_JOINED)
    .where(_OWNED, _c.revision > sa.bindparam("after"), _c.revision <= sa.bindparam("through"))
)
_VECTORS = (
    sa.select(_c.seq, _content.vector)
    .select_from(_JOINED)
    .where(_OWNED, _c.seq >= sa.bindparam("low"), _c.seq < sa.bindparam("high"))
    .order_by(_c.seq)
)
_SEQS = sa.select(_c.seq).where(_OWNED)
_BODIES = sa.select(_c.seq, _content.body).select_from(_JOINED).where(_OWNED)
_TRIM_EVERY = 64


class Transaction:
    """The tables of one owner, sharing a connection."""

    def __init__(self, connection: sa.Connection, owner: OwnerRow, views: Views, dimension: int) -> None:
        self.connection = connection
        self.owner = owner
        self.memories = Memories(connection, owner)
        self.documents = Documents(connection, owner.id)
        self.messages = Messages(connection, owner)
        self.traces = Traces(connection, owner.id)
        self._views = views
        self._dimension = dimension

    @contextmanager
    def view(self) -> Iterator[View]:
        """Yield the owner's search view, brought up to date and locked."""
        self.memories.flush()
        state = self.owner.state
        view = self._views.get(self.owner.id, state.first_seq, self._dimension)
        with view.lock:
            if view.revision < state.revision:
                rows = self._run(_CHANGED, after=view.revision, through=state.revision).all()
                is_new = not view.size
                view.add(sorted(ViewRow(*row) for row in rows))
                view.revision = state.revision
                if is_new:
                    view.removals = state.removals
                if is_new or view.size % _TRIM_EVERY < len(rows):
                    self._views.trim()
            if view.removals < state.removals:
                # Rows that this transaction is too early to see are not removed ones.
                unseen = range(state.next_seq, view.base + view.size)
                view.keep_only([*self._run(_SEQS).scalars(), *unseen])
                view.removals = state.removals
            yield view

    def hold_vectors(self, view: View, start: int) -> int:
        """Have the view hold its vectors from position `start` on. Return where those that it holds begin."""
        held = range(view.vectors_from, view.vectors_to)
        if held and start - max(_TRIM_EVERY, view.size - start) < held.start <= start:
            start = held.start  # letting go of old vectors copies the rest, so it is done seldom
        # Another thread may have put rows in the view that this transaction cannot read yet.
        end = min(view.size, max(held.stop, self.owner.state.next_seq - view.base))
        start = min(start, end)
        missing = [(start, held.start), (max(start, held.stop), end)] if held else [(start, end)]
        packed = (row for low, high in missing if low < high for row in self.vectors(view.base + low, view.base + high))
        view.hold_vectors(start, end, packed)
        return start

    def vectors(self, low: int, high: int) -> Iterator[tuple[int, bytes]]:
        """Walk the packed vectors of the records from `seq` `low` up to `high`."""
        return ((seq, vector) for seq, vector in self._run(_VECTORS, low=low, high=high))

    def metadata(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Walk the caller's metadata of every record, by `seq`."""
        for seq, body in self._run(_BODIES):
            yield seq, from_json(json.loads(body).get("metadata", {})) if b'"metadata":' in body else {}

    def name_owner(self, owner: Owner) -> None:
        """Store the owner's name beside their first data, so that upkeep and listings can find them."""
        if self.owner.state.name is None:
            self.owner.state.name = contents.add(self.connection, json.dumps(owner).encode())

    def delete_everything(self) -> int:
        """Destroy all rows but the owner's own, the traces and the tombstones, and count the memories."""
        state = self.owner.state
        count = self.connection.scalar(sa.select(sa.func.count()).where(_c.owner == self.owner.id, _c.parent.is_(None)))
        rows = [] if state.name is None else [state.name]
        for table in (schema.memories, schema.documents):
            rows += self.connection.scalars(sa.select(table.c.content).where(table.c.owner == self.owner.id))
        contents.remove(self.connection, rows)
        for table in (schema.memories, schema.documents, schema.lineage):
            self.connection.execute(table.delete().where(table.c.owner == self.owner.id))
        self.memories = Memories(self.connection, self.owner)
        self._views.discard(self.owner.id)
        return count or 0

    def _run(self, query: sa.Executable, **parameters: object) -> "sa.CursorResult[*tuple[Any, ...]]":
        return self.connection.execute(query, {"owner_id": self.owner.id} | parameters)
