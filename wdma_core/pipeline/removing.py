"""Forget, erase, revoke and release."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from wdma_core.chats import history, shown
from wdma_core.chats.history import UnsavedChats
from wdma_core.conversation import listener
from wdma_core.errors import InvalidInputError
from wdma_core.feedback.tasks import TASKS
from wdma_core.kernel import drafts, neighbours
from wdma_core.kernel.work import Work
from wdma_core.lessons import pooling
from wdma_core.lessons.episodes import EPISODES
from wdma_core.records.enums import SPOKEN, Form, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.revision import Span
from wdma_core.records.speech import Voice
from wdma_core.retention import consolidation
from wdma_core.storage import scrubbing
from wdma_core.storage.digests import new_key
from wdma_core.storage.documents import Collection
from wdma_core.text import echoes
from wdma_core.text.terms import terms_of

_FEW = 16


def copies_of(work: Work, gone: Sequence[tuple[Record, Span | None]]) -> list[Record]:
    """Take some records, or sentences of them, out of chats and running tasks. Return the messages that repeat them."""
    share, copies, quoted = work.policy.trust.echo_share, [], []
    for record, span in gone:
        text, reply = record.sentence(span), record.reply_at(span)
        rare = _known_only_from(work, record, text)
        quoted.append(
            echoes.Quoted(text, reply.question if reply else None, frozenset(rare), is_sentence=span is not None)
        )
        terms = terms_of(text) if record.form is Form.BELIEF else ()
        searches = [*[(terms, share)] * (len(terms) > 1), *(((term,), 1.0) for term in rare)]
        found = ((other, wanted) for wanted, least in searches for other in neighbours.containing(work, wanted, least))
        copies += [work.tx.memories[other.root] for other, wanted in found if _may_copy(work, record, other, wanted)]
    history.edit(work, partial(echoes.without_quoted, quoted, share))
    # These can hold words that were never stored as a memory, such as an echo.
    for collection in (TASKS, EPISODES):
        _delete_quoting(work, collection, quoted)
    threads = work.tx.documents.scan(listener.THREADS).items()
    stale = (key for key, each in threads if echoes.quotes({"text": f"{each.last}\n{each.answered}"}, quoted, share))
    work.tx.documents.delete(listener.THREADS, *stale)
    return copies


def destroy(work: Work, records: Sequence[Record], event: str, *, cut: Sequence[str] = ()) -> int:
    """Destroy records with their passages and all that derives from them, and return how many memories went.

    `cut` names the records that lost a sentence in the same call.
    """
    memories = work.tx.memories
    doomed: dict[str, Record] = {}
    while records:
        fresh = {part.id: part for record in records for part in work.with_parts(record) if part.id not in doomed}
        doomed |= fresh
        records = [memories[each.root] for each in memories.derived_from(fresh).values() if each.id not in doomed]
    for record in doomed.values():
        note_gone(work, record)
    work.tx.documents.delete_derived_from(list(doomed))
    memories.delete(list(doomed.values()))
    work.trace(event, memories=list(doomed), **({"cut_from": list(dict.fromkeys(cut))} if cut else {}))
    _finish_erasure(work)
    return sum(not record.parent for record in doomed.values())


def note_gone(work: Work, record: Record) -> None:
    """Have what was made from a record's words made again, and keep a replay from bringing those words back."""
    consolidation.note_fallen(work, record)
    if not record.parent:
        work.tx.messages.add(drafts.wordings_of(record), record.id)


def erase(work: Work) -> int:
    """Destroy everything of the owner but their traces, tombstones and consents. Return how many memories went."""
    count, state = work.tx.delete_everything(), work.state
    state.salt = new_key()
    state.development, state.outcomes, state.awaited, state.triggers_due, state.used = {}, 0, (), None, ()
    state.reviewed = state.reread = state.next_seq
    state.edges, state.wishes = (), ()
    work.runtime.shared(UnsavedChats).edit(work.scope.owner, lambda *_: None)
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


def scrub_after(work: Work) -> None:
    """Have what this transaction deletes leave the write-ahead log before the call returns."""
    scrubbing.note_erasure(work.tx.connection)
    work.after_commit.append(partial(scrubbing.scrub, work.runtime.ledger.database))


def _may_copy(work: Work, original: Record, other: Record, terms: Sequence[str]) -> bool:
    """Whether an episode, or the question that a reply keeps, could have taken some terms from the original."""
    can_read = work.scope._replace(agent=other.agent, project=other.project).can_read(original.agent, original.project)
    if other.reply and other.root != original.root and original.form is Form.BELIEF:
        return can_read and set(terms_of(other.reply.question)).issuperset(terms)
    is_possible = original.form is Form.BELIEF or other.source is Source.ASSISTANT  # only the assistant repeats a tool
    return other.form is Form.EPISODE and other.speech.voice is Voice.OWN and can_read and is_possible


def _known_only_from(work: Work, record: Record, text: str) -> set[str]:
    """The rare terms of a belief, a pasted text or a tool's result that no other belief has, nor anything before it."""
    if record.parts or record.source is Source.ASSISTANT or record.form not in SPOKEN:
        return set()
    own = [part.seq for part in work.with_parts(work.tx.memories[record.root])]
    with work.tx.view() as view:
        said, position = record.said[0].timestamp(), min(own) - view.base
        others = view["belief"] | (view["first_at"] < said)
        others[:position] |= view["first_at"][:position] == said
        others &= view["alive"]
        others[[seq - view.base for seq in own]] = False
        holders = {term: (found := view.holders(term))[others[found]] + view.base for term in echoes.rare_terms(text)}
    # A reply that holds a term only in its question had it from the assistant.
    return {
        term
        for term, seqs in holders.items()
        if len(seqs) <= _FEW and not any(term in terms_of(each.text) for each in work.tx.memories.at(seqs).values())
    }


def _delete_quoting(work: Work, collection: Collection[Any], quoted: Sequence[echoes.Quoted]) -> None:
    share = work.policy.trust.echo_share
    found = work.tx.documents.scan(collection).items()
    quoting = (
        key
        for key, each in found
        if any(echoes.quotes(step, quoted, share) for step in _steps(each.model_dump(mode="json")))
    )
    work.tx.documents.delete(collection, *quoting)


def _steps(document: dict[str, Any]) -> list[dict[str, Any]]:
    return [*document["steps"], *(document.get("recovery") or {}).get("steps", ())]


def _finish_erasure(work: Work) -> None:
    work.state.index_generation += 1
    history.note_edit(work)
    work.schedule_upkeep()
    scrub_after(work)
