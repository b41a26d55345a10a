"""The changes that a caller makes to a stored memory."""

from typing import Any

from wdma_core.chats import shown
from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks
from wdma_core.kernel.work import Work
from wdma_core.lessons import pooling
from wdma_core.records.enums import Form, Status
from wdma_core.records.memory import Record
from wdma_core.retention import consolidation


def update(work: Work, id: str, metadata: dict[str, Any] | None, pinned: bool | None) -> None:
    """Merge metadata into a message's, and pin or unpin it."""
    record = work.get(work.get(id).root)
    merged = checks.metadata(record.metadata | (metadata or {}))
    for part in work.with_parts(record):
        retention = part.retention if pinned is None else part.retention.but(pinned=pinned)
        work.tx.memories.save(part.but(metadata=merged, retention=retention))
    work.trace("update", memory=record.id, metadata=metadata is not None, pinned=pinned)


def revoke(work: Work, id: str | None, origin: str | None) -> int:
    """Keep one memory, or all from one origin, out of every prompt. Return how many that is."""
    if (id is None) == (origin is None):
        raise InvalidInputError("revoke takes either a memory's id or origin=.")
    found = [work.get(work.get(id).root)] if id is not None else work.tx.memories.newest_first(origin=origin)
    records = [r for r in found if work.can_read(r) and not r.parent and r.hold is not Status.REVOKED]
    for part in [part for record in records for part in work.with_parts(record)]:
        work.tx.memories.save(part.but(hold=Status.REVOKED))
        consolidation.note_fallen(work, part)
        for lesson in (part, *work.tx.memories.derived_from([part.id]).values()):
            if lesson.form is Form.LESSON:
                pooling.withdraw(work, lesson)
    shown.withdraw(work, [id for record in records for id in (record.id, *record.parts)])
    work.trace("revoke", memories=[record.id for record in records])
    return len(records)


def release(work: Work, id: str) -> list[Record]:
    """Lift a quarantine or a revocation, and return the records that are searchable again."""
    record = work.get(work.get(id).root)
    parts = work.with_parts(record)
    holds = [part.hold or Status.REVOKED for part in parts if part.hold or any(m.request for m in part.speech.muted)]
    if not holds:
        raise InvalidInputError(f"The memory {record.id} is neither quarantined nor revoked.")
    work.trace("release", memory=record.id, was=holds[0])
    for part in parts:
        speech = part.speech.but(muted=tuple(each for each in part.speech.muted if not each.request))
        work.tx.memories.save(part.but(hold=None, hold_reason=None, speech=speech))
    return [work.tx.memories[part.id] for part in parts if not part.parts]
