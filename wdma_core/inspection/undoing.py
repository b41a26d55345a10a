"""Note how some records stood before and after a change, and put back what it changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from wdma_core.chats import shown
from wdma_core.conversation import forget_requests
from wdma_core.errors import InvalidInputError
from wdma_core.feedback import calibration
from wdma_core.kernel import deletion, standing
from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN
from wdma_core.records.memory import Record
from wdma_core.retention import consolidation

Model = TypeVar("Model", bound=BaseModel)

_CHANGED_SINCE = "This cannot be undone, since one of its memories has been changed or deleted meanwhile."


@dataclass(frozen=True)
class Undo:
    """What one change did."""

    before: Mapping[str, Record]
    after: Mapping[str, Record]
    added: Record | None
    """The memory that it stored."""
    judged: Sequence[str]
    """The memories whose outcome it gave to calibration."""


def around(work: Work, records: Iterable[Record]) -> list[str]:
    """Return the ids of some records' messages with their passages, and of all that their marks name."""
    parts = [part for record in records for part in work.with_parts(work.tx.memories[record.root])]
    linked = (id for part in parts for id in (*standing.linked_ids(part), *part.revision.replaced))
    return list(dict.fromkeys([*(part.id for part in parts), *linked]))


def undo(work: Work, change: Undo) -> None:
    """Put back every field that a change altered, and delete what it stored. Refuse if more has happened since."""
    memories, restored = work.tx.memories, []
    for id, after in change.after.items():
        before, now = change.before[id], memories.get(id)
        if before == after:
            continue
        if now is None or _standing(now) != _standing(after):
            raise InvalidInputError(_CHANGED_SINCE)
        restored.append(memories.save(_reverted(before, after, now)))
    for id in memories.many(change.judged):
        calibration.take_back(work, id)
    held = [record for record in restored if record.hold or any(each.request for each in record.speech.muted)]
    if held:
        consolidation.note_fallen(work, held)
        shown.withdraw(work, [record.id for record in held])
    if change.added and (added := memories.get(change.added.id)):
        _take_away(work, added, change.added)
    work.trace("undo", memories=[record.id for record in restored])


def _take_away(work: Work, record: Record, as_stored: Record) -> None:
    """Delete a memory without its look-alikes, unless a conversation has taken it up."""
    derived = work.tx.memories.derived_from([record.id, *record.parts]).values()
    if record.said != as_stored.said or any(each.form in SPOKEN for each in derived):
        raise InvalidInputError(_CHANGED_SINCE)
    if record.wish:
        forget_requests.close(work, record.id)
    deletion.destroy(work, [work.tx.memories[record.id]], "forget")


def _standing(record: Record) -> tuple[object, ...]:
    return record.text, record.hold, record.speech, record.revision.marks, record.retention.pinned


def _reverted(before: Model, after: Model, now: Model) -> Model:
    """Take back each field that went from `before` to `after`, and is still so."""
    changes = {}
    for name in type(now).model_fields:
        old, new, present = (getattr(each, name) for each in (before, after, now))
        if old != new and present == new:
            changes[name] = old
        elif old != new and all(isinstance(each, BaseModel) for each in (old, new, present)):
            changes[name] = _reverted(old, new, present)
    return now.model_copy(update=changes)
