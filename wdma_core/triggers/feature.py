"""What triggers store, and what upkeep, erasure and export do with it."""

from collections import Counter
from collections.abc import Iterator

from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, Stage, Visit, retry_due, until_done
from wdma_core.kernel.work import write
from wdma_core.triggers import firing, handlers, schedule, stored


def _call_handlers(visit: Visit) -> Iterator[Counter[str]]:
    called, failures = handlers.call_due(visit.access)
    visit.problems += failures
    yield Counter(handlers_called=called)


def _drop_old_firings(visit: Visit) -> Iterator[Counter[str]]:
    yield Counter(firings_dropped=write(visit.access, firing.forget_old_firings))


FEATURE = Feature(
    collections=(stored.TRIGGERS, stored.WATCHES, stored.FIRINGS, stored.CALLS, stored.PREFIXES),
    state={"awaited": Fate(OnErase.RESET, exported=True), "triggers_due": Fate(OnErase.RESET, exported=True)},
    jobs=(
        Job(
            until_done(lambda work: Counter(watches=schedule.fire_due(work))),
            lambda work: work.tx.documents.next_due(stored.WATCHES) if work.policy.retention.triggers else None,
        ),
        Job(_call_handlers, lambda work: retry_due(work, stored.CALLS)),
        Job(_drop_old_firings, stage=Stage.TIDYING),
    ),
    before_commit=firing.react,
)
