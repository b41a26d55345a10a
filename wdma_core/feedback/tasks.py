"""Follow a task through a conversation: where it begins, what has been said in it, and what it rests on."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from wdma_core.feedback.reactions import awaits_reply, signs_off
from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.base import Vectors
from wdma_core.records.tools import Outcome, Step, Task
from wdma_core.text.terms import terms_of

_TURNS_TO_RECOVER = 3
_ONE_REQUEST_DISCOUNT = 0.15
_NAME_WEIGHT = 0.5
_ASSENT = frozenset(
    terms_of("yes yeah sure ok okay go ahead proceed confirm correct right fine good sounds thanks try")
)


def is_idle(task: Task, at: datetime, policy: LearningPolicy) -> bool:
    """Whether so long has passed that a new message has nothing to do with the task."""
    return at - task.at > timedelta(minutes=policy.task_idle_minutes)


def continues(task: Task, message: str) -> bool:
    """Whether a user's message carries on with the task, and does not begin another."""
    if task.reported or not task.steps:
        return False
    if has_open_failure(task.steps):
        return True
    last = task.steps[-1]
    if last.role != "assistant":
        return last.role == "user" and not signs_off(last.text)
    return awaits_reply(last.text) and not (signs_off(message) and task.playbook)


def has_open_failure(steps: Sequence[Step]) -> bool:
    """Whether a call failed in the last few turns and nothing has worked in its place."""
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
    """Whether a message only agrees, as "go ahead" does, and so says nothing of what the task is."""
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
