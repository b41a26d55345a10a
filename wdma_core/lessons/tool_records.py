"""Each tool's record, and the requests that led to it, by which a later task is recognised."""

from collections.abc import Iterable, Sequence

import numpy as np

from wdma_core.feedback import tasks
from wdma_core.feedback.tasks import Step, Task
from wdma_core.kernel.work import Work
from wdma_core.records.base import Frozen, Vectors
from wdma_core.records.tools import Outcome
from wdma_core.storage.documents import Collection

_MOST_CACHED, _MOST_PASSAGES = 10_000, 8


class ToolRecord(Frozen):
    """How one tool has fared for one owner."""

    tool: str
    successes: int = 0
    failures: int = 0
    requests: tuple[str, ...] = ()


TOOLS = Collection("tools", ToolRecord)


def record_of(work: Work, tool: str) -> ToolRecord:
    """Return a tool's record."""
    return work.tx.documents.get(TOOLS, work.digest(tool)) or ToolRecord(tool=tool)


def note_call(work: Work, step: Step, task: Task) -> None:
    """Count a call that worked or failed."""
    record, worked = record_of(work, step.tool), step.outcome is Outcome.SUCCESS
    requests = with_requests(work, record.requests, task)
    record = record.but(successes=record.successes + worked, failures=record.failures + (not worked), requests=requests)
    work.tx.documents.put(TOOLS, work.digest(step.tool), record)


def with_requests(work: Work, known: Sequence[str], task: Task) -> tuple[str, ...]:
    """Add the messages that say what a task is, keeping the latest."""
    return tuple(dict.fromkeys((*known, *tasks.requests(task.steps))))[-work.policy.learning.task_examples :]


def request_vectors(work: Work, ids: Iterable[str]) -> dict[str, Vectors]:
    """Return the vectors of the earlier requests that still exist."""
    wanted = set(ids)
    view = work.tx.view()
    known: dict[str, Vectors | None]
    removals, known = view.derived.get("requests", (None, {}))
    if removals != work.state.removals or len(known) > _MOST_CACHED:
        known = {}
    view.derived["requests"] = work.state.removals, known
    if missing := wanted - known.keys():
        parts = {id: work.with_parts(record)[:_MOST_PASSAGES] for id, record in work.tx.memories.many(missing).items()}
        entries = work.tx.memories.entries(part.seq for each in parts.values() for part in each)
        known |= {id: _joined([entries[part.seq].vector for part in parts.get(id, ())]) for id in missing}
    return {id: own for id in wanted if (own := known[id]) is not None}


def _joined(vectors: Sequence[Vectors | None]) -> Vectors | None:
    """A long text has no vector but those of its passages."""
    if not (found := [each for each in vectors if each is not None]):
        return None
    total: Vectors = np.sum(found, axis=0)
    total /= max(float(np.linalg.norm(total)), 1e-9)
    return total
