"""The kernel's own state and upkeep, declared as a feature's are."""

from collections import Counter
from collections.abc import Iterator

from wdma_core.kernel import indexing, traces
from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, Stage, Visit
from wdma_core.kernel.work import Work, read, write
from wdma_core.storage.index import IndexUnavailableError
from wdma_core.storage.packs import PACKS


def _index(visit: Visit) -> Iterator[Counter[str]]:
    try:
        yield Counter(indexes_dropped=indexing.drop_retired(visit.access))
        while count := indexing.index_next(visit.access):
            yield Counter(indexed=count)
    except IndexUnavailableError as error:
        visit.problems.append(f"{error} Recall goes on from the ledger until it is back.")
        visit.is_unfinished = True


def _pack(visit: Visit) -> Iterator[Counter[str]]:
    def pack(work: Work, first: int) -> None:
        work.tx.searchable.pack(first)

    for first in read(visit.access, lambda work: work.tx.searchable.to_pack()):
        write(visit.access, pack, first)
        yield Counter(packed=1)


def _drop_old_traces(visit: Visit) -> Iterator[Counter[str]]:
    dropped = write(visit.access, lambda work: traces.prune_traces(work.tx, work.policy.upkeep.traces_kept))
    yield Counter(traces_dropped=dropped)


_COUNTERS = (
    "next_seq",
    "revision",
    "removals",
    "document_edits",
    "index_generation",
    "forgot_at",
    "erased_at",
    "latest",
)
_TRACE_CHAIN = ("traces", "head", "pruned", "anchor")

FEATURE = Feature(
    collections=(PACKS,),
    state={
        "name": Fate(OnErase.RESET),
        "salt": Fate(OnErase.RESET, exported=True),
        "removed": Fate(OnErase.RESET),
        "stale_vectors": Fate(OnErase.RESET),
        "first_seq": Fate(OnErase.SKIP_AHEAD),
        # A refusal, and the tombstones that keep a replay from restoring anything, must outlast an erasure.
        "consents": Fate(OnErase.KEEP, exported=True),
        "message_keys": Fate(OnErase.KEEP, exported=True),
        **dict.fromkeys((*_COUNTERS, *_TRACE_CHAIN), Fate(OnErase.KEEP)),
    },
    jobs=(Job(_index), Job(_pack, stage=Stage.TIDYING), Job(_drop_old_traces, stage=Stage.TIDYING)),
)
