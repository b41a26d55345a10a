"""What retention stores, and what upkeep, erasure and export do with it."""

from collections import Counter
from datetime import datetime, timedelta

from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, due_in, llm_job, until_done
from wdma_core.kernel.work import Work
from wdma_core.retention import consolidation, review

_REBUILT_AT_ONCE = 16


def _next_review(work: Work) -> datetime | None:
    return work.now + timedelta(days=1) if work.state.reviewed < work.state.next_seq else None


FEATURE = Feature(
    collections=(review.PAGES, consolidation.PENDING, consolidation.REWRITES),
    state={"used": Fate(OnErase.RESET, exported=True), "reviewed": Fate(OnErase.SKIP_AHEAD)},
    jobs=(
        Job(until_done(review.take_in_new), _next_review),
        Job(
            until_done(lambda work: Counter(rebuilt=consolidation.rebuild(work, _REBUILT_AT_ONCE))),
            due_in(consolidation.PENDING),
        ),
        Job(until_done(review.look_at_page), due_in(review.PAGES)),
        llm_job(consolidation.rewrite_next, consolidation.REWRITES),
    ),
    on_delete=consolidation.note_fallen,
)
