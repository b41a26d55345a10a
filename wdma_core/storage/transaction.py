"""All of one owner's data, seen from one transaction."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from wdma_core.records.base import Vectors
from wdma_core.records.metadata import from_json
from wdma_core.records.scope import Owner
from wdma_core.storage import contents, schema
from wdma_core.storage.documents import Documents
from wdma_core.storage.memories import Memories
from wdma_core.storage.messages import Messages
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.traces import Traces
from wdma_core.storage.view import View, ViewRow
from wdma_core.storage.views import Views

_c, _content = schema.memories.c, schema.contents.c
_OWNED = _c.owner == sa.bindparam("owner_id")
_JOINED = schema.memories.join(schema.contents, _c.content == _content.id)
_CHANGED = (
    sa.select(*(_c[name] for name in ViewRow._fields[:-1]), _content.terms)
    .select_from(_JOINED)
    .where(_OWNED, _c.revision > sa.bindparam("after"))
)
_VECTORS = (
    sa.select(_c.seq, _content.vector)
    .select_from(_JOINED)
    .where(_OWNED, _c.seq >= sa.bindparam("low"), _c.seq < sa.bindparam("high"))
    .order_by(_c.seq)
)
_SEQS = sa.select(_c.seq).where(_OWNED)
_BODIES = sa.select(_c.seq, _content.body).select_from(_JOINED).where(_OWNED)


class Transaction:
    """The tables of one owner, sharing a connection."""

    def __init__(self, connection: sa.Connection, owner: OwnerRow, views: Views, shared: View | None) -> None:
        """`shared` is the owner's view as it was before this transaction began."""
        self.connection = connection
        self.owner = owner
        self.memories = Memories(connection, owner)
        self.documents = Documents(connection, owner)
        self.messages = Messages(connection, owner)
        self.traces = Traces(connection, owner.id)
        self._views, self._shared, self._view = views, shared, shared
        self._committed = self._version()

    def view(self) -> View:
        """Return the owner's search view, exactly as this transaction sees them. Ask again after a change."""
        self.memories.flush()
        version, view = self._version(), self._view
        if view is not None and view.version == version:
            return view
        if view is None or view.base != version[0] or view.version > version:  # new, erased, or restored from a backup
            view = View(version[0])
        elif view is self._shared:
            view = view.copy()
        self._view = self._caught_up(view)
        if version == self._committed:
            self.share_view()
        return view

    def cosines(self, vector: Vectors, start: int) -> Vectors:
        """Return the cosine to `vector` of each position of the view from `start` on."""
        view = self.view()

        def load(low: int, high: int) -> Iterator[tuple[int, bytes]]:
            return ((seq - view.base, packed) for seq, packed in self.vectors(view.base + low, view.base + high))

        return view.vectors.cosines(vector, start, view.size, load)

    def finish(self) -> None:
        """Write what is still held back, ahead of the commit."""
        self.memories.flush()
        self.owner.save(self.connection)
        if self._view is not None and self._version()[::2] != self._committed[::2]:
            self.view()  # so that the shared one lets go of what was deleted

    def share_view(self) -> None:
        """Let other transactions start from this one's view, once all that it holds is committed."""
        if self.owner.id and self._view is not None and self._view is not self._shared:
            self._views.share(self.owner.digest, self._view, self._shared)
            self._shared = self._view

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
        contents.remove(self.connection, [] if state.name is None else [state.name])
        for table in (schema.memories, schema.documents):
            contents.remove_all(self.connection, sa.select(table.c.content).where(table.c.owner == self.owner.id))
        for table in (schema.memories, schema.documents, schema.lineage):
            self.connection.execute(table.delete().where(table.c.owner == self.owner.id))
        self.memories = Memories(self.connection, self.owner)
        return count or 0

    def _version(self) -> tuple[int, int, int]:
        state = self.owner.state
        return state.first_seq, state.revision, state.removals

    def _caught_up(self, view: View) -> View:
        state = self.owner.state
        if view.size and (missed := state.removals - view.removals):
            if missed <= len(state.removed):
                view.remove(state.removed[-missed:])
            else:
                view.keep_only(self._run(_SEQS).scalars())
        if view.revision < state.revision:
            view.add(sorted(ViewRow(*row) for row in self._run(_CHANGED, after=view.revision).all()))
        view.revision, view.removals = state.revision, state.removals
        return view

    def _run(self, query: sa.Executable, **parameters: object) -> "sa.CursorResult[*tuple[Any, ...]]":
        return self.connection.execute(query, {"owner_id": self.owner.id} | parameters)
