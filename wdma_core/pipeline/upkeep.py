"""Do an owner's pending work, in steps that each commit, so that a crash or a close loses no progress."""

import threading
from collections import Counter
from collections.abc import Iterator

from wdma_core.kernel import traces
from wdma_core.kernel.feature import RETRY, Visit
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import Access, Work, write
from wdma_core.pipeline.features import JOBS
from wdma_core.process.sharing import in_short_turns
from wdma_core.records.results import UpkeepReport
from wdma_core.records.scope import Scope
from wdma_core.storage import scrubbing
from wdma_core.storage.index import IndexKey, IndexUnavailableError

_BREATH_SECONDS = 0.005


def run(runtime: Runtime, stop: threading.Event, *, everyone: bool) -> UpkeepReport:
    """Visit every owner, or only those whose time has come."""
    done: Counter[str] = Counter()
    problems: list[str] = []
    owners = runtime.ledger.owners(due_by=None if everyone else runtime.now())
    if not (owners or everyone):
        return UpkeepReport(owners=0, done={}, problems=[])
    with observed("maintain"), in_short_turns():
        for digest, owner in owners.items():
            if stop.is_set():
                break
            if owner is None:
                done["indexes_dropped"] += _visit_empty(runtime, digest, problems)
                continue
            for step in _visit(Visit(Access(runtime, Scope(owner), runtime.policy), everyone, problems)):
                done += step
                # The pause lets a recall that waits for the write lock go first.
                if stop.wait(0 if everyone else _BREATH_SECONDS):
                    break
        scrubbing.scrub(runtime.ledger.database)
        if everyone or runtime.is_time_to_compact():
            done["blanks_removed"] = scrubbing.compact(runtime.ledger.database)
    return UpkeepReport(owners=len(owners), done=dict(+done), problems=problems)


def _visit(visit: Visit) -> Iterator[Counter[str]]:
    """Run every feature's jobs for one owner, and set when the owner is next due."""
    if (lease := write(visit.access, _take_lease, visit)) is not None:
        for job in JOBS:
            yield from job.steps(visit)
        write(visit.access, _set_next_visit, visit, lease)


def _take_lease(work: Work, visit: Visit) -> float | None:
    """Have the owner fall due again in case this visit dies. Return when, or None if another worker came first."""
    row = work.tx.owner
    if not visit.was_asked_for and (row.upkeep_due is None or row.upkeep_due > work.clock_time.timestamp()):
        return None
    row.upkeep_due = (work.clock_time + RETRY).timestamp()
    return row.upkeep_due


def _set_next_visit(work: Work, visit: Visit, lease: float) -> None:
    if not visit.is_unfinished and work.tx.owner.upkeep_due == lease:
        work.tx.owner.upkeep_due = None
    for time in filter(None, (job.next_due(work) for job in JOBS)):
        work.schedule_upkeep(time)


def _visit_empty(runtime: Runtime, digest: str, problems: list[str]) -> int:
    """Prune the traces and drop the retired index of an owner who was erased, or has only recalled."""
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
