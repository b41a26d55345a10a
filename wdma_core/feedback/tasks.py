"""Follow a task through a conversation: where it begins, what has been said in it, and what it rests on."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np

from wdma_core.feedback.reactions import awaits_reply, signs_off
from wdma_core.kernel.work import Work
from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.base import Frozen, Vectors
from wdma_core.records.tools import Outcome
from wdma_core.storage.documents import Collection
from wdma_core.text.quotes import Quotes
from wdma_core.text.terms import terms_of

_TURNS_TO_RECOVER = 3
_ONE_REQUEST_DISCOUNT = 0.15
_NAME_WEIGHT = 0.5
_DOUBTFUL = 0.25
_ASSENT = frozenset(
    terms_of("yes yeah sure ok okay go ahead proceed confirm correct right fine good sounds thanks try")
)
STEP_CHARACTERS = 4000


class Step(Frozen):
    """A message of a task. A tool's step holds both the call and its result."""

    role: Literal["user", "assistant", "tool"]
    text: str
    memory_id: str | None = None
    tool: str = ""
    arguments: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    outcome: Outcome | None = None
    doubt: float = 0.0
    """The chance that a success was none."""
    batch: int = 0
    """Calls made side by side share a batch, so none of them is a reaction to another."""
    drew_on: tuple[str, ...] = ()
    """The memories that gave this call or answer some of its words."""
    corrects: bool = False
    """Whether the user is rejecting the answer before."""
    key: str = ""
    """Names the episode that starts at a failure or a correction."""
    depth: int = 0
    """How far that episode is to be expanded."""
    settled: bool = False
    """Whether that episode has been learned from."""

    @property
    def is_doubtful(self) -> bool:
        """Whether it passed for a success, and may well have been none."""
        return self.doubt >= _DOUBTFUL


class Task(Frozen):
    """The latest task of one session, kept between calls."""

    at: datetime
    steps: tuple[Step, ...] = ()
    batch: int = 0
    shown: frozenset[str] = frozenset()
    """The memories in the prompts of this turn."""
    used: frozenset[str] = frozenset()
    """The memories credited in this turn."""
    blamed: frozenset[str] = frozenset()
    """The memories blamed in this turn."""
    tested: frozenset[str] = frozenset()
    """The lessons that this task has already counted for or against."""
    playbook: str | None = None
    """The playbook that this task is counted towards."""
    succeeded: bool = True
    """How it is counted there."""
    reported: bool = False
    """Whether the caller has said how it ended."""
    earlier: tuple[Step, ...] = ()
    """The outline of the tasks before it in its conversation, without their words."""
    course: str = ""
    """The key under which the turns of its conversation are kept."""


TASKS = Collection("tasks", Task)


def is_idle(task: Task, at: datetime, policy: LearningPolicy) -> bool:
    """Tell whether so long has passed that a new message has nothing to do with the task."""
    return at - task.at > timedelta(minutes=policy.task_idle_minutes)


def after(task: Task, at: datetime, policy: LearningPolicy) -> Task:
    """Begin the next task. Unless the last one was reported or left idle, it is of the same conversation."""
    if task.reported or is_idle(task, at, policy):
        return Task(at=at)
    outline = (Step(role=step.role, text="", memory_id=step.memory_id, tool=step.tool) for step in task.steps)
    return Task(at=at, earlier=(*task.earlier, *outline)[-policy.task_steps :], course=task.course)


def continues(task: Task, message: str) -> bool:
    """Tell whether a user's message carries on with the task, and does not begin another."""
    if task.reported or not task.steps:
        return False
    if has_open_failure(task.steps):
        return True
    last = task.steps[-1]
    if last.role != "assistant":
        return last.role == "user" and not signs_off(last.text)
    return awaits_reply(last.text) and not (signs_off(message) and task.playbook)


def has_open_failure(steps: Sequence[Step]) -> bool:
    """Tell whether a call failed in the last few turns and nothing has worked in its place."""
    turns, worked = 0, set()
    for step in reversed(steps):
        turns += step.role == "user"
        if turns >= _TURNS_TO_RECOVER:
            break
        if step.outcome is Outcome.SUCCESS:
            worked.add(step.tool)
        elif step.outcome is Outcome.FAILURE and not step.settled and step.tool not in worked:
            return True
    return False


def with_step(task: Task, step: Step, at: datetime, policy: LearningPolicy) -> Task:
    """Add a step. A long task keeps its opening request and its newest steps."""
    steps = (*task.steps, step)
    if len(steps) > policy.task_steps:
        steps = (steps[0], *steps[len(steps) - policy.task_steps + 1 :])
    return task.but(steps=steps, at=at)


def this_turn(steps: Sequence[Step]) -> Sequence[Step]:
    """Return the steps from the user's latest message on."""
    return steps[max((index for index, step in enumerate(steps) if step.role == "user"), default=0) :]


def is_assent(message: str) -> bool:
    """Tell whether a message only agrees, as "go ahead" does, and so says nothing of what the task is."""
    return _ASSENT.issuperset(terms_of(message))


def requests(steps: Sequence[Step]) -> list[str]:
    """Return the ids of the messages that say what the task is: the user's first and latest."""
    ids = [step.memory_id for step in steps if step.role == "user" and step.memory_id and not is_assent(step.text)]
    return list(dict.fromkeys(ids[:1] + ids[-1:]))


def likeness(asked: Sequence[Vectors], earlier: Sequence[Vectors], name: Vectors | None = None) -> float:
    """Return the best cosine of a task's requests with earlier ones of a kind, and the name of the tool they needed.

    Their sum cancels the wording and the people that each happens to have. One that is nearly the same also counts.
    """
    parts = [*earlier] if name is None else [*earlier, _NAME_WEIGHT * name]
    if not (parts and asked):
        return 0.0
    profile = np.sum(parts, axis=0)
    profile /= max(float(np.linalg.norm(profile)), 1e-9)
    cosines = [float(profile @ each) for each in asked]
    return max(cosines + [float(request @ each) - _ONE_REQUEST_DISCOUNT for request in earlier for each in asked])


def sources_of(steps: Sequence[Step]) -> list[str]:
    """Return every memory whose words may stand in the steps."""
    return list(dict.fromkeys(id for step in steps for id in (step.memory_id, *step.drew_on) if id))


def running(work: Work) -> Task | None:
    """Return the latest task of this handle's session, unless it has been left idle."""
    task = work.tx.documents.get(TASKS, key_of(work, work.scope.session))
    return task if task and task.steps and not is_idle(task, work.now, work.policy.learning) else None


def followed_up(work: Work, message: str) -> Task | None:
    """Return the task that a message belongs to, as it stood before. It has no steps if the message begins it."""
    if not (task := running(work)):
        return None
    last = task.steps[-1]
    if last.role == "user" and last.text == message[:STEP_CHARACTERS]:  # adapters store it before they recall
        return task.but(steps=task.steps[:-1])
    return task if continues(task, message) else after(task, work.now, work.policy.learning)


def clipped(output: str) -> str:
    """Cut a tool's output to the length of a step. An error often stands at the end."""
    half = STEP_CHARACTERS // 2
    return output if len(output) <= STEP_CHARACTERS else f"{output[:half]}\n{output[1 - half :]}"


def key_of(work: Work, session: str | None) -> str:
    """Return the key of a session's running task."""
    return work.digest(work.scope.agent, work.scope.project, session)


def repeat(steps: Sequence[Step], quotes: Quotes) -> bool:
    """Tell whether any step repeats what is being forgotten."""
    return any(quotes.are_in(step.model_dump(mode="json")) for step in steps)
