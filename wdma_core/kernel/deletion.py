"""Destroy records with all that derives from them, down to the bytes in the store's files."""

from collections.abc import Sequence
from functools import partial

from wdma_core.kernel import drafts
from wdma_core.kernel.work import Work
from wdma_core.records.memory import Record
from wdma_core.storage import scrubbing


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
    finish(work)
    return sum(not record.parent for record in doomed.values())


def note_gone(work: Work, record: Record) -> None:
    """Tell the features that a record's words are going, and keep a replay from bringing them back."""
    for feature in work.runtime.features:
        feature.on_delete(work, record)
    if not record.parent:
        work.tx.messages.add(drafts.wordings_of(record), record.id)


def scrub_after(work: Work) -> None:
    """Have what this transaction deletes leave the write-ahead log before the call returns."""
    scrubbing.note_erasure(work.tx.connection)
    work.after_commit.append(partial(scrubbing.scrub, work.runtime.ledger.database))


def finish(work: Work) -> None:
    """Retire the indexes and copies that may hold what this transaction deleted."""
    work.state.index_generation += 1
    for feature in work.runtime.features:
        feature.after_deleting(work)
    work.schedule_upkeep()
    scrub_after(work)
