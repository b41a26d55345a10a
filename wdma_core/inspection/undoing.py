"""Note how some records stood before and after a change, and put back what it changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from wdma_core.chats import shown
from wdma_core.errors import InvalidInputError
from wdma_core.feedback import calibration
from wdma_core.kernel import deletion, standing
from wdma_core.kernel.work import Work
from wdma_core.records.memory import Record
from wdma_core.retention import consolidation

Model = TypeVar("Model", bound=BaseModel)

_CHANGED_SINCE = "This cannot be undone, since one of its memories has been changed or deleted meanwhile."


@dataclass(frozen=True)
class Snapshot:
    """Some records, and the tallies that a correction counts in."""

    records: dict[str, Record]
    tallies: dict[str, calibration.Tally]
    next_seq: int


@dataclass(frozen=True)
class Undo:
    """What one change did."""

    before: Snapshot
    after: Snapshot
    added: str | None
    """The memory that it stored."""


def around(work: Work, records: Iterable[Record]) -> list[str]:
    """Return the ids of some records' messages with their passages, and of all that their marks name."""
    parts = [part for record in records for part in work.with_parts(work.tx.memories[record.root])]
    linked = (id for part in parts for id in (*standing.linked_ids(part), *part.revision.replaced))
    return list(dict.fromkeys([*(part.id for part in parts), *linked]))


def snapshot(work: Work, ids: Iterable[str]) -> Snapshot:
    """Return how some records stand."""
    return Snapshot(work.visible(ids), work.tx.documents.scan(calibration.TALLIES), work.state.next_seq)


def undo(work: Work, change: Undo) -> None:
    """Put back every field that a change altered, and delete what it stored. Refuse if more has happened since."""
    memories, restored = work.tx.memories, []
    for id, after in change.after.records.items():
        before, now = change.before.records.get(id, after), memories.get(id)
        if before == after:
            continue
        if now is None or _standing(now) != _standing(after):
            raise InvalidInputError(_CHANGED_SINCE)
        restored.append(memories.save(_reverted(before, after, now)))
        if after.learning.judged and not before.learning.judged:
            _unjudge(work, id, change)
    held = [record for record in restored if record.hold or any(each.request for each in record.speech.muted)]
    for record in held:
        consolidation.note_fallen(work, record)
    if held:
        shown.withdraw(work, [record.id for record in held])
    if change.added and (added := memories.get(change.added)):
        deletion.destroy(work, [added], "forget")
    work.trace("undo", memories=[record.id for record in restored])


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


def _unjudge(work: Work, id: str, change: Undo) -> None:
    documents = work.tx.documents
    if (judgement := documents.get(calibration.JUDGEMENTS, id)) is None:
        return
    documents.delete(calibration.JUDGEMENTS, id)
    keys = [key for key, tally in change.after.tallies.items() if tally != change.before.tallies.get(key)]
    for key, tally in documents.many(calibration.TALLIES, keys).items():
        counts = {"outcomes": tally.outcomes - 1, "held": tally.held - judgement.held}
        if counts["outcomes"]:
            documents.put(
                calibration.TALLIES, key, tally.but(**counts, confidence=tally.confidence - judgement.confidence)
            )
        else:
            documents.delete(calibration.TALLIES, key)
