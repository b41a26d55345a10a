"""What waits for the optional LLM, and when upkeep asks it."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from wdma_core.advice.consulting import consult
from wdma_core.advice.waiting import UNREAD
from wdma_core.kernel.feature import RETRY, Feature, Job, Stage, Visit
from wdma_core.kernel.work import Work
from wdma_core.revision.marking import UNSURE

_LEFT_TO_OTHERS = timedelta(hours=1)


def _consult(visit: Visit) -> Iterator[Counter[str]]:
    """The worker makes one call a visit, so that no user's backlog keeps it from the others."""
    while done := consult(visit.access, at_once=visit.was_asked_for):
        yield done
        if done["llm_failures"]:
            visit.problems.append("A call to the LLM failed. The log names the error.")
        if done["llm_failures"] or done["llm_put_off"] or (done["llm_calls"] and not visit.was_asked_for):
            return


def _next_due(work: Work) -> datetime | None:
    """A process without the model keeps the owner due for a while, since another may have it."""
    documents = work.tx.documents
    due = min(filter(None, (documents.next_due(UNREAD), documents.next_due(UNSURE))), default=None)
    return max(due, work.now + RETRY) if due and (work.llm or due > work.now - _LEFT_TO_OTHERS) else None


FEATURE = Feature(collections=(UNREAD,), jobs=(Job(_consult, _next_due, Stage.LLM),))
