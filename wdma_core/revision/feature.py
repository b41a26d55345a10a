"""What revision stores, and what upkeep, erasure and export do with it."""

from collections import Counter

from wdma_core.kernel.feature import Fate, Feature, Job, OnErase, Visit
from wdma_core.revision import judging, marking


def _judge_waiting(visit: Visit) -> list[Counter[str]]:
    """Judge what a dead writer left. The worker leaves that to the next recall, as the writer may still be at it."""
    return [judging.judge_waiting(visit.access)] if visit.was_asked_for else []


FEATURE = Feature(
    collections=(marking.UNSURE,),
    state={"unjudged": Fate(OnErase.RESET)},
    jobs=(Job(_judge_waiting),),
)
