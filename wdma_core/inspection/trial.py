"""A throwaway copy of a user's memory, in which a statement can be tried."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from wdma_core.chats.history import CHATS
from wdma_core.chats.shown import NOTES
from wdma_core.influence import search
from wdma_core.inspection import undoing
from wdma_core.kernel import drafts, neighbours
from wdma_core.kernel.work import Access, Work, read, write
from wdma_core.pipeline.features import COLLECTIONS
from wdma_core.records.base import Vectors
from wdma_core.records.enums import SPOKEN
from wdma_core.records.memory import Entry, Record
from wdma_core.records.traits import Trait
from wdma_core.storage.documents import Collection
from wdma_core.storage.ledger import Ledger
from wdma_core.storage.location import locate
from wdma_core.storage.owners import OwnerState
from wdma_core.text.terms import terms_of
from wdma_core.turns.stored import ASKERS, QUOTES
from wdma_core.values.stored import VALUES

_NEWEST, _NEAREST, _OF_A_TRAIT, _MOST_DOCUMENTS = 1000, 200, 100, 200
_ALWAYS_COPIED = (Trait.DIRECTS, Trait.PINNED, Trait.CRITICAL, Trait.IDENTITY)
_NOT_COPIED = {each.name for each in (CHATS, NOTES, ASKERS, QUOTES, VALUES)}
_STATE = ("salt", "consents", "development", "outcomes", "edges", "latest")


class _Contents(NamedTuple):
    records: list[Record]
    entries: dict[str, Entry]
    documents: list[tuple[Collection[Any], dict[str, Any]]]
    state: OwnerState


@contextmanager
def copy_of(access: Access, about: Sequence[str]) -> Iterator[Access]:
    """Yield a way into a copy. Of a long history it holds the newest, what always counts, and what is near `about`."""
    vectors = {text: access.runtime.embed_query(text) for text in about if text.strip()}
    with tempfile.TemporaryDirectory(prefix="wdma-trial-") as folder:
        ledger = Ledger(locate(folder), access.runtime.policy.timeouts, create=True)
        try:
            apart: dict[str, Any] = {
                "index": None,
                "llm": None,
                "handlers": {},
                "deletion_listeners": [],
                "_shared": {},
            }
            copy = access._replace(runtime=replace(access.runtime, ledger=ledger, **apart), began=None)
            write(copy, _fill, read(access, _contents, vectors))
            yield copy
        finally:
            ledger.close()


def _contents(work: Work, vectors: dict[str, Vectors]) -> _Contents:
    records = _chosen(work, vectors)
    entries = work.tx.memories.entries(record.seq for record in records)
    collections = [each for name, (each, _) in COLLECTIONS.items() if name not in _NOT_COPIED]
    documents = [(each, work.tx.documents.scan(each, limit=_MOST_DOCUMENTS)) for each in collections]
    return _Contents(records, {record.id: entries[record.seq] for record in records}, documents, work.state)


def _fill(work: Work, contents: _Contents) -> None:
    for name in _STATE:
        setattr(work.state, name, getattr(contents.state, name))
    work.tx.name_owner(work.scope.owner)
    rows, taken = [], set[str | None]()
    for record in contents.records:
        terms = contents.entries[(*record.parts, record.id)[0]].terms
        identity = drafts.fingerprint(work, record, terms) if record.form in SPOKEN and not record.parent else None
        rows.append((record, contents.entries[record.id], None if identity in taken else identity))
        taken.add(identity)
    work.tx.memories.insert_many(rows, keeps_arrival=True)
    work.state.revision = max(work.state.revision, contents.state.revision)
    for collection, found in contents.documents:
        for key, document in found.items():
            work.tx.documents.put(collection, key, document)
    work.tx.memories.take_changes()


def _chosen(work: Work, vectors: dict[str, Vectors]) -> list[Record]:
    records = list(islice(work.tx.memories.newest_first(), _NEWEST))
    if len(records) == _NEWEST:
        records += [each for trait in _ALWAYS_COPIED for each in neighbours.having(work, trait, _OF_A_TRAIT)]
        records += [each for text in vectors for each in search.nearest(work, vectors[text], terms_of(text), _NEAREST)]
    linked = work.tx.memories.many([*undoing.around(work, records), *(id for each in records for id in each.sources)])
    whole = {part.id: part for each in linked.values() for part in work.with_parts(work.tx.memories[each.root])}
    return sorted(whole.values(), key=lambda record: record.seq)
