"""Destroy records with all that derives from them, down to the bytes in the store's files."""

import logging
from collections.abc import Sequence
from functools import partial

from wdma_core.kernel import drafts
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Work
from wdma_core.process import caches
from wdma_core.records.memory import Record
from wdma_core.storage import scrubbing

logger = logging.getLogger(__name__)

_FEWEST_STALE = 64


def destroy(
    work: Work, records: Sequence[Record], event: str, *, cut: Sequence[str] = (), is_overwritten: bool = False
) -> int:
    """Destroy records with their passages and all that derives from them, and return how many memories went.

    `cut` names the records that lost a sentence in the same call. What `is_overwritten` nobody asked to have erased,
    so its vector may stay in the index until enough have gathered to be worth a rebuild.
    """
    memories, state = work.tx.memories, work.state
    doomed: dict[str, Record] = {}
    while records:
        roots = {record.id: record for record in records if record.id not in doomed}
        fresh = {part.id: part for record in roots.values() for part in work.with_parts(record)}
        doomed |= fresh
        records = list(memories.many(each.root for each in memories.derived_from(fresh).values()).values())
    note_gone(work, list(doomed.values()))
    work.tx.documents.delete_derived_from(list(doomed))
    memories.delete(list(doomed.values()))
    work.trace(event, memories=list(doomed), **({"cut_from": list(dict.fromkeys(cut))} if cut else {}))
    state.stale_vectors += len(doomed)
    if not is_overwritten or state.stale_vectors > max(_FEWEST_STALE, (state.next_seq - state.first_seq) // 4):
        retire_index(work)
    finish(work)
    return sum(not record.parent for record in doomed.values())


def note_gone(work: Work, records: Sequence[Record]) -> None:
    """Tell the features that some records' words are going, and keep a replay from bringing them back."""
    for feature in work.runtime.features:
        feature.on_delete(work, records)
    for record in records:
        if not record.parent:
            work.tx.messages.add(drafts.wordings_of(record), record.id)


def retire_index(work: Work) -> None:
    """Have upkeep destroy the owner's index and build it again, since Chroma never erases a vector."""
    work.state.index_generation += 1
    work.state.stale_vectors = 0
    work.schedule_upkeep()


def outlast_work_in_flight(work: Work) -> None:
    """Keep whatever is under way from storing what it read before this, and empty this process's caches."""
    work.state.forgot_at = work.tx.memories.next_arrival()
    work.after_commit.insert(0, partial(_tell_process, work.runtime, work.scope.owner.name))


def scrub_after(work: Work) -> None:
    """Have what this transaction deletes leave the write-ahead log before the call returns."""
    scrubbing.note_erasure(work.tx.connection)
    work.after_commit.append(partial(scrubbing.scrub, work.runtime.ledger.database))


def finish(work: Work) -> None:
    """Retire the copies that may hold what this transaction deleted."""
    for feature in work.runtime.features:
        feature.after_deleting(work)
    scrub_after(work)


def _tell_process(runtime: Runtime, user: str) -> None:
    caches.empty_all()
    for listener in runtime.deletion_listeners:
        try:
            listener(user)
        except Exception as error:  # noqa: BLE001 - the caller's code must not keep a deletion from finishing
            logger.warning("A listener for deletions raised %s.", type(error).__name__)
