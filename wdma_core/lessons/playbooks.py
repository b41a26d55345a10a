"""Keep score of the sequences of tools that tasks used, and offer those that work for similar tasks."""

from collections.abc import Sequence
from datetime import datetime

from wdma_core.feedback.tasks import Step, Task
from wdma_core.kernel.derived import derive
from wdma_core.kernel.work import Work
from wdma_core.lessons import controls, learning
from wdma_core.lessons.tool_records import with_requests
from wdma_core.policy.learning import LearningPolicy
from wdma_core.records import keys
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Form, Kind, Source
from wdma_core.records.lessons import Playbook
from wdma_core.records.memory import Entry
from wdma_core.records.tools import Outcome
from wdma_core.storage.documents import Collection
from wdma_core.text.arguments import holds, leaves, spelled

_MOST_STEPS = 8
_MOST_ARGUMENTS = 6
_PROSE_WORDS = 12


class ToolSequence(Frozen):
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

    @property
    def tools(self) -> list[str]:
        """The names of its tools."""
        return [step.partition("(")[0] for step in self.steps]


SEQUENCES = Collection("playbooks", ToolSequence)


def count(work: Work, task: Task, *, succeeded: bool, vouched: bool) -> Task:
    """Count a task towards its playbook, in place of however it was counted before."""
    if not work.policy.learning.playbooks:
        return task
    documents, scope = work.tx.documents, work.scope
    tools = [call.tool for call in working_calls(task.steps)]
    if tools and controls.goes_round(task.steps) is not None:
        tools = []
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
    if task.playbook and (earlier := documents.get(SEQUENCES, task.playbook)):
        _save(work, task.playbook, _counted(earlier, task.succeeded, -1))
    if key:
        steps = parameterised(task.steps)
        sequence = documents.get(SEQUENCES, key) or ToolSequence(
            steps=steps, agent=scope.agent, project=scope.project, at=work.now
        )
        requests = with_requests(work, sequence.requests, task)
        sequence = sequence.but(at=work.now, requests=requests, vouched=sequence.vouched or (vouched and succeeded))
        _save(work, key, _counted(sequence, succeeded, 1))
    return task.but(playbook=key, succeeded=succeeded)


def readable(work: Work) -> dict[str, ToolSequence]:
    """Return the sequences that this handle may read."""
    return {key: s for key, s in work.tx.documents.scan(SEQUENCES).items() if work.scope.can_read(s.agent, s.project)}


def listed(work: Work) -> list[Playbook]:
    """Return the playbooks as callers see them, the most successful first."""
    found = [_presented(work, sequence) for sequence in readable(work).values()]
    return sorted(found, key=lambda playbook: playbook.failures - playbook.successes)


def _presented(work: Work, sequence: ToolSequence) -> Playbook:
    return Playbook(
        id=sequence.memory_id,
        text=playbook_text(sequence.steps),
        steps=sequence.steps,
        successes=sequence.successes,
        failures=sequence.failures,
        offered=_is_sequence_offered(work, sequence) and is_safe(work, sequence),
        at=sequence.at,
    )


def is_safe(work: Work, sequence: ToolSequence) -> bool:
    """Tell whether a sequence is free of ways round a control, which an earlier release did not look for."""
    lessons = (lesson for tool in sequence.tools for lesson in learning.of_tool(work, tool))
    return not (any(map(controls.overrides, sequence.steps)) or any(map(learning.is_way_round, lessons)))


def working_calls(steps: Sequence[Step]) -> list[Step]:
    """Return the first successful call of each tool, or nothing if they are too few or too many for a playbook."""
    calls: dict[str, Step] = {}
    for step in steps:
        if step.outcome is Outcome.SUCCESS and not _is_note_to_self(step):
            calls.setdefault(step.tool, step)
    return list(calls.values()) if 2 <= len(calls) <= _MOST_STEPS else []


def parameterised(steps: Sequence[Step]) -> tuple[str, ...]:
    """Write each working call with its arguments' names, and the earlier step that supplied each."""
    said = "\n".join(step.text for step in steps if step.role == "user")
    calls = working_calls(steps)
    written = []
    for index, call in enumerate(calls):
        names = [_parameter(name, value, calls[:index], said) for name, value in call.arguments.items()]
        shown = names[:_MOST_ARGUMENTS] + ["…"] * (len(names) > _MOST_ARGUMENTS)
        written.append(f"{call.tool}({', '.join(shown)})")
    return tuple(written)


def playbook_text(steps: Sequence[str]) -> str:
    """Write the playbook as a prompt shows it."""
    return f"Steps that have worked for this kind of task: {', then '.join(steps)}."


def success_rate(successes: int, failures: int) -> float:
    """Return the chance of another success, which one result does not make certain."""
    return (successes + 1) / (successes + failures + 2)


def is_offered(successes: int, failures: int, policy: LearningPolicy, *, vouched: bool) -> bool:
    """Tell whether a playbook has earned a place in prompts. `vouched` means that the caller reported a success."""
    enough = successes >= (1 if vouched else policy.playbook_successes)
    return enough and successes / (successes + failures) >= policy.playbook_rate


def _counted(sequence: ToolSequence, succeeded: bool, change: int) -> ToolSequence:
    name = "successes" if succeeded else "failures"
    return sequence.but(**{name: getattr(sequence, name) + change})


def _is_sequence_offered(work: Work, sequence: ToolSequence) -> bool:
    return is_offered(sequence.successes, sequence.failures, work.policy.learning, vouched=sequence.vouched)


def _save(work: Work, key: str, sequence: ToolSequence) -> None:
    record = work.tx.memories.get(sequence.memory_id) if sequence.memory_id else None
    offered = _is_sequence_offered(work, sequence)
    if offered and record is None:
        text = playbook_text(sequence.steps)
        record = derive(
            work,
            Form.PLAYBOOK,
            text,
            Source.TOOL,
            Entry((keys.PLAYBOOK,)),
            quoted="\n".join(sequence.steps),
            kind=Kind.PROCEDURAL,
        )
    if record:
        rate = success_rate(sequence.successes, sequence.failures)
        work.tx.memories.save(record.but(confidence=rate, expires=None if offered else work.now))
        work.tx.documents.put(SEQUENCES, key, sequence.but(memory_id=record.id), sources=[record.id])
    elif sequence.successes or sequence.failures:
        work.tx.documents.put(SEQUENCES, key, sequence)
    else:
        work.tx.documents.delete(SEQUENCES, key)


def _parameter(name: str, value: object, earlier: Sequence[Step], said: str) -> str:
    scalars = [leaf for _, leaf in leaves(value) if len(spelled(leaf)) > 2 and not holds(said, leaf)]
    supplier = next((call.tool for call in earlier if scalars and holds(call.text, scalars[0])), None)
    return f"{name} from {supplier}" if supplier else name


def _is_note_to_self(step: Step) -> bool:
    """Tell whether a call takes only prose and returns nothing, which is the model thinking aloud."""
    values = list(step.arguments.values())
    return not step.text.strip() and len(values) == 1 and len(str(values[0]).split()) >= _PROSE_WORDS
