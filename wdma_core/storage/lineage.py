"""Which documents and memories derive from which memories."""

from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa

from wdma_core.storage import bulk
from wdma_core.storage.contents import batches
from wdma_core.storage.schema import lineage

MEMORIES = ""
"""Stands for the collection when the derived thing is itself a memory."""

_c = lineage.c
_OWNED = _c.owner == sa.bindparam("owner_id")
_IN_COLLECTION = sa.and_(_OWNED, _c.collection == sa.bindparam("name"))
_DROP = lineage.delete().where(_IN_COLLECTION, _c.key.in_(sa.bindparam("wanted", expanding=True)))
_TARGETS = sa.select(_c.collection, _c.key).where(_OWNED, _c.source.in_(sa.bindparam("wanted", expanding=True)))
_SOURCES = sa.select(_c.source).where(_IN_COLLECTION, _c.key == sa.bindparam("wanted")).order_by(_c.source)


class Lineage:
    """One owner's links from sources to what must be erased with them."""

    def __init__(self, connection: sa.Connection, owner: int) -> None:
        self._connection = connection
        self._owner = owner

    def add(self, collection: str, sources: Mapping[str, Iterable[str]]) -> None:
        """Link targets, by key, to their sources."""
        shared = {"owner": self._owner, "collection": collection}
        if rows := [shared | {"key": key, "source": source} for key, own in sources.items() for source in set(own)]:
            bulk.insert(self._connection, lineage, rows)

    def drop(self, collection: str, keys: Sequence[str]) -> None:
        """Unlink targets from all their sources."""
        for batch in batches(keys):
            self._connection.execute(_DROP, {"owner_id": self._owner, "name": collection, "wanted": batch})

    def targets(self, sources: Sequence[str]) -> list[tuple[str, str]]:
        """Return the collection and key of all that derives directly from the sources."""
        return [
            (collection, key)
            for batch in batches(sources)
            for collection, key in self._connection.execute(_TARGETS, {"owner_id": self._owner, "wanted": batch})
        ]

    def sources(self, collection: str, key: str) -> list[str]:
        """Return the ids that one target derives from."""
        return list(self._connection.scalars(_SOURCES, {"owner_id": self._owner, "name": collection, "wanted": key}))
