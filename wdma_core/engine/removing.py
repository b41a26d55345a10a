"""Forget, erase, revoke and release."""

import json
import secrets
from collections.abc import Sequence
from functools import partial

from wdma_core.encoding import echoes
from wdma_core.engine import chats, neighbours
from wdma_core.engine.learning import pooling
from wdma_core.engine.retaining import consolidation
from wdma_core.engine.work import Work
from wdma_core.errors import InvalidInputError
from wdma_core.language.terms import terms_of
from wdma_core.records.enums import Form, Status
from wdma_core.records.memory import Record
from wdma_core.storage import scrubbing


def forget(work: Work, id: str) -> int:
    """Destroy the message that holds a memory, what derives from it, and its copies in chats and tool results."""
    record = work.get(work.get(id).root)
    share = work.policy.trust.echo_share
    texts = [part.text for part in work.with_parts(record)]
    copies = [
        work.tx.memories[other.root]
        for text in texts
        if len(terms := terms_of(text)) > 1 and record.form is Form.BELIEF
        for other in neighbours.containing(work, terms, share)
        if other.form is Form.EPISODE
    ]
    chats.delete_where(work, lambda message: _quotes(message, texts, share))
    return destroy(work, [record, *copies], "forget")


def destroy(work: Work, records: Sequence[Record], event: str) -> int:
    """Destroy records with their passages and all that derives from them, and return how many memories went."""
    memories = work.tx.memories
    doomed: dict[str, Record] = {}
    while records:
        fresh = {part.id: part for record in records for part in work.with_parts(record) if part.id not in doomed}
        doomed |= fresh
        records = [memories[each.root] for each in memories.derived_from(fresh).values() if each.id not in doomed]
    for record in doomed.values():
        consolidation.note_fallen(work, record)
        if not record.parent:
            work.tx.messages.add(work.text_digest(record.source, record.text), record.id)
    work.tx.documents.delete_derived_from(list(doomed))
    memories.delete(list(doomed.values()))
    work.trace(event, memories=list(doomed))
    _finish_erasure(work)
    return sum(not record.parent for record in doomed.values())


def erase(work: Work) -> int:
    """Destroy everything of the owner but their traces, tombstones and consents. Return how many memories went."""
    count, state = work.tx.delete_everything(), work.state
    state.salt = secrets.token_hex(16)
    state.development, state.outcomes, state.awaited, state.triggers_due, state.used = {}, 0, (), None, ()
    state.reviewed = state.next_seq
    work.runtime.unsaved_chats.discard(work.scope.owner)
    work.trace("erase", memories=count)
    _finish_erasure(work)
    return count


def revoke(work: Work, id: str | None, origin: str | None) -> int:
    """Keep one memory, or all from one origin, out of every prompt. Return how many that is."""
    if (id is None) == (origin is None):
        raise InvalidInputError("revoke takes either a memory's id or origin=.")
    found = [work.get(work.get(id).root)] if id else work.tx.memories.newest_first(origin=origin)
    records = [r for r in found if work.can_read(r) and not r.parent and r.hold is not Status.REVOKED]
    for part in [part for record in records for part in work.with_parts(record)]:
        work.tx.memories.save(part.but(hold=Status.REVOKED))
        consolidation.note_fallen(work, part)
        for lesson in (part, *work.tx.memories.derived_from([part.id]).values()):
            if lesson.form is Form.LESSON:
                pooling.withdraw(work, lesson)
    work.trace("revoke", memories=[record.id for record in records])
    return len(records)


def release(work: Work, id: str) -> list[Record]:
    """Lift a quarantine or a revocation, and return the records that are searchable again."""
    record = work.get(work.get(id).root)
    if record.hold is None:
        raise InvalidInputError(f"The memory {record.id} is neither quarantined nor revoked.")
    work.trace("release", memory=record.id, was=record.hold)
    released = [work.tx.memories.save(part.but(hold=None, hold_reason=None)) for part in work.with_parts(record)]
    return [part for part in released if not part.parts]


def scrub_after(work: Work) -> None:
    """Have what this transaction deletes leave the write-ahead log before the call returns."""
    scrubbing.note_erasure(work.tx.connection)
    work.after_commit.append(partial(scrubbing.scrub, work.runtime.ledger.database))


def _quotes(message: dict[str, object], texts: list[str], share: float) -> bool:
    """The user's own other messages stay, unless they hold the text itself."""
    whole = json.dumps(message, ensure_ascii=False)
    if any(json.dumps(text.strip(), ensure_ascii=False)[1:-1] in whole for text in texts):
        return True
    words = whole.replace("\\n", " ")
    return message.get("role") != "user" and any(echoes.repeats(words, text, share) for text in texts)


def _finish_erasure(work: Work) -> None:
    work.state.index_generation += 1
    work.schedule_upkeep()
    scrub_after(work)
