"""All of one owner's data, seen from one transaction."""

import json

import sqlalchemy as sa

from wdma_core.records.base import Vectors
from wdma_core.records.scope import Owner
from wdma_core.storage import contents, schema
from wdma_core.storage.documents import Documents
from wdma_core.storage.memories import Memories
from wdma_core.storage.messages import Messages
from wdma_core.storage.metadata_index import MetadataIndex
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.searchable import Searchable
from wdma_core.storage.traces import Traces
from wdma_core.storage.view import View
from wdma_core.storage.views import Views

_c = schema.memories.c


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
        self.searchable = Searchable(connection, owner)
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
        self.searchable.catch_up(view)
        self._view = view
        if version == self._committed:
            self.share_view()
        return view

    def cosines(self, vector: Vectors, start: int) -> Vectors:
        """Return the cosine to `vector` of each position of the view from `start` on."""
        view = self.view()
        return view.vectors.cosines(vector, start, view.size, self.searchable)

    def metadata_index(self) -> MetadataIndex:
        """Return the index of the caller's metadata, for the positions of the view."""
        view = self.view()
        index = view.metadata = self.searchable.metadata_index(view.metadata)
        return index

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
