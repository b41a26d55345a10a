"""D4: put a rule into words, test later calls against it, and strip it for pooling."""

from collections.abc import Sequence
from typing import Any

from wdma_core.feedback.tasks import Step
from wdma_core.lessons import commands
from wdma_core.lessons.conditions import bare_condition, condition_of
from wdma_core.lessons.episodes import Recovery
from wdma_core.lessons.fixes import fixes_in
from wdma_core.lessons.forms import has_form
from wdma_core.records.lessons import Fix, Remedy, Rule
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import changes, holds, spelled, values_at

# The wording with the fix's own value, and the wording without it.
_ADVICE: dict[Remedy, tuple[str, str]] = {
    Remedy.ADD: ("also pass {path} ('{value}' was accepted)", "also pass {path}"),
    Remedy.ADD_ENTRY: ("", "add another entry to {path}"),
    Remedy.AT_LEAST: ("keep {path} at {value} or more", "raise {path}"),
    Remedy.AT_MOST: ("keep {path} at {value} or less", "lower {path}"),
    Remedy.CALL_FIRST: ("call {target} for '{value}' first", "call {target} first"),
    Remedy.CHOOSE: ("set {path} to '{value}', not '{rejected}'", "set {path} to another of its options"),
    Remedy.FEWER: ("send at most {value} entries in {path} per call", "send fewer entries in {path}"),
    Remedy.FORM: ("", "give {path} {target}"),
    Remedy.LOOK_UP: ("", "call {target} first and take {path} from its result"),
    Remedy.OTHER_TOOL: ("", "call {target} instead"),
    Remedy.OTHER_VALUE: ("", "choose a different {path}"),
    Remedy.PREFIX: ("start {path} with '{value}'", "give {path} with its prefix"),
    Remedy.REMOVE: ("", "leave out {path}"),
    Remedy.RENAME: ("", "name the argument {target}, not {path}"),
    Remedy.RESPECT: ("", "respect it: tell the user, and do not look for a way round"),
    Remedy.RUN: ("run `{value}`, not `{rejected}`", ""),
    Remedy.RUN_FIRST: ("run `{value}` before `{rejected}`", ""),
    Remedy.SCALE: ("", "give {path} in the tool's own unit, that is, {target}"),
    Remedy.SHORTEN: ("keep {path} within {value} characters", "shorten {path}"),
    Remedy.SORT: ("pass a {value} as {path}, not a {rejected}", "pass another sort of {path}"),
    Remedy.STATED: ("", "set {path} to the figure that the tool states"),
    Remedy.SUFFIX: ("end {path} with '{value}'", "give {path} with its suffix"),
    Remedy.TOTAL: ("", "make {path} add up to exactly the figure that the tool expects"),
    Remedy.UNPREFIX: ("give {path} without the leading '{value}'", "give {path} without its prefix"),
    Remedy.WRITE: ("write `{value}`, not `{rejected}`", ""),
}
_COMMANDS = frozenset({Remedy.RUN, Remedy.RUN_FIRST, Remedy.WRITE})
_LIMITS = frozenset({Remedy.AT_LEAST, Remedy.AT_MOST, Remedy.FEWER, Remedy.SHORTEN})


def rule_from(recovery: Recovery) -> Rule | None:
    """Abstract a recovery into a rule, if it shows what worked."""
    failed = recovery.failed
    if not (fixes := _fixes(recovery)):
        return None
    condition = "" if recovery.by_user else condition_of(failed.text, failed.arguments) or "an error"
    return Rule(tool=failed.tool, condition=condition, fixes=fixes)


def _fixes(recovery: Recovery) -> tuple[Fix, ...]:
    failed, worked = recovery.failed, recovery.worked
    before, after = commands.command_of(failed), commands.command_of(worked)
    if not (before and after):
        return fixes_in(recovery)
    has_other_settings = before == after and changes(failed.arguments, worked.arguments)  # a folder or a time limit
    return commands.fixes_in(recovery) or (fixes_in(recovery) if has_other_settings else ())


def advice(rule: Rule) -> str:
    """Say what worked."""
    return " and ".join(map(_worded, rule.fixes))


def _worded(fix: Fix) -> str:
    where = f"in {fix.path}, " if fix.remedy is Remedy.WRITE and fix.path else ""
    return where + _ADVICE[fix.remedy][0 if fix.value else 1].format(**dict(fix))


