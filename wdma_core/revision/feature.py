"""What revision stores, and what upkeep, erasure and export do with it."""

from collections import Counter
from collections.abc import Iterator

from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, Visit, llm_job
from wdma_core.revision import marking, rereading, settling


def _reread(visit: Visit) -> Iterator[Counter[str]]:
    while done := +rereading.reread_next(visit.access, at_once=visit.was_asked_for):
        yield done


FEATURE = Feature(
    collections=(marking.UNSURE,),
    state={"reread": Fate(OnErase.SKIP_AHEAD), "reread_due": Fate(OnErase.RESET)},
    jobs=(Job(_reread, lambda work: work.state.reread_due), llm_job(settling.settle_next, marking.UNSURE)),
)
