"""Turn the calls of a task into steps without values, and decide whether they are worth offering."""

from collections.abc import Sequence

from wdma_core.feedback.tasks import Step
from wdma_core.policy.learning import LearningPolicy
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import holds, leaves, spelled

_MOST_STEPS = 8
_MOST_ARGUMENTS = 6
_PROSE_WORDS = 12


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
    """Whether a playbook has earned a place in prompts. `vouched` means that the caller reported a success."""
    enough = successes >= (1 if vouched else policy.playbook_successes)
    return enough and successes / (successes + failures) >= policy.playbook_rate


def _parameter(name: str, value: object, earlier: Sequence[Step], said: str) -> str:
    scalars = [leaf for _, leaf in leaves(value) if len(spelled(leaf)) > 2 and not holds(said, leaf)]
    supplier = next((call.tool for call in earlier if scalars and holds(call.text, scalars[0])), None)
    return f"{name} from {supplier}" if supplier else name


def _is_note_to_self(step: Step) -> bool:
    """A call that takes only prose and returns nothing is the model thinking aloud."""
    values = list(step.arguments.values())
    return not step.text.strip() and len(values) == 1 and len(str(values[0]).split()) >= _PROSE_WORDS
