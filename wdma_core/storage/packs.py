"""Copies of an owner's rows in blocks, from which a process builds its view many times faster than row by row.

A pack is a document whose content row also holds arrays. It is destroyed in the transaction that deletes or rewords
any of its records. One that has merely fallen behind is marked as due, and its readers look for the rows that changed.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from wdma_core.records.base import Frozen
from wdma_core.storage import contents
from wdma_core.storage.columns import ROW, Columns, Labels
from wdma_core.storage.documents import Collection, Documents
from wdma_core.storage.held_vectors import BLOCK
from wdma_core.storage.metadata_index import ENTRY
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.postings import Run
from wdma_core.storage.schema import contents as contents_table
from wdma_core.storage.schema import documents


class Header(Frozen):
    """Says how to read a pack's arrays."""

    revision: int
    """The owner's, when it was written."""
    labels: tuple[Labels, ...]
    rows: int
    postings: int


PACKS = Collection("packs", Header, exported=False)

_c, _content = documents.c, contents_table.c
_OWNED = sa.and_(_c.owner == sa.bindparam("owner_id"), _c.collection == PACKS.name)
_AMONG = _c.key.in_(sa.bindparam("wanted", expanding=True))
_JOINED = documents.join(contents_table, _c.content == _content.id)
_KEYS = sa.select(_c.key).where(_OWNED)
_ALL = sa.select(_c.key, _c.due, _content.body, _content.terms).select_from(_JOINED).where(_OWNED)
_BEHIND = sa.select(_c.key, _content.body).select_from(_JOINED).where(_OWNED, _c.due.is_not(None))
_VECTORS = sa.select(_c.key, _content.vector).select_from(_JOINED).where(_OWNED, _AMONG)
_FALL_BEHIND = documents.update().where(_OWNED, _AMONG, _c.due.is_(None)).values(due=0)


class Pack(NamedTuple):
    """All of one block but its vectors."""

    columns: Columns
    metadata: NDArray[Any]
    behind_since: int | None = None
    """The revision after which some of its rows have changed."""


class Packs:
    """One owner's packs, each known by its first position."""

    def __init__(self, connection: sa.Connection, owner: OwnerRow) -> None:
        self._connection, self._owner = connection, owner

    @property
    def end(self) -> int:
        """The position after the last whole block. Only those are packed."""
        size = self._owner.state.next_seq - self._owner.state.first_seq
        return size - size % BLOCK

    def all(self) -> dict[int, Pack]:
        """Return every pack."""
        return {int(key): _unpacked(*rest) for key, *rest in self._run(_ALL).all()} if self.end else {}

    def missing(self) -> list[int]:
        """Return the whole blocks that have no pack."""
        return sorted(set(range(0, self.end, BLOCK)) - set(map(int, self._run(_KEYS).scalars())))

    def behind(self) -> dict[int, int]:
        """Return the revision of each pack that has fallen behind."""
        return {int(key): Header.model_validate_json(body).revision for key, body in self._run(_BEHIND).all()}

    def vectors(self, firsts: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        """Walk the packed vectors of those of some blocks that have a pack. They are empty where no record has one."""
        for batch in contents.batches([_key(first) for first in firsts]):
            yield from ((int(key), packed) for key, packed in self._run(_VECTORS, wanted=batch))

    def put(self, first: int, pack: Pack, vectors: bytes) -> None:
        """Store a block as it stands now."""
        (rows, labels, (hashes, positions)), revision = pack.columns, self._owner.state.revision
        header = Header(revision=revision, labels=tuple(labels), rows=len(rows), postings=len(hashes))
        arrays = b"".join(
            each.tobytes() for each in (hashes.astype("<i8"), positions.astype("<i4"), rows, pack.metadata)
        )
        self.drop([first + self._owner.state.first_seq])
        blobs = {"body": header.model_dump_json().encode(), "terms": arrays, "vector": vectors}
        inserted = self._connection.execute(contents_table.insert(), blobs | {"blank": False}).inserted_primary_key
        assert inserted is not None
        row = {"owner": self._owner.id, "collection": PACKS.name, "key": _key(first), "content": inserted[0]}
        self._connection.execute(documents.insert(), row)

    def drop(self, seqs: Iterable[int]) -> None:
        """Destroy the packs that hold some records."""
        Documents(self._connection, self._owner).delete(PACKS, *self._holding(seqs))

    def fall_behind(self, seqs: Iterable[int]) -> None:
        """Note that some records have changed."""
        for batch in contents.batches(self._holding(seqs)):
            self._run(_FALL_BEHIND, wanted=batch)

    def _holding(self, seqs: Iterable[int]) -> Sequence[str]:
        firsts = {(seq - self._owner.state.first_seq) // BLOCK * BLOCK for seq in seqs}
        return [_key(first) for first in sorted(firsts) if first < self.end]

    def _run(self, statement: sa.Executable, **parameters: object) -> "sa.CursorResult[*tuple[Any, ...]]":
        return self._connection.execute(statement, {"owner_id": self._owner.id} | parameters)


def _key(first: int) -> str:
    return f"{first:010}"


def _unpacked(due: float | None, body: bytes, arrays: bytes) -> Pack:
    header = Header.model_validate_json(body)
    hashes = np.frombuffer(arrays, "<i8", header.postings)
    positions = np.frombuffer(arrays, "<i4", header.postings, hashes.nbytes)
    rows = np.frombuffer(arrays, ROW, header.rows, start := hashes.nbytes + positions.nbytes)
    metadata = np.frombuffer(arrays, ENTRY, offset=start + rows.nbytes)
    return Pack(
        Columns(rows, header.labels, Run(hashes, positions)), metadata, None if due is None else header.revision
    )
