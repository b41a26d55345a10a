"""One owner's records within a transaction."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import sqlalchemy as sa

from wdma_core.process.caches import worded_cache
from wdma_core.records.base import Vectors
from wdma_core.records.enums import Form
from wdma_core.records.memory import WORDED, Entry, Record
from wdma_core.records.traits import Trait, traits_of
from wdma_core.storage import bulk, contents
from wdma_core.storage.lineage import MEMORIES, Lineage
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.packs import Packs
from wdma_core.storage.prepared import Prepared
from wdma_core.storage.schema import contents as contents_table
from wdma_core.storage.schema import memories

_c = memories.c
_PAGE = 256
_LONGEST_CACHED = 2000
_REMOVALS_LISTED = 16
_WORDED = set(WORDED)
_LABELS = ("parent", "form", "source", "origin", "speaker", "agent", "project", "session")
_OWNED = _c.owner == sa.bindparam("owner_id")
_JOINED = memories.join(contents_table, _c.content == contents_table.c.id)
_RECORDS = sa.select(_c.content, _c.state, contents_table.c.body).select_from(_JOINED).where(_OWNED)
_BY_ID = Prepared(_RECORDS.where(_c.id.in_(sa.bindparam("wanted", expanding=True))))
_BY_SEQ = Prepared(_RECORDS.where(_c.seq.in_(sa.bindparam("wanted", expanding=True))))
_BY_FINGERPRINT = Prepared(_RECORDS.where(_c.fingerprint == sa.bindparam("fingerprint")))
_AFTER = Prepared(_RECORDS.where(_c.seq > sa.bindparam("after")).order_by(_c.seq).limit(sa.bindparam("limit")))
_CHANGED = sa.select(_c.id).where(_OWNED, _c.revision > sa.bindparam("after"))
_ENTRIES = (
    sa.select(_c.seq, contents_table.c.terms, contents_table.c.vector)
    .select_from(_JOINED)
    .where(_OWNED, _c.seq.in_(sa.bindparam("wanted", expanding=True)))
)
_VECTORS = Prepared(_ENTRIES.with_only_columns(_c.seq, contents_table.c.vector))
_UPDATE = memories.update().where(_OWNED, _c.seq == sa.bindparam("row"))


class Memories:
    """Reads return what this transaction last saved, and a record saved twice is written once.

    Nothing here checks scope: callers go through `Work`, which does.
    """

    def __init__(self, connection: sa.Connection, owner: OwnerRow) -> None:
        self._connection = connection
        self._owner = owner
        self._lineage = Lineage(connection, owner.id)
        self._packs = Packs(connection, owner)
        self._current: dict[str, Record] = {}
        self._stored: dict[str, Record] = {}
        self._content: dict[str, int] = {}
        self._id_at: dict[int, str] = {}
        self._unwritten: dict[str, Entry | None] = {}
        self._before: dict[str, Record | None] = {}

    def __getitem__(self, id: str) -> Record:
        """Return a record that is known to exist, as it was last saved."""
        return self.many([id])[id]

    def get(self, id: str) -> Record | None:
        """Return one record, if it exists."""
        return self.many([id]).get(id)

    def many(self, ids: Iterable[str]) -> dict[str, Record]:
        """Return those of the records that exist, in the order asked."""
        wanted = list(ids)
        for batch in contents.batches([id for id in wanted if id not in self._current]):
            self._select(_BY_ID, wanted=batch)
        return {id: self._current[id] for id in wanted if id in self._current}

    def at(self, seqs: Iterable[int]) -> dict[int, Record]:
        """Return those of the records that exist, by arrival number and in the order asked."""
        wanted = [int(seq) for seq in seqs]
        for batch in contents.batches([seq for seq in wanted if seq not in self._id_at]):
            self._select(_BY_SEQ, wanted=batch)
        return {seq: self._current[self._id_at[seq]] for seq in wanted if seq in self._id_at}

    def with_fingerprint(self, fingerprint: str) -> Record | None:
        """Return the record that was inserted with this fingerprint."""
        return next(iter(self._select(_BY_FINGERPRINT, fingerprint=fingerprint)), None)

    def after(self, seq: int, limit: int) -> list[Record]:
        """Return the next records in order of arrival. Start from -1."""
        return self._select(_AFTER, after=seq, limit=limit)

    def changed_since(self, revision: int) -> set[str]:
        """Return the ids of the records that were added, said again or marked after a `revision`."""
        self.flush()
        return set(self._connection.scalars(_CHANGED, {"owner_id": self._owner.id, "after": revision}))

    def newest_first(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        forms: Iterable[Form] | None = None,
        trait: Trait | None = None,
        among: Sequence[int] | None = None,
        **labels: str | None,
    ) -> Iterator[Record]:
        """Walk records by event time, a page at a time.

        `labels` are exact matches on source, origin, speaker, agent, project or session. `among` narrows the walk to
        some arrival numbers, which the caller has put in its order.
        """
        self.flush()
        query = _RECORDS.where(*(_c[name] == value for name, value in labels.items()))
        query = query.where(_c.at >= since.timestamp()) if since else query
        query = query.where(_c.first_at <= until.timestamp()) if until else query
        query = query.where(_c.form.in_(list(forms))) if forms is not None else query
        query = query.where(_c.traits.bitwise_and(int(trait)) != 0) if trait else query
        query = query.order_by(_c.at.desc(), _c.seq.desc()).limit(_PAGE)
        if among is not None:
            for start in range(0, len(among), _PAGE):
                yield from self._page(query.where(_c.seq.in_(among[start : start + _PAGE])))
            return
        page = self._page(query)
        while page:
            yield from page
            before = sa.tuple_(_c.at, _c.seq) < (page[-1].at.timestamp(), page[-1].seq)
            page = self._page(query.where(before)) if len(page) == _PAGE else []

    def entries(self, seqs: Iterable[int]) -> dict[int, Entry]:
        """Return the terms and vector of records."""
        return {
            seq: contents.unpack_entry(*columns)
            for batch in contents.batches([int(seq) for seq in seqs])
            for seq, *columns in self._connection.execute(_ENTRIES, {"owner_id": self._owner.id, "wanted": batch})
        }

    def cosines(self, seqs: Iterable[int], vector: Vectors) -> dict[int, float]:
        """Return the cosine to `vector` of those of the records that have one."""
        packed = {
            seq: own
            for batch in contents.batches([int(seq) for seq in seqs])
            for seq, own in _VECTORS.run(self._connection, owner_id=self._owner.id, wanted=batch)
            if own
        }
        rows = contents.unpack_vector(b"".join(packed.values())).reshape(-1, len(vector))
        return dict(zip(packed, np.einsum("ij,j->i", rows, vector).tolist(), strict=True))

    def derived_from(self, ids: Iterable[str]) -> dict[str, Record]:
        """Return the records that name any of `ids` among their sources."""
        self.flush()
        return self.many(key for collection, key in self._lineage.targets(list(ids)) if collection == MEMORIES)

    def insert(self, record: Record, entry: Entry, fingerprint: str | None = None) -> Record:
        """Store a new record and return it with its arrival number."""
        return self.insert_many([(record, entry, fingerprint)])[0]

    def insert_many(
        self, new: Sequence[tuple[Record, Entry, str | None]], *, keeps_arrival: bool = False
    ) -> list[Record]:
        """Store new records, each with its entry and any fingerprint, and return them with their arrival numbers."""
        if not new:
            return []
        state, records, rows = self._owner.state, [], []
        places = contents.add_many(self._connection, [packed(record, entry) for record, entry, _ in new])
        for (given, _, fingerprint), content in zip(new, places, strict=True):
            state.revision += 1
            records.append(
                record := given.but(seq=state.next_seq, arrival=given.arrival if keeps_arrival else state.revision)
            )
            state.next_seq += 1
            identity = {"owner": self._owner.id, "seq": record.seq, "id": record.id, "fingerprint": fingerprint}
            labels = {name: getattr(record, name) for name in _LABELS}
            rows.append(identity | labels | _state(record) | {"content": content, "revision": state.revision})
            self._track(record, content)
            self._before[record.id] = None
        bulk.insert(self._connection, memories, rows)
        self._lineage.add(MEMORIES, {record.id: record.sources for record in records})
        return records

    def insert_alike(self, new: Sequence[tuple[str, Record, contents.Packed]]) -> None:
        """Store new records that each have an id and packed words of their own, and are otherwise like a model.

        A model comes first under its own id. Only models are built and count as changes, which keeps a book quick.
        """
        if not new:
            return
        state, rows, shared = self._owner.state, [], {}
        places = contents.add_many(self._connection, [words for _, _, words in new])
        for (id, model, _), content in zip(new, places, strict=True):
            state.revision += 1
            if id == model.id:
                columns = {"owner": self._owner.id, "fingerprint": None} | _state(model)
                rest = model.model_dump_json(exclude=_WORDED | {"id", "seq", "arrival"}, exclude_defaults=True)[1:]
                shared[id] = columns | {name: getattr(model, name) for name in _LABELS}, rest
                self._track(model.but(seq=state.next_seq, arrival=state.revision), content)
                self._before[id] = None
            columns, rest = shared[model.id]
            own = f'{{"id":"{id}","seq":{state.next_seq},"arrival":{state.revision},{rest}'.encode()
            rows.append(
                columns
                | {"seq": state.next_seq, "id": id, "state": own, "content": content, "revision": state.revision}
            )
            state.next_seq += 1
        bulk.insert(self._connection, memories, rows)
        self._lineage.add(MEMORIES, {id: model.sources for id, model, _ in new})

    def reinsert(self, record: Record, entry: Entry, fingerprint: str | None) -> Record:
        """Replace a record under a new `seq`, so that no view or index finds it by the words that it had."""
        before = self._before.get(record.id, self._current[record.id])
        self.delete([self._current[record.id]])
        inserted = self.insert(record, entry, fingerprint)
        self._before[record.id] = before
        return self.save(inserted.but(arrival=record.arrival))

    def save(self, record: Record, entry: Entry | None = None) -> Record:
        """Replace a record that this transaction has read, and its entry if one is given.

        Its labels (source, scope, speaker) cannot change, and a new entry can add terms but must keep the vector.
        """
        self._before.setdefault(record.id, self._current[record.id])
        self._current[record.id] = record
        self._unwritten[record.id] = entry or self._unwritten.get(record.id)
        return record

    def set_fingerprint(self, record: Record, fingerprint: str) -> None:
        """Change what a record is known by when it is said again, unless another record has that."""
        if self.with_fingerprint(fingerprint) is None:
            self._connection.execute(
                _UPDATE, {"owner_id": self._owner.id, "row": record.seq, "fingerprint": fingerprint}
            )

    def next_arrival(self) -> int:
        """Return a number above the `arrival` of every record so far."""
        self._owner.state.revision += 1
        return self._owner.state.revision

    def take_changes(self) -> list[tuple[Record | None, Record]]:
        """Return each record inserted or saved since the last call, as (before, after)."""
        changes = [(before, self._current[id]) for id, before in self._before.items()]
        self._before.clear()
        return changes

    def delete(self, records: Sequence[Record]) -> None:
        """Destroy records that this transaction has read. What derives from them is the caller's to find."""
        for batch in contents.batches(records):
            chosen = _c.seq.in_([record.seq for record in batch])
            self._connection.execute(memories.delete().where(_OWNED, chosen), {"owner_id": self._owner.id})
        contents.remove(self._connection, [self._content[record.id] for record in records])
        self._packs.drop(record.seq for record in records)
        self._lineage.drop(MEMORIES, [record.id for record in records])
        for record in records:
            del self._current[record.id], self._id_at[record.seq]
            self._unwritten.pop(record.id, None)
            self._before.pop(record.id, None)
        state = self._owner.state
        state.removals += len(records)
        state.removed = (*state.removed, *(record.seq for record in records))[-_REMOVALS_LISTED:]

    def flush(self) -> None:
        """Write what was saved."""
        if not self._unwritten:
            return
        reworded, changed = list[int](), list[int]()
        for id, entry in self._unwritten.items():
            old, new = self._stored[id], self._current[id]
            values = _state(new)
            if entry or _body(old) != _body(new):
                self._content[id] = contents.replace(self._connection, self._content[id], _body(new), entry)
                values["content"] = self._content[id]
            if entry or _viewed(old) != _viewed(new):
                self._owner.state.revision += 1
                values["revision"] = self._owner.state.revision
                (reworded if entry or old.metadata != new.metadata else changed).append(new.seq)
            if old.sources != new.sources:
                self._lineage.drop(MEMORIES, [id])
                self._lineage.add(MEMORIES, {id: new.sources})
            self._connection.execute(_UPDATE, {"owner_id": self._owner.id, "row": new.seq} | values)
            self._stored[id] = new
        self._packs.drop(reworded)
        self._packs.fall_behind(changed)
        self._unwritten.clear()

    def let_go(self) -> None:
        """Stop holding the records read so far, so that a long walk needs little memory."""
        if not self._before and not self._unwritten:
            for held in (self._current, self._stored, self._content, self._id_at):
                held.clear()

    def _select(self, query: Prepared, **parameters: object) -> list[Record]:
        return self._records(query.run(self._connection, owner_id=self._owner.id, **parameters))

    def _page(self, query: sa.Executable) -> list[Record]:
        return self._records(self._connection.execute(query, {"owner_id": self._owner.id}).all())

    def _records(self, rows: Iterable[Any]) -> list[Record]:
        found = []
        for content, state, body in rows:
            record = _parsed_lately(state, body) if len(body) < _LONGEST_CACHED else _parsed(state, body)
            if record.id not in self._current:
                self._track(record, content)
            found.append(self._current[record.id])
        return found

    def _track(self, record: Record, content: int) -> None:
        self._current[record.id] = self._stored[record.id] = record
        self._content[record.id] = content
        self._id_at[record.seq] = record.id


def packed(record: Record, entry: Entry) -> contents.Packed:
    """Return a record's words and entry as they are stored."""
    return contents.Packed.of(_body(record), entry)


def _viewed(record: Record) -> tuple[object, ...]:
    """Return what views and chats must hear of when it changes."""
    kept, metadata = record.retention, repr(record.metadata)  # True equals 1, but no filter takes one for the other
    return record.said, record.expires, record.revision.marks, kept.pinned, kept.critical, record.sentences, metadata


def _parsed(state: bytes, body: bytes) -> Record:
    return Record.model_validate_json(b"%b,%b" % (state[:-1], body[1:]))


_parsed_lately = worded_cache(8192)(_parsed)  # keyed by the stored bytes themselves, so it is never out of date


def _body(record: Record) -> bytes:
    return record.model_dump_json(include=_WORDED, exclude_defaults=True).encode()


def _state(record: Record) -> dict[str, object]:
    return {
        "first_at": record.said[0].timestamp(),
        "at": record.at.timestamp(),
        "traits": int(traits_of(record)),
        "state": record.model_dump_json(exclude=_WORDED, exclude_defaults=True).encode(),
    }
