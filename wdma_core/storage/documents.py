"""Typed JSON documents, in which each feature keeps its own data for an owner."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from wdma_core.storage import contents
from wdma_core.storage.lineage import MEMORIES, Lineage
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.prepared import Prepared
from wdma_core.storage.schema import contents as contents_table
from wdma_core.storage.schema import documents

Model = TypeVar("Model", bound=BaseModel)
_c = documents.c
_JOINED = documents.join(contents_table, _c.content == contents_table.c.id)
_NAMED = _c.collection == sa.bindparam("name")
_OWNED = _c.owner == sa.bindparam("owner_id")
_IS_ONE = sa.and_(_OWNED, _NAMED, _c.key == sa.bindparam("wanted"))
_AMONG = sa.and_(_OWNED, _NAMED, _c.key.in_(sa.bindparam("wanted", expanding=True)))
_IN_RANGE = sa.and_(_NAMED, _c.key >= sa.bindparam("low"), _c.key < sa.bindparam("high"))
_LIMIT = sa.bindparam("limit", type_=sa.BigInteger)
_NO_LIMIT = 2**62
_LAST_CHARACTER = "\U0010ffff"

_BODIES = sa.select(_c.key, contents_table.c.body).select_from(_JOINED)
_GET = Prepared(_BODIES.where(_IS_ONE))
_MANY = Prepared(_BODIES.where(_AMONG))
_SCAN = Prepared(_BODIES.where(_OWNED, _IN_RANGE).order_by(_c.key).limit(_LIMIT))
_SCAN_BACK = Prepared(_BODIES.where(_OWNED, _IN_RANGE).order_by(_c.key.desc()).limit(_LIMIT))
_DUE = Prepared(_BODIES.where(_OWNED, _NAMED, _c.due <= sa.bindparam("by")).order_by(_c.due).limit(_LIMIT))
_NEXT_DUE = sa.select(sa.func.min(_c.due)).where(_OWNED, _NAMED)
_COUNT = sa.select(sa.func.count()).where(_OWNED, _IN_RANGE)
_KEYS = sa.select(_c.key).where(_OWNED, _IN_RANGE)
_LAST_KEY = _KEYS.order_by(_c.key.desc()).limit(1)
_EVERYONES = sa.select(_c.owner, _c.key, contents_table.c.body).select_from(_JOINED).where(_IN_RANGE).limit(_LIMIT)
_PLACE = sa.select(_c.content, _c.due).where(_IS_ONE)
_CONTENTS = sa.select(_c.content).where(_AMONG)
_INSERT = documents.insert()
_UPDATE = documents.update().where(_IS_ONE)
_DELETE = documents.delete().where(_AMONG)


@dataclass(frozen=True)
class Collection(Generic[Model]):
    """A named set of documents of one type. The name is part of the store's format."""

    name: str
    model: type[Model]
    exported: bool = True
    """False for what means something only in the store that holds it."""


class RawDocument(NamedTuple):
    """A document of any collection, as an export holds it."""

    collection: str
    key: str
    body: Any
    due: float | None
    sources: Sequence[str]


