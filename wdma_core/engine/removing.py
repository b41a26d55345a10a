"""Forget, erase, revoke and release."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from wdma_core.encoding import echoes, intake
from wdma_core.engine import chats, neighbours
from wdma_core.engine.learning import pooling
from wdma_core.engine.learning.following import TASKS
from wdma_core.engine.learning.lessons import EPISODES
from wdma_core.engine.retaining import consolidation
from wdma_core.engine.work import Work
from wdma_core.errors import InvalidInputError
from wdma_core.language.terms import terms_of
from wdma_core.records.enums import Form, Source, Status
from wdma_core.records.memory import Record
from wdma_core.storage import scrubbing
from wdma_core.storage.digests import new_key
from wdma_core.storage.documents import Collection, Model


def forget(work: Work, id: str) -> int:
    """Destroy the message that holds a memory, what derives from it, and its copies in chats and tool results."""
    record = work.get(work.get(id).root)
    share, parts = work.policy.trust.echo_share, work.with_parts(record)
    texts, rare = [part.text for part in parts], _known_only_from(work, parts)
    searches = [(terms, share) for text in texts if len(terms := terms_of(text)) > 1 and record.form is Form.BELIEF]
    holders = (neighbours.containing(work, *search) for search in (*searches, *(((term,), 1.0) for term in rare)))
    copies = [work.tx.memories[other.root] for found in holders for other in found if _may_copy(work, other, record)]
    chats.delete_where(work, lambda message: echoes.quotes(message, texts, rare, share))
    # A running task or an episode can hold words that were never stored as a memory, such as an echo.
    _delete_quoting(work, TASKS, texts, rare)
    _delete_quoting(work, EPISODES, texts, rare)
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
            work.tx.messages.add(intake.wording_of(record), record.id)
    work.tx.documents.delete_derived_from(list(doomed))
    memories.delete(list(doomed.values()))
    work.trace(event, memories=list(doomed))
    _finish_erasure(work)
    return sum(not record.parent for record in doomed.values())


def erase(work: Work) -> int:
    """Destroy everything of the owner but their traces, tombstones and consents. Return how many memories went."""
    count, state = work.tx.delete_everything(), work.state
    state.salt = new_key()
    state.development, state.outcomes, state.awaited, state.triggers_due, state.used = {}, 0, (), None, ()
    state.reviewed = state.reread = state.next_seq
    work.runtime.unsaved_chats.delete_where(work.scope.owner, lambda _: True)
    work.trace("erase", memories=count)
    _finish_erasure(work)
    return count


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


def _may_copy(work: Work, other: Record, original: Record) -> bool:
    """Whether the author of an episode could have taken it from the original. Only the assistant repeats a tool."""
    can_read = work.scope._replace(agent=other.agent, project=other.project).can_read(original.agent, original.project)
    is_possible = original.form is Form.BELIEF or other.source is Source.ASSISTANT
    return other.form is Form.EPISODE and can_read and is_possible


def _known_only_from(work: Work, parts: list[Record]) -> set[str]:
    """The rare terms of a belief or a tool's result that no other belief has, and nothing from before it."""
    if parts[0].form is not Form.BELIEF and parts[0].source is not Source.TOOL:
        return set()
    with work.tx.view() as view:
        said, position = parts[0].said[0].timestamp(), parts[0].seq - view.base
        others = view["belief"] | (view["first_at"] < said)
        others[:position] |= view["first_at"][:position] == said
        others &= view["alive"]
        others[[part.seq - view.base for part in parts]] = False
        return {term for term in echoes.rare_terms(parts[0].text) if not others[view.holders(term)].any()}


def _delete_quoting(work: Work, collection: Collection[Model], texts: list[str], rare: set[str]) -> None:
    share = work.policy.trust.echo_share
    found = work.tx.documents.scan(collection).items()
    quoting = (
        key
        for key, each in found
        if any(echoes.quotes(step, texts, rare, share) for step in _steps(each.model_dump(mode="json")))
    )
    work.tx.documents.delete(collection, *quoting)


def _steps(document: dict[str, Any]) -> list[dict[str, Any]]:
    return [*document["steps"], *(document.get("recovery") or {}).get("steps", ())]


def _finish_erasure(work: Work) -> None:
    work.state.index_generation += 1
    work.schedule_upkeep()
    scrub_after(work)
