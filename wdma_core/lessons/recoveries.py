"""Find the rejected calls that a successful one makes good."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wdma_core.feedback.tasks import Step, this_turn
from wdma_core.feedback.tool_results import is_throttled
from wdma_core.lessons import commands
from wdma_core.lessons.conditions import condition_of, plain_error, signature
from wdma_core.lessons.episodes import Recovery
from wdma_core.lessons.fixes import stands_in
from wdma_core.lessons.rules import is_vague, rule_from
from wdma_core.records.lessons import Fix, Remedy, Rule
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import changes, implicated
from wdma_core.text.commands import is_lookup

_CLEARLY_BETTER, _MORE_LIKELY_FAILED = 0.2, 0.5


class Resolution(NamedTuple):
    """Open failures of one kind, or a correction, that the latest call closes."""

    settles: tuple[int, ...]
    """Their positions among the steps. The first is where the episode starts."""
    recovery: Recovery
    rule: Rule | None


def resolutions(steps: tuple[Step, ...]) -> list[Resolution]:
    """Return what the last step, a successful call, resolves. One fault met several times is resolved once."""
    return [*_failures_resolved(steps), *_correction_resolved(steps)]


def substitutions(steps: tuple[Step, ...]) -> Iterator[Resolution]:
    """Yield the open failures of a turn that has ended, whose job another tool or command did.

    Until the end, such a call may as well be a preparation for trying again.
    """
    start = len(steps) - len(this_turn(steps))
    for end in reversed(range(start, len(steps))):
        if steps[end].outcome is not Outcome.SUCCESS:
            continue
        for attempts, recovery in _open_faults(steps[: end + 1]):
            failed = recovery.failed
            if recovery.failed_at < start or any(each.settled for each in (steps[n] for n in attempts)):
                continue
            if commands.command_of(failed):
                rule = rule_from(recovery) if commands.stands_in(recovery) else None
            elif stands_in(recovery) and all(step.tool != failed.tool for step in steps[attempts[-1] + 1 :]):
                fix = Fix(remedy=Remedy.OTHER_TOOL, target=recovery.worked.tool)
                rule = Rule(tool=failed.tool, condition=condition_of(failed.text, failed.arguments), fixes=(fix,))
            else:
                continue
            if rule and _shows_failure(steps[recovery.failed_at], recovery.worked, rule):
                steps = tuple(step.but(settled=True) if n in attempts else step for n, step in enumerate(steps))
                yield Resolution(attempts, recovery, rule)


def _failures_resolved(steps: tuple[Step, ...]) -> Iterator[Resolution]:
    worked = steps[-1]
    for attempts, recovery in _open_faults(steps):
        is_same_tool = recovery.failed.tool == worked.tool
        if is_same_tool and commands.command_of(worked) and not commands.is_same_job(recovery):
            continue
        rule = rule_from(recovery) if is_same_tool or not commands.command_of(recovery.failed) else None
        if (rule or is_same_tool) and _shows_failure(steps[recovery.failed_at], worked, rule):
            yield Resolution(attempts, recovery, rule)


def _open_faults(steps: tuple[Step, ...]) -> Iterator[tuple[tuple[int, ...], Recovery]]:
    """Yield the attempts that met each open fault, and the way from the nearest of them to the last step."""
    worked = steps[-1]
    faults: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, step in enumerate(steps):
        if _may_have_failed(step) and not step.settled and step.batch < worked.batch:
            faults[step.tool, signature(condition_of(step.text, step.arguments))].append(index)
    for attempts in faults.values():
        nearest = min(reversed(attempts), key=lambda index: len(changes(steps[index].arguments, worked.arguments)))
        seen = tuple(step.but(outcome=Outcome.FAILURE) if n in attempts else step for n, step in enumerate(steps))
        complaint = plain_error(steps[nearest].text)
        yield tuple(attempts), Recovery(steps=seen, failed_at=nearest, worked_at=len(steps) - 1, complaint=complaint)


def _may_have_failed(step: Step) -> bool:
    if step.outcome is Outcome.UNAVAILABLE:  # A command that hangs or finds no server can be mended.
        return bool(commands.command_of(step)) and not is_throttled(step.text)
    return step.outcome is Outcome.FAILURE or step.is_doubtful


def _shows_failure(earlier: Step, worked: Step, rule: Rule | None) -> bool:
    """Tell whether a call did fail. A doubtful one did if it was put right, and the new result reads better."""
    if earlier.outcome is not Outcome.SUCCESS:
        return True
    # What a look-up finds may sound like anything, so it must at least speak of the call.
    is_about_call = not is_lookup(earlier.tool) or bool(implicated(earlier.text, earlier.arguments))
    is_put_right = (rule is not None and not is_vague(rule)) or (earlier.doubt >= _MORE_LIKELY_FAILED and is_about_call)
    return is_put_right and (worked.tool != earlier.tool or worked.doubt <= earlier.doubt - _CLEARLY_BETTER)


def _correction_resolved(steps: tuple[Step, ...]) -> Iterator[Resolution]:
    """Yield the recovery where the user rejected an answer and the tool was called with other arguments."""
    worked = steps[-1]
    turns = [index for index, step in enumerate(steps) if step.role == "user"]
    if len(turns) < 2 or not steps[turns[-1]].corrects or steps[turns[-1]].settled:
        return
    for index in reversed(range(turns[-2], turns[-1])):
        earlier = steps[index]
        if earlier.tool == worked.tool and earlier.outcome is Outcome.SUCCESS:
            if changes(earlier.arguments, worked.arguments) and not commands.command_of(worked):
                complaint = steps[turns[-1]].text
                recovery = Recovery(
                    steps=steps, failed_at=index, worked_at=len(steps) - 1, complaint=complaint, by_user=True
                )
                yield Resolution((turns[-1],), recovery, rule_from(recovery))
            return
