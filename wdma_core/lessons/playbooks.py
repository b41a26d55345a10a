"""Keep score of tool sequences, and give those that work a place in prompts."""

from datetime import datetime

from wdma_core.feedback.tasks import Task
from wdma_core.kernel.derived import derive
from wdma_core.kernel.work import Work
from wdma_core.lessons import steps
from wdma_core.lessons.steps import parameterised, working_calls
from wdma_core.lessons.tools import with_requests
from wdma_core.records import keys
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.lessons import Playbook
from wdma_core.records.memory import Entry
from wdma_core.storage.documents import Collection


class Sequence(Frozen):
    """One order of tools, as one agent has used it."""

    steps: tuple[str, ...]
    agent: str | None
    project: str | None
    at: datetime
    successes: int = 0
    failures: int = 0
    vouched: bool = False
    requests: tuple[str, ...] = ()
    memory_id: str | None = None


_SEQUENCES = Collection("playbooks", Sequence)


def count(work: Work, task: Task, *, succeeded: bool, vouched: bool) -> Task:
    """Count a task towards its playbook, in place of however it was counted before."""
    if not work.policy.learning.playbooks:
        return task
    documents, scope = work.tx.documents, work.scope
    tools = [call.tool for call in working_calls(task.steps)]
    key = work.digest(scope.agent, scope.project, tools) if tools else None
    if not succeeded and any(step.tool for step in task.steps):
        # A run that broke off counts against the playbook that it was following.
        tried = [step.tool for step in task.steps if step.tool]
        offered = (
            k for k, s in readable(work).items() if s.memory_id in task.shown and s.steps[0].startswith(f"{tried[0]}(")
        )
        key = next(offered, key)
    if (key, succeeded) == (task.playbook, task.succeeded) and not vouched:
        return task
    if task.playbook and (earlier := documents.get(_SEQUENCES, task.playbook)):
        _save(work, task.playbook, _counted(earlier, task.succeeded, -1))
    if key:
        steps = parameterised(task.steps)
        sequence = documents.get(_SEQUENCES, key) or Sequence(
            steps=steps, agent=scope.agent, project=scope.project, at=work.now
        )
        requests = with_requests(work, sequence.requests, task)
        sequence = sequence.but(at=work.now, requests=requests, vouched=sequence.vouched or (vouched and succeeded))
        _save(work, key, _counted(sequence, succeeded, 1))
    return task.but(playbook=key, succeeded=succeeded)


def readable(work: Work) -> dict[str, Sequence]:
    """Return the sequences that this handle may read."""
    return {key: s for key, s in work.tx.documents.scan(_SEQUENCES).items() if work.scope.can_read(s.agent, s.project)}


def presented(work: Work, sequence: Sequence) -> Playbook:
    """Return a playbook as callers see it."""
    return Playbook(
        id=sequence.memory_id,
        text=steps.playbook_text(sequence.steps),
        steps=sequence.steps,
        successes=sequence.successes,
        failures=sequence.failures,
        offered=_is_offered(work, sequence),
        at=sequence.at,
    )


def _counted(sequence: Sequence, succeeded: bool, change: int) -> Sequence:
    name = "successes" if succeeded else "failures"
    return sequence.but(**{name: getattr(sequence, name) + change})


def _is_offered(work: Work, sequence: Sequence) -> bool:
    return steps.is_offered(sequence.successes, sequence.failures, work.policy.learning, vouched=sequence.vouched)


def _save(work: Work, key: str, sequence: Sequence) -> None:
    record = work.tx.memories.get(sequence.memory_id) if sequence.memory_id else None
    offered = _is_offered(work, sequence)
    if offered and record is None:
        text = steps.playbook_text(sequence.steps)
        record = derive(work, Form.PLAYBOOK, text, Source.TOOL, Entry((keys.PLAYBOOK,)), kind=Kind.PROCEDURAL)
    if record:
        rate = steps.success_rate(sequence.successes, sequence.failures)
        work.tx.memories.save(record.but(confidence=rate, expires=None if offered else work.now))
        work.tx.documents.put(_SEQUENCES, key, sequence.but(memory_id=record.id), sources=[record.id])
    elif sequence.successes or sequence.failures:
        work.tx.documents.put(_SEQUENCES, key, sequence)
    else:
        work.tx.documents.delete(_SEQUENCES, key)