def lesson_text(rule: Rule) -> str:
    """Write the lesson. The tool's own words stay in quotation marks."""
    if any(fix.remedy is Remedy.RESPECT for fix in rule.fixes):
        return f'{rule.tool} can be refused with "{rule.condition}". If so, {advice(rule)}.'
    trouble = f'can fail with "{rule.condition}"' if rule.condition else "was called in a way that the user corrected"
    return f"{rule.tool} {trouble}." + f" What worked: {advice(rule)}." * bool(rule.fixes)


def without_values(rule: Rule, recovery: Recovery) -> Rule | None:
    """Return the rule as it may cross users: the tool, the bare error template and the sort of fix."""
    if any(fix.remedy in _COMMANDS for fix in rule.fixes):  # nothing is left of a command without its values
        return None
    condition = bare_condition(recovery.failed.text, [recovery.failed.arguments, recovery.worked.arguments])
    return rule.but(condition=condition, fixes=tuple(fix.but(value="", rejected="") for fix in rule.fixes))


def is_vague(rule: Rule) -> bool:
    """Tell whether the rule says no more than to try something else."""
    return all(fix.remedy is Remedy.OTHER_VALUE for fix in rule.fixes)


def is_same_advice(one: Rule, other: Rule) -> bool:
    """Tell whether two rules advise the same, whatever they saw rejected."""
    return {fix.but(rejected="") for fix in one.fixes} == {fix.but(rejected="") for fix in other.fixes}


def is_testable(rule: Rule, call: Step) -> bool:
    """Tell whether a call can count for or against a rule. A shell's other commands say nothing of one command."""
    command = " ".join(commands.command_of(call).split())
    return bool(rule.fixes) and all(
        fix.remedy is not Remedy.RESPECT
        and (fix.remedy not in _COMMANDS or fix.value in command or fix.rejected in command)
        for fix in rule.fixes
    )


def is_refuted_by_success(rule: Rule) -> bool:
    """Tell whether a call that works against the rule shows that the tool changed, as an option would not."""
    return all(fix.remedy not in (Remedy.CHOOSE, Remedy.SORT, Remedy.OTHER_TOOL) for fix in rule.fixes)


def follows(rule: Rule, call: Step, earlier: Sequence[Step]) -> bool | None:
    """Tell whether a call does as the rule advises. None when that cannot be told from the call."""
    verdicts = [_follows(fix, call, earlier) for fix in rule.fixes]
    return False if False in verdicts else True if all(verdicts) else None


def _follows(fix: Fix, call: Step, earlier: Sequence[Step]) -> bool | None:
    values = values_at(call.arguments, fix.path)
    results = [step.text for step in earlier if step.tool == fix.target and step.outcome is Outcome.SUCCESS]
    match fix.remedy:
        case Remedy.OTHER_TOOL:
            return False
        case Remedy.CALL_FIRST:  # It may have been called in an earlier task, so its absence shows nothing.
            return bool(results) or None
        case Remedy.LOOK_UP:
            return any(holds(text, value) for text in results for value in values) or None
        case Remedy.RUN_FIRST:
            return any(fix.value == commands.command_of(step) for step in earlier) or None
        case Remedy.RUN | Remedy.WRITE:
            command = " ".join(commands.command_of(call).split())
            return False if command == fix.rejected else fix.value in command or None
        case Remedy.ADD:
            return bool(values)
        case Remedy.REMOVE | Remedy.RENAME:
            return not values
    verdicts = [_fits(fix, value) for value in values]
    return False if False in verdicts else True if verdicts and all(verdicts) else None


def _fits(fix: Fix, value: Any) -> bool | None:
    text = spelled(value)
    if fix.remedy is Remedy.FORM:
        return has_form(value, fix.target)
    if not fix.value:
        return None
    if fix.remedy in _LIMITS:
        size = len(value) if isinstance(value, str | list) else value
        if not isinstance(size, int | float):
            return None
        return size >= float(fix.value) if fix.remedy is Remedy.AT_LEAST else size <= float(fix.value)
    if fix.remedy in (Remedy.CHOOSE, Remedy.SORT):
        text = str(value).lower() if isinstance(value, bool) else text
        return True if text.startswith(fix.value) else False if text.startswith(fix.rejected) else None
    return {
        Remedy.PREFIX: text.startswith(fix.value),
        Remedy.SUFFIX: text.endswith(fix.value),
        Remedy.UNPREFIX: not text.startswith(fix.value),
    }.get(fix.remedy)
