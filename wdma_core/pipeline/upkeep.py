"""Do an owner's pending work, in steps that each commit, so that a crash or a close loses no progress."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import timedelta

from wdma_core.chats import shown
from wdma_core.conversation import listener
from wdma_core.kernel import indexing, traces
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.transactions import writing
from wdma_core.kernel.work import Access, Work
from wdma_core.records.results import UpkeepReport
from wdma_core.records.scope import Scope
from wdma_core.retention import consolidation, review
from wdma_core.retention.consolidation import rewrite_next
from wdma_core.revision.marking import UNSURE
from wdma_core.revision.rereading import reread_next
from wdma_core.revision.settling import settle_next
from wdma_core.storage import scrubbing
from wdma_core.storage.index import IndexKey, IndexUnavailableError
from wdma_core.triggers import firing, handlers, schedule, stored

_RETRY = timedelta(minutes=1)
_REBUILT_AT_ONCE = 16
_BREATH_SECONDS = 0.005


def run(runtime: Runtime, stop: threading.Event, *, everyone: bool) -> UpkeepReport:
    """Visit every owner, or only those whose time has come."""
    done: Counter[str] = Counter()
    problems: list[str] = []
    owners = runtime.ledger.owners(due_by=None if everyone else runtime.now())
    if not (owners or everyone):
        return UpkeepReport(owners=0, done={}, problems=[])
    with observed("maintain"):
        for digest, owner in owners.items():
            if stop.is_set():
                break
            if owner is None:
                done["indexes_dropped"] += _visit_empty(runtime, digest, problems)
                continue
            for step in _visit(Access(runtime, Scope(owner), runtime.policy), problems, take_turn=not everyone):
                done += step
                # The pause lets a recall that waits for the write lock go first.
                if stop.wait(0 if everyone else _BREATH_SECONDS):
                    break
        scrubbing.scrub(runtime.ledger.database)
        if everyone or runtime.is_time_to_compact():
            done["blanks_removed"] = scrubbing.compact(runtime.ledger.database)
    return UpkeepReport(owners=len(owners), done=dict(+done), problems=problems)


def _visit(access: Access, problems: list[str], *, take_turn: bool) -> Iterator[Counter[str]]:
    with writing(access) as work:
        row = work.tx.owner
        if take_turn and (row.upkeep_due is None or row.upkeep_due > work.now.timestamp()):
            return  # another worker came first
        # If this visit dies, the owner falls due again.
        lease = row.upkeep_due = (work.now + _RETRY).timestamp()
    yield from _repeated(access, lambda work: Counter(watches=schedule.fire_due(work)))
    called, failures = handlers.call_due(access)
    problems += failures
    yield Counter(handlers_called=called)
    while done := +reread_next(access, at_once=not take_turn):
        yield done
    yield from _repeated(access, review.take_in_new)
    yield from _repeated(access, lambda work: Counter(rebuilt=consolidation.rebuild(work, _REBUILT_AT_ONCE)))
    yield from _repeated(access, review.look_at_page)
    yield from _repeated(access, lambda work: Counter(idle_chats=shown.drop_idle(work)))
    is_indexed = True
    try:
        yield Counter(indexes_dropped=indexing.drop_retired(access))
        while count := indexing.index_next(access):
            yield Counter(indexed=count)
    except IndexUnavailableError as error:
        problems.append(f"{error} Recall goes on from the ledger until it is back.")
        is_indexed = False
    while count := settle_next(access) or rewrite_next(access):
        yield Counter(llm_calls=count)
    with writing(access) as work:
        pruned = Counter(
            firings_dropped=firing.forget_old_firings(work),
            traces_dropped=traces.prune_traces(work.tx, work.policy.upkeep.traces_kept),
        )
        if is_indexed and work.tx.owner.upkeep_due == lease:
            work.tx.owner.upkeep_due = None
        _schedule_next(work)
    yield pruned


def _repeated(access: Access, step: Callable[[Work], Counter[str]]) -> Iterator[Counter[str]]:
    while True:
        with writing(access) as work:
            done = +step(work)
        if not done:
            return
        yield done


def _schedule_next(work: Work) -> None:
    documents = work.tx.documents
    times = [documents.next_due(review.PAGES), documents.next_due(consolidation.PENDING), work.state.reread_due]
    times += [documents.next_due(listener.THREADS), documents.next_due(shown.NOTES)]
    times.append(documents.next_due(stored.WATCHES) if work.policy.retention.triggers else None)
    # These may wait for a handler or for budget, and must not keep the worker spinning.
    waiting = [documents.next_due(stored.CALLS)]
    waiting += [documents.next_due(UNSURE), documents.next_due(consolidation.REWRITES)] if work.runtime.llm else []
    times += [max(time, work.now + _RETRY) for time in waiting if time]
    times += [work.now + timedelta(days=1)] * (work.state.reviewed < work.state.next_seq)
    for time in filter(None, times):
        work.schedule_upkeep(time)


def _visit_empty(runtime: Runtime, digest: str, problems: list[str]) -> int:
    """An owner who was erased, or has only recalled, has traces and perhaps a retired index."""
    with runtime.ledger.reading(digest) as tx:
        key, due = IndexKey(tx.owner.id, tx.owner.state.index_generation), tx.owner.upkeep_due
    try:
        dropped = runtime.index.drop_before(key) if runtime.index and key.generation and due else 0
    except IndexUnavailableError as error:
        problems.append(f"{error} An erased user's vectors leave when it is back.")
        return 0
    with runtime.ledger.writing(digest) as tx:
        traces.prune_traces(tx, runtime.policy.upkeep.traces_kept)
        if tx.owner.state.name is None and tx.owner.state.index_generation == key.generation:
            tx.owner.upkeep_due = None
    return dropped
