"""List memories, follow a belief's history, and change what the caller may change."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from wdma_core.encoding import checks
from wdma_core.engine import standings
from wdma_core.engine.searching import Limits
from wdma_core.engine.work import Work
from wdma_core.records.enums import Form, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.results import StoredMemory
from wdma_core.records.revision import Effect

LISTED_FORMS = (Form.BELIEF, Form.EPISODE, Form.LESSON, Form.PLAYBOOK)
_LONGEST_HISTORY = 500
_HELD_AT_ONCE = 2048


def walk(work: Work, limits: Limits, status: Status | None, **labels: str | None) -> Iterator[Record]:
    """Walk the records that may be listed, newest first."""
    given = {name: value for name, value in labels.items() if value is not None}
    # Only a tool's payload can expire without a mark.
    marked = status not in (None, Status.CURRENT, Status.EXPIRED)
    records = work.tx.memories.newest_first(
        forms=LISTED_FORMS, marked=marked, since=limits.since, until=limits.until, **given
    )
    for number, record in enumerate(records, 1):
        yield record
        if not number % _HELD_AT_ONCE:
            work.tx.memories.let_go()


def page(
    work: Work, records: Iterable[Record], limits: Limits, wanted: dict[str, Any], *, limit: int, offset: int
) -> list[StoredMemory]:
    """Return a page of memories whose fields have the wanted values. An outdated sentence is one of its own."""
    chosen = (record for record in records if work.can_read(record) and limits.admit(record))
    memories = (memory for record in chosen for memory in _listed(work, record, wanted.get("status")))
    fitting = (
        memory for memory in memories if all(value in (None, getattr(memory, name)) for name, value in wanted.items())
    )
    return list(islice(fitting, offset, offset + limit))


def history(work: Work, id: str) -> list[StoredMemory]:
    """Return every statement that replaced, disputed or was replaced by this one, oldest first."""
    record = work.get(id)
    found = {part.id: part for part in work.with_parts(record) if not part.parts}
    spans: dict[str, set[Any]] = {}
    fresh = list(found.values())
    while fresh and len(found) < _LONGEST_HISTORY:
        linked = set()
        for each in fresh:
            marks = [
                m for m in each.revision.marks if m.effect in (Effect.SUPERSEDED, Effect.DISPUTED) and not m.undone
            ]
            spans[each.id] = {mark.span for mark in marks}
            linked |= {*each.revision.replaced, *(mark.by for mark in marks if mark.by)}
        fresh = list(work.visible(linked - found.keys()).values())
        found |= {each.id: each for each in fresh}
    pieces = standings.pieces_of(work, found.values())
    listed = [
        standings.presented(each, piece)
        for each in sorted(found.values(), key=lambda each: (each.at, each.arrival))
        for piece in [p for p in pieces[each.id] if p.span in spans.get(each.id, ())] or pieces[each.id][:1]
    ]
    return listed if len(found) > len(record.parts) else [standings.presented(record, standings.whole(work, record))]


def update(work: Work, id: str, metadata: dict[str, Any] | None, pinned: bool | None) -> None:
    """Merge metadata into a message's, and pin or unpin it."""
    record = work.get(work.get(id).root)
    merged = checks.metadata(record.metadata | (metadata or {}))
    for part in work.with_parts(record):
        retention = part.retention if pinned is None else part.retention.but(pinned=pinned)
        work.tx.memories.save(part.but(metadata=merged, retention=retention))
    work.trace("update", memory=record.id, metadata=metadata is not None, pinned=pinned)


def _listed(work: Work, record: Record, status: Status | None) -> Iterator[StoredMemory]:
    may_expire = record.source is Source.TOOL or record.expires or record.revision.passing or record.parts
    if status is Status.EXPIRED and not may_expire:
        return
    if not record.parent:
        yield standings.presented(record, standings.whole(work, record))
    if (record.revision.marks or record.revision.passing) and not record.hold:
        pieces = standings.pieces_of(work, [record])[record.id]
        overall = standings.whole(work, work.tx.memories[record.root]).status
        yield from (standings.presented(record, p) for p in pieces if p.status not in (overall, Status.CURRENT))
