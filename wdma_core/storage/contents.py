"""The one table that holds words and vectors.

When SQLite deletes or resizes a row it moves its neighbours, and can leave copies of them in unused parts of a page,
even with `secure_delete`. So rows here are only appended, or overwritten at the same length, which moves nothing.
`scrubbing.compact` takes the blanked rows out by rewriting the whole file.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import sqlalchemy as sa

from wdma_core.records.base import Vectors
from wdma_core.records.memory import Entry
from wdma_core.storage import bulk
from wdma_core.storage.schema import contents

T = TypeVar("T")

_BLOBS = ("body", "terms", "vector")
_PARAMETERS_PER_STATEMENT = 500
_IS_ROW = contents.c.id == sa.bindparam("row")
_INSERT = contents.insert()
_BLANK = contents.update().values(
    blank=True, **{name: sa.func.zeroblob(sa.func.length(contents.c[name])) for name in _BLOBS}
)
_IS_AMONG = contents.c.id.in_(sa.bindparam("rows", expanding=True))
_REMOVE: dict[str, sa.Update | sa.Delete] = {"sqlite": _BLANK, "postgresql": contents.delete()}
_REMOVE_SOME = {dialect: statement.where(_IS_AMONG) for dialect, statement in _REMOVE.items()}
_LAST = sa.select(sa.func.max(contents.c.id))
_OVERWRITE = contents.update().where(_IS_ROW)
_LENGTH = sa.select(sa.func.length(contents.c.body)).where(_IS_ROW)
_ENTRY = sa.select(contents.c.terms, contents.c.vector).where(_IS_ROW)


class Packed(NamedTuple):
    """What a row holds."""

    body: bytes
    terms: bytes
    vector: bytes

    @classmethod
    def of(cls, body: bytes, entry: Entry) -> "Packed":
        """Pack a JSON body and its entry."""
        return cls(body, " ".join(entry.terms).encode(), pack_vector(entry.vector))

    def with_terms(self, more: Sequence[str]) -> "Packed":
        """Return this with more terms."""
        return self._replace(terms=b" ".join([self.terms, *map(str.encode, more)])) if more else self


def add(connection: sa.Connection, body: bytes, entry: Entry | None = None) -> int:
    """Append a row and return its id."""
    return add_many(connection, [Packed.of(body, entry or Entry())])[0]


def add_many(connection: sa.Connection, rows: Sequence[Packed]) -> list[int]:
    """Append rows and return their ids."""
    values = [{"blank": False, "body": body, "terms": terms, "vector": vector} for body, terms, vector in rows]
    if len(values) == 1:
        key = connection.execute(_INSERT, values[0]).inserted_primary_key
        assert key is not None
        return [int(key[0])]
    if connection.dialect.name != "sqlite":
        return list(connection.scalars(_INSERT.returning(contents.c.id, sort_by_parameter_order=True), values))
    ids = [*range(first := (connection.scalar(_LAST) or 0) + 1, first + len(rows))]
    bulk.insert(connection, contents, [each | {"id": id} for each, id in zip(values, ids, strict=True)])
    return ids


def replace(connection: sa.Connection, row: int, body: bytes, entry: Entry | None = None) -> int:
    """Change a row's JSON body, and its entry if one is given. Return the id of the row that now holds them."""
    room = connection.scalar(_LENGTH, {"row": row}) or 0
    if entry is None and len(body) <= room:
        connection.execute(_OVERWRITE, {"row": row, "body": body.ljust(room)})
        return row
    entry = entry or unpack_entry(*connection.execute(_ENTRY, {"row": row}).one())
    remove(connection, [row])
    return add(connection, body.ljust(len(body) * 5 // 4), entry)  # what grew once will grow again


def remove(connection: sa.Connection, rows: Sequence[int]) -> None:
    """Destroy what the rows hold."""
    for batch in batches(rows):
        connection.execute(_REMOVE_SOME[connection.dialect.name], {"rows": batch})


def remove_all(connection: sa.Connection, rows: "sa.Select[*tuple[Any, ...]]") -> None:
    """Destroy what the rows hold whose ids a query gives."""
    connection.execute(_REMOVE[connection.dialect.name].where(contents.c.id.in_(rows)))


def pack_vector(vector: Vectors | None) -> bytes:
    """Encode as float16, which halves the size and moves a cosine by under 0.001."""
    return b"" if vector is None else vector.astype("<f2").tobytes()


def unpack_vector(packed: bytes) -> Vectors:
    """Undo `pack_vector`."""
    return np.frombuffer(packed, dtype="<f2").astype(np.float32)


def unpack_entry(terms: bytes, vector: bytes) -> Entry:
    """Build an entry from its columns."""
    return Entry(tuple(terms.decode().split()), unpack_vector(vector) if vector else None)


def batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Cut a list so that each part fits in one statement."""
    for start in range(0, len(values), _PARAMETERS_PER_STATEMENT):
        yield values[start : start + _PARAMETERS_PER_STATEMENT]
