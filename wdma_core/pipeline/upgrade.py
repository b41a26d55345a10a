"""Read the chats of a format 1 store as conversations, once, so that its replies and instructions count as such.

That format kept every "yes" of a user as one row. A reply is bound to its question only where the rows leave no
doubt which that was. Any other stays in the store, and a bare one is never shown.
"""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, time

from wdma_core.conversation import hearing
from wdma_core.conversation.acts import Acts
from wdma_core.conversation.thread import Thread
from wdma_core.kernel import deletion, drafts
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Access, Work, reading, write
from wdma_core.pipeline import prepare
from wdma_core.records import keys
from wdma_core.records.enums import SPOKEN, Source
from wdma_core.records.memory import Draft, Entry, Record
from wdma_core.records.scope import Scope
from wdma_core.records.speech import Speech
from wdma_core.storage import settings
from wdma_core.storage.migrations import UNREAD_CHATS

_AT_ONCE = 1024


def finish(runtime: Runtime) -> None:
    """Go over every owner, if the migration left that to do. It can be interrupted and run again."""
    database = runtime.ledger.database
    with database.reading() as connection:
        if (owed := settings.get(connection, UNREAD_CHATS)) is None:
            return
    for owner in filter(None, runtime.ledger.owners().values()):
        _upgrade(Access(runtime, Scope(owner), runtime.policy))
    with database.writing() as connection:
        settings.unset(connection, UNREAD_CHATS, owed)


def reread(
    access: Access, records: Sequence[Record], terms: Mapping[str, Sequence[str]], from_chats: Collection[str | None]
) -> dict[str, tuple[Record, Entry]]:
    """Return those of an owner's records, given in order, that read differently now. A vector is new or None."""
    by_id = {record.id: record for record in records}
    repeats = sorted(said for record in records for said in record.said[1:])
    changed = {}
    previous: Record | None = None
    for record in (each for each in records if each.form in SPOKEN):
        if record.speech == Speech() and record.reply is None:
            embeddings = Embeddings(access.runtime)
            question = previous if previous and _is_surely_next(previous, record, repeats) else None
            read = _read(record, question, Acts(embeddings.token_vectors), is_from_chat=record.root in from_chats)
            turn = [keys.TURN] * (read.speech.is_turn and not record.parts)
            if not (read.reply or read.parts):
                passages = len(by_id[record.root].parts)
                read = read.but(sentences=prepare.sentences_in(prepare.draft_again(read), embeddings, passages))
            if read.reply:
                changed[record.id] = prepare.refiled(access, read, terms[record.id], embeddings)
            elif read != record or record.retention.pinned:  # saving it notes the pin among its traits
                changed[record.id] = read, Entry((*terms[record.id], *turn))
        previous = by_id[record.root]
    return changed


def _read(record: Record, question: Record | None, acts: Acts, *, is_from_chat: bool) -> Record:
    speech = Speech(has_no_hour=all(said.time() == time.min for said in record.said))
    if record.source is Source.ASSISTANT:
        muted = () if record.parts else hearing.denials(record.text, acts)
        return record.but(speech=speech.but(is_turn=is_from_chat, muted=muted))
    if record.source is not Source.USER or record.parent or record.parts:
        return record.but(speech=speech)
    thread = Thread()
    if question:
        thread = hearing.passed(thread, Draft(question.text, question.at, question.source, speaker=question.speaker))
    kept = record.retention.pinned or record.revision.keyed
    draft = Draft(record.text, record.at, speaker=record.speaker, pinned=kept, speech=speech)
    draft = hearing.with_question(draft, thread, acts)
    return record.but(reply=draft.reply, speech=draft.speech)


def _is_surely_next(question: Record, record: Record, repeats: Sequence[datetime]) -> bool:
    """Tell whether nothing was said between two records. A repeat left no row, but it left its time."""
    start, end = question.said[0], record.said[0]
    between = bisect_left(repeats, start)
    is_one_chat = record.session is not None and (question.session, question.agent) == (record.session, record.agent)
    is_once = len(record.said) == 1 and question.arrival < record.arrival
    return is_one_chat and is_once and start < end and (between == len(repeats) or repeats[between] > end)


def _upgrade(access: Access) -> None:
    records: list[Record] = []
    terms: dict[str, Sequence[str]] = {}
    with reading(access) as work:
        from_chats = set(work.tx.messages.dump().values())
        while page := work.tx.memories.after(records[-1].seq if records else -1, _AT_ONCE):
            entries = work.tx.memories.entries(record.seq for record in page)
            terms |= {record.id: entries[record.seq].terms for record in page}
            records += page
    write(access, _save, {record.id: record for record in records}, terms, reread(access, records, terms, from_chats))


def _save(
    work: Work,
    seen: Mapping[str, Record],
    terms: Mapping[str, Sequence[str]],
    changed: Mapping[str, tuple[Record, Entry]],
) -> None:
    memories = work.tx.memories
    for id, record in memories.many(changed).items():
        if (record.text, record.speech, record.sentences) != (seen[id].text, seen[id].speech, seen[id].sentences):
            continue  # another process has upgraded it, and may since have deleted some of it
        read, entry = changed[id]
        retention = record.retention.but(critical=read.retention.critical, bears_on=read.retention.bears_on)
        record = record.but(reply=read.reply, speech=read.speech, retention=retention, sentences=read.sentences)
        if read.reply:
            memories.save(record, entry)
            memories.set_fingerprint(record, drafts.fingerprint(work, record, entry.terms))
        elif entry.terms != tuple(terms[id]):
            memories.save(record, memories.entries([record.seq])[record.seq]._replace(terms=entry.terms))
        else:
            memories.save(record)
    memories.take_changes()  # no news to triggers
    if any(read.reply for read, _ in changed.values()):
        deletion.retire_index(work)
