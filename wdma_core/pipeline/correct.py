"""The changes that a caller makes to how stored memories stand."""

from dataclasses import replace
from typing import Any

from wdma_core.advice import waiting
from wdma_core.chats import shown
from wdma_core.conversation.replays import Written
from wdma_core.errors import InvalidInputError
from wdma_core.feedback import events
from wdma_core.kernel import checks, drafts, resolve
from wdma_core.kernel.work import Access, Work, reading
from wdma_core.lessons import pooling
from wdma_core.pipeline.remember import remember
from wdma_core.records.consent import Consent
from wdma_core.records.enums import Feedback, Form, Status
from wdma_core.records.results import StoredMemory
from wdma_core.retention import consolidation
from wdma_core.revision import judging, marking


def update(work: Work, id: str, metadata: dict[str, Any] | None, pinned: bool | None) -> StoredMemory:
    """Merge metadata into a message's, and pin or unpin it."""
    record = work.get(work.get(id).root)
    merged = checks.metadata(record.metadata | (metadata or {}))
    for part in work.with_parts(record):
        retention = part.retention if pinned is None else part.retention.but(pinned=pinned)
        work.tx.memories.save(part.but(metadata=merged, retention=retention))
    work.trace("update", memory=record.id, metadata=metadata is not None, pinned=pinned)
    return resolve.presented(*resolve.piece_named(work, id))


def revoke(work: Work, id: str | None, origin: str | None) -> int:
    """Keep one memory, or all from one origin, out of every prompt. Return how many that is."""
    if (id is None) == (origin is None):
        raise InvalidInputError("revoke takes either a memory's id or origin=.")
    found = [work.get(work.get(id).root)] if id is not None else work.tx.memories.newest_first(origin=origin)
    records = [r for r in found if work.can_read(r) and not r.parent and r.hold is not Status.REVOKED]
    for part in [part for record in records for part in work.with_parts(record)]:
        work.tx.memories.save(part.but(hold=Status.REVOKED))
        consolidation.note_fallen(work, [part])
        for lesson in (part, *work.tx.memories.derived_from([part.id]).values()):
            if lesson.form is Form.LESSON:
                pooling.withdraw(work, lesson)
    shown.withdraw(work, [id for record in records for id in (record.id, *record.parts)])
    work.trace("revoke", memories=[record.id for record in records])
    return len(records)


def release(work: Work, id: str) -> None:
    """Lift a quarantine or a revocation, and have what is searchable again judged."""
    record = work.get(work.get(id).root)
    parts = work.with_parts(record)
    holds = [part.hold or Status.REVOKED for part in parts if part.hold or any(m.request for m in part.speech.muted)]
    if not holds:
        raise InvalidInputError(f"The memory {record.id} is neither quarantined nor revoked.")
    work.trace("release", memory=record.id, was=holds[0])
    for part in parts:
        speech = part.speech.but(muted=tuple(each for each in part.speech.muted if not each.request))
        work.tx.memories.save(part.but(hold=None, hold_reason=None, speech=speech))
    judging.queue(work, work.with_parts(work.tx.memories[record.id]))
    waiting.add(work, (part.id for part in parts))


def give_feedback(work: Work, id: str, event: Feedback) -> StoredMemory:
    """Apply an event to a memory. A correction also ends it."""
    events.apply(work, work.get(id).id, event)
    if event is Feedback.CORRECTED:
        marking.replace(work, id, None)
    return resolve.presented(*resolve.piece_named(work, id))


def restore(work: Work, id: str) -> StoredMemory:
    """Undo what superseded or disputed a memory."""
    marking.restore(work, id)
    return resolve.presented(*resolve.piece_named(work, work.get(id).id))


def replace_with(access: Access, id: str, text: str) -> StoredMemory:
    """Store the user's correction of a memory in its place, and return the correction."""
    with reading(access) as work:
        old = work.get(id)
    # The correction reaches the same agents as what it corrects.
    access = access._replace(scope=access.scope._replace(agent=old.agent, project=old.project))
    draft = drafts.draft_of(work.now, text, speaker=old.speaker, session=access.scope.session, category=old.category)

    def count_against_old(work: Work, _: int, results: list[Written]) -> None:
        if results[0][0] is None:
            raise InvalidInputError(f"The correction was not stored. {results[0][1].words}")
        if results[0][0] != old.id:
            events.apply(work, work.get(id).id, Feedback.CORRECTED)

    (receipt,) = remember(access, [replace(draft, replaces=id, metadata=old.metadata)], count_against_old)
    with reading(access) as work:
        return resolve.presented(*resolve.piece_named(work, receipt.id or ""))


def consent(work: Work, answer: Consent) -> None:
    """Keep a user's answer in place of any earlier one for the same labels."""
    labels = answer.session, answer.category
    work.state.consents = (*(each for each in work.state.consents if (each.session, each.category) != labels), answer)
    if not answer.granted:
        shown.withdraw(work)
    work.trace("consent", granted=answer.granted, for_session=bool(answer.session), for_category=bool(answer.category))
