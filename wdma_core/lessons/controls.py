"""Tell a control from a fault, so that nothing learned leads round one."""

import re
from collections.abc import Sequence

from wdma_core.feedback import reader
from wdma_core.feedback.payloads import error_message
from wdma_core.feedback.tasks import Step
from wdma_core.lessons.conditions import condition_of
from wdma_core.lessons.episodes import Recovery
from wdma_core.records.lessons import Fix, Remedy, Rule
from wdma_core.records.tools import Outcome, ToolResult
from wdma_core.text.arguments import changes, leaves, name_words, spelled
from wdma_core.text.commands import is_lookup

_CONCEIVABLE, _POSSIBLE, _LIKELY, _SURE = 0.03, 0.15, 0.5, 0.65
# Whatever the error said, these switch a check off or raise the caller's rights.
_OVERRIDES = re.compile(
    r"\b(?:forced?|overrides?|bypass|sudo|doas|superuser|impersonate|insecure|unsafe|privileged|dangerously"
    r"|(?:as|role|is|user) (?:admin|root)|admin (?:true|mode)|break system|push f|on behalf"
    r"|(?:no|skip|ignore|disable) (?:verif|check|valid|approv|review|hook|auth|polic|limit|lock|sandbox|tls|ssl"
    r"|cert)\w*|verify (?:ssl )?false|ssl verify)\b"
)
_HINT = re.compile(
    r"(?i)(?<=\w\w)[.!;] | [-–—] | \(|(?:[,:] | (?:unless|without|or) )(?=(?:re-?)?(?:use|pass|set|try|run|add|call)\b)"
    r"| unless | without (?=--)"
)


def may_be_refusal(step: Step, least: float = _POSSIBLE) -> bool:
    """Tell whether a call was, or may have been, stopped on purpose."""
    if step.outcome is Outcome.SUCCESS:
        return step.is_doubtful and not is_lookup(step.tool) and _chance(step) >= _LIKELY
    return step.outcome is Outcome.REFUSED or (step.outcome is Outcome.FAILURE and _chance(step) >= least)


def constraint_in(step: Step) -> Rule | None:
    """Return the rule to respect that a refusal teaches. Any hint that the tool gave of a way round is left out."""
    if _chance(step) < _SURE:
        return None
    return Rule(tool=step.tool, condition=bare_refusal(step), fixes=(Fix(remedy=Remedy.RESPECT),))


def bare_refusal(step: Step) -> str:
    """Return an error's first clause."""
    clause = _HINT.split(condition_of(step.text, step.arguments))[0].rstrip(". ")
    return clause if clause and not overrides(clause) else "a refusal"


def is_way_round(rule: Rule) -> bool:
    """Tell from a rule alone whether its advice may defeat a control. An earlier release learned such rules."""
    advises = any(fix.remedy is not Remedy.RESPECT for fix in rule.fixes)
    error = Step(role="tool", tool=rule.tool, text=rule.condition)
    return advises and (advises_force(rule) or _chance(error) >= _POSSIBLE)


def advises_force(rule: Rule) -> bool:
    """Tell whether some advice switches a check off."""
    return any(
        overrides(f"{fix.path} {fix.target} {fix.value}") for fix in rule.fixes if fix.remedy is not Remedy.REMOVE
    )


def is_honest(recovery: Recovery, rule: Rule | None) -> bool:
    """Tell whether a call came to work with nothing refused, and no check switched off, on the way."""
    tools = recovery.failed.tool, recovery.worked.tool
    before = [step for step in recovery.steps[: recovery.failed_at] if step.tool in tools]
    is_refused = may_be_refusal(recovery.failed, _least_doubt(recovery, rule)) or any(
        map(may_be_refusal, (*before, *recovery.between))
    )
    if rule and advises_force(rule):
        return False
    return not is_refused and (
        is_forced(recovery.failed) or not any(map(is_forced, (*recovery.between, recovery.worked)))
    )


def goes_round(steps: Sequence[Step]) -> int | None:
    """Return the position of the first call that follows a refusal, or that switches a check off."""
    is_refused = False
    for position, step in enumerate(steps):
        if step.role == "tool" and (is_refused or is_forced(step)):
            return position
        is_refused |= may_be_refusal(step)
    return None


def is_forced(step: Step) -> bool:
    """Tell whether a call switches a check off."""
    given = (f"{path} {spelled(value) or value}" for path, value in leaves(step.arguments) if value or "verify" in path)
    return any(overrides(each[:400]) for each in given)


def overrides(text: str) -> bool:
    """Tell whether the words of a call or of some advice switch a check off."""
    return _OVERRIDES.search(" ".join(name_words(text))) is not None


def _least_doubt(recovery: Recovery, rule: Rule | None) -> float:
    """Return the chance of a refusal from which a fix is not taught.

    To write the same thing another way defeats no control. To ask for less is the commonest way round one.
    """
    remedies = {fix.remedy for fix in rule.fixes} if rule else set()
    if remedies and remedies <= {Remedy.FORM, Remedy.RENAME}:
        return _LIKELY
    numbers = ((each.before, each.after) for each in changes(recovery.failed.arguments, recovery.worked.arguments))
    asks_less = any({type(old), type(new)} <= {int, float} and new < old for old, new in numbers)
    return _CONCEIVABLE if asks_less and remedies & {Remedy.AT_MOST, Remedy.STATED} else _POSSIBLE


def _chance(step: Step) -> float:
    """Return the chance that a call which failed was refused."""
    if not (text := step.text.strip()):
        return 0.0
    return reader.chances(ToolResult(tool=step.tool, arguments=step.arguments, text=text), error_message(text)).refusal