class Documents:
    """One owner's documents. A key must hold none of a user's words: use an id, a number or a digest."""

    def __init__(self, connection: sa.Connection, owner: OwnerRow) -> None:
        self._connection = connection
        self._owner, self._state = owner.id, owner.state
        self._lineage = Lineage(connection, owner.id)

    def get(self, collection: Collection[Model], key: str) -> Model | None:
        """Return one document, if it exists."""
        return self._select(collection, _GET, wanted=key).get(key)

    def many(self, collection: Collection[Model], keys: Iterable[str]) -> dict[str, Model]:
        """Return those of the documents that exist."""
        found: dict[str, Model] = {}
        for batch in contents.batches(list(keys)):
            found |= self._select(collection, _MANY, wanted=batch)
        return found

    def scan(
        self,
        collection: Collection[Model],
        prefix: str = "",
        *,
        limit: int = _NO_LIMIT,
        backwards: bool = False,
    ) -> dict[str, Model]:
        """Return the documents whose keys start with `prefix`, in key order."""
        return self._select(collection, _SCAN_BACK if backwards else _SCAN, limit=limit, **_range(prefix))

    def after(self, collection: Collection[Model], prefix: str, key: str) -> dict[str, Model]:
        """Return the documents whose keys start with `prefix` and come after `key`, in key order."""
        return self._select(collection, _SCAN, limit=_NO_LIMIT, **_range(prefix) | {"low": max(prefix, f"{key} ")})

    def append(self, collection: Collection[Model], prefix: str, document: Model, **links: Any) -> None:
        """Store a document under the next number after `prefix`. `links` are those of `put`."""
        last = self._run(_LAST_KEY, collection.name, **_range(prefix)).scalar() or f"{prefix}0"
        self.put(collection, f"{prefix}{int(last.removeprefix(prefix)) + 1:010}", document, **links)

    def count(self, collection: Collection[Model], prefix: str = "") -> int:
        """Count the documents whose keys start with `prefix`."""
        return int(self._run(_COUNT, collection.name, **_range(prefix)).scalar_one())

    def due(self, collection: Collection[Model], by: datetime, limit: int = _NO_LIMIT) -> dict[str, Model]:
        """Return the documents that are due, earliest first."""
        return self._select(collection, _DUE, by=by.timestamp(), limit=limit)

    def next_due(self, collection: Collection[Model]) -> datetime | None:
        """Return the earliest due time."""
        due = self._run(_NEXT_DUE, collection.name).scalar()
        return None if due is None else datetime.fromtimestamp(due, UTC)

    def of_every_owner(
        self, collection: Collection[Model], prefix: str, limit: int = _NO_LIMIT
    ) -> list[tuple[int, str, Model]]:
        """Return (owner number, key, document) across the wall. Only what is meant to be pooled may be read so."""
        rows = self._run(_EVERYONES, collection.name, limit=limit, **_range(prefix))
        return [(owner, key, collection.model.model_validate_json(body)) for owner, key, body in rows]

    def put(
        self,
        collection: Collection[Model],
        key: str,
        document: Model,
        *,
        sources: Iterable[str] | None = None,
        due: datetime | None = None,
    ) -> None:
        """Store a document, to be erased with any of the memories in `sources`. None keeps the sources it has."""
        self._put(collection.name, key, document.model_dump_json().encode(), due.timestamp() if due else None, sources)

    def delete(self, collection: Collection[Model], *keys: str) -> None:
        """Destroy documents, whether or not they exist."""
        self._delete(collection.name, keys)

    def clear(self, collection: Collection[Model], prefix: str = "") -> None:
        """Destroy the documents whose keys start with `prefix`."""
        self._delete(collection.name, self._run(_KEYS, collection.name, **_range(prefix)).scalars().all())

    def delete_derived_from(self, memory_ids: Sequence[str]) -> None:
        """Destroy every document that names one of the memories as a source."""
        targets = set(self._lineage.targets(memory_ids))
        for name in sorted({name for name, _ in targets} - {MEMORIES}):
            self._delete(name, [key for own, key in targets if own == name])

    def derived_from(self, collection: Collection[Model], memory_ids: Sequence[str]) -> list[str]:
        """Return the keys of the collection's documents that name one of the memories as a source."""
        return [key for name, key in self._lineage.targets(memory_ids) if name == collection.name]

    def dump(self) -> Iterator[RawDocument]:
        """Walk every document of every collection."""
        query = _BODIES.add_columns(_c.collection, _c.due).where(_OWNED).order_by(_c.collection, _c.key)
        for key, body, name, due in self._connection.execute(query, {"owner_id": self._owner}).all():
            yield RawDocument(name, key, json.loads(body), due, self._lineage.sources(name, key))

    def load(self, document: RawDocument) -> None:
        """Store what `dump` gave, unless the key is taken."""
        if not self._run(_PLACE, document.collection, wanted=document.key).first():
            body = json.dumps(document.body).encode()
            self._put(document.collection, document.key, body, document.due, document.sources)

    def _put(self, name: str, key: str, body: bytes, due: float | None, sources: Iterable[str] | None) -> None:
        self._state.document_edits += 1
        if old := self._run(_PLACE, name, wanted=key).first():
            content = contents.replace(self._connection, old.content, body)
            if (content, due) != (old.content, old.due):
                self._run(_UPDATE, name, wanted=key, content=content, due=due)
            if sources is not None:
                self._lineage.drop(name, [key])
        else:
            row = {"owner": self._owner, "collection": name, "key": key, "due": due}
            self._connection.execute(_INSERT, row | {"content": contents.add(self._connection, body)})
        self._lineage.add(name, {key: sources or ()})

    def _delete(self, name: str, keys: Sequence[str]) -> None:
        self._state.document_edits += bool(keys)
        for batch in contents.batches(keys):
            contents.remove(self._connection, self._run(_CONTENTS, name, wanted=batch).scalars().all())
            self._run(_DELETE, name, wanted=batch)
        self._lineage.drop(name, keys)

    def _select(self, collection: Collection[Model], query: Prepared, **parameters: object) -> dict[str, Model]:
        rows = query.run(self._connection, owner_id=self._owner, name=collection.name, **parameters)
        return {key: collection.model.model_validate_json(body) for key, body in rows}

    def _run(self, statement: sa.Executable, name: str, **parameters: object) -> "sa.CursorResult[*tuple[Any, ...]]":
        return self._connection.execute(statement, {"owner_id": self._owner, "name": name} | parameters)


def _range(prefix: str) -> dict[str, Any]:
    return {"low": prefix, "high": prefix + _LAST_CHARACTER}
