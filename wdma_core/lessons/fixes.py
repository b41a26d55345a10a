"""Work out what turned a failed call into a working one."""

import json
import math
import re
from collections.abc import Container, Sequence
from itertools import takewhile
from typing import Any

from wdma_core.feedback.tasks import Step
from wdma_core.lessons.conditions import condition_of, stated_bounds
from wdma_core.lessons.episodes import Recovery
from wdma_core.lessons.forms import spelling_form, telling_form
from wdma_core.records.lessons import Fix, Remedy
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import (
    ABSENT,
    Change,
    changes,
    general,
    holds,
    implicated,
    last_name,
    leaves,
    name_words,
    named_share,
    spelled,
    values_at,
)
from wdma_core.text.commands import is_lookup

_MOST_FIXES, _FEW_CHANGES, _EXPRESSION_WORDS = 3, 2, 3
_FACTORS = (60, 100, 1000, 1024, 3600)
_SETTING = re.compile(r"[^\W\d][^\W\d]{0,19}(?:[ _/-][^\W\d]{1,19}){0,2}(?:-?\d{1,2})?")
_AFFIX = re.compile(r"[^\d\s,]{1,16}")  # what follows the comma of "Lisbon,PT" belongs to that value alone
_LABELLED = re.compile(r"([A-Za-z][A-Za-z_]{1,24})[_-]\w{0,4}\d\w{0,40}")
_PERSONAL = re.compile(
    r"\b(?:id|name|user|username|customer|patient|email|address|city|street|recipient|to|owner|password|token|query"
    r"|text|message|body|title|day|date|time|location|origin|destination)\b"
)
_DESTRUCTIVE = re.compile(r"\b(?:cancel|charge|delete|drop|kill|pay|purge|refund|remove|reset|send|transfer|wipe)\b")
_TOO_MANY = re.compile(r"(?i)many|large|long|limit|max|exceed|at most|more than|only|batch|size|duplicate")
_TOO_EARLY = re.compile(r"(?i)\b(?:first|before|until|yet)\b")
_GONE = re.compile(r"(?i)deprecated|no longer|removed|retired|instead|not a valid tool|unknown tool|tool \S+ not found")


def fixes_in(recovery: Recovery) -> tuple[Fix, ...]:
    """Return what made the difference. Nothing, when the later call was a plain retry or another job altogether."""
    failed, worked = recovery.failed, recovery.worked
    if failed.tool != worked.tool:
        return _other_tool(recovery)
    differences = changes(failed.arguments, worked.arguments)
    if not differences:
        return () if recovery.by_user else _prerequisite(recovery)
    if renamed := _renamed(differences):
        return renamed
    found = [_fix(change, recovery) for change in relevant_changes(recovery)]
    telling = [fix for fix in found if fix.remedy is not Remedy.OTHER_VALUE]
    if decisive := [fix for fix in telling if fix.remedy is Remedy.TOTAL]:
        return (decisive[0],)
    kept_something = len(differences) < len(list(leaves(worked.arguments)))
    at_once = all(step.role == "tool" for step in recovery.between)
    vague = found[:1] if (kept_something or at_once) and not recovery.by_user else []
    first = [] if recovery.by_user else _prepared(recovery, {fix.target for fix in telling})
    return tuple(dict.fromkeys([*first, *(telling or vague)]))[:_MOST_FIXES]


def stands_in(recovery: Recovery) -> bool:
    """Tell whether another tool did the failed one's job: it is of the same sort, and was given the same thing."""
    failed, worked = recovery.failed, recovery.worked
    if failed.tool == worked.tool or (_destroys(worked.tool) and not _destroys(failed.tool)):
        return False
    is_named = holds(recovery.complaint, worked.tool)
    things = [
        {word.removesuffix("s") for word in name_words(step.tool) if not is_lookup(word)} for step in (failed, worked)
    ]
    is_akin = bool(things[0] & things[1]) or named_share(recovery.complaint, worked.tool) > 0
    is_same_sort = is_lookup(failed.tool) or not is_lookup(worked.tool)
    is_like = is_akin and is_same_sort and _share_a_value(failed, worked)
    return (is_named or is_like) and not _TOO_EARLY.search(recovery.complaint)


def relevant_changes(recovery: Recovery) -> list[Change]:
    """Return the differences that answer the complaint, leaving out what changed for other reasons."""
    failed = recovery.failed
    differences = changes(failed.arguments, recovery.worked.arguments)
    for attempt in recovery.between:  # An attempt that got past this error shows which changes were enough.
        if attempt.tool == failed.tool and attempt.outcome is Outcome.FAILURE and not _same_fault(attempt, failed):
            tried = {change.path for change in changes(failed.arguments, attempt.arguments)}
            differences = [change for change in differences if change.path in tried] or differences
            break
    blamed = implicated(recovery.complaint, failed.arguments)
    quoted = [change for change in differences if change.path in blamed]
    named = [
        change
        for change in differences
        if named_share(recovery.complaint, change.path) == 1 or holds(recovery.complaint, change.after)
    ]
    sums = [change for change in differences if _adds_up(change, recovery)]
    if sums:
        return sums
    siblings = [change for change in differences if any(_root(change.path) == _root(path) for path in blamed)]
    answering = [*quoted, *(change for change in named if change not in quoted)] if quoted else siblings or named
    if answering and all(change.after is ABSENT for change in answering):  # something may have taken their place
        answering = [*(change for change in differences if change.before is ABSENT), *answering]
    is_same_job = len(differences) <= _FEW_CHANGES or _share_a_value(failed, recovery.worked)
    is_reshaped = all(ABSENT in (change.before, change.after) for change in differences)
    return answering or (differences if is_same_job or is_reshaped else [])


def _same_fault(one: Step, other: Step) -> bool:
    return condition_of(one.text, one.arguments) == condition_of(other.text, other.arguments)


def _root(path: str) -> str:
    return re.split(r"[.\[]", path)[0]


def _other_tool(recovery: Recovery) -> tuple[Fix, ...]:
    complaint = recovery.complaint
    same_job = _share_a_value(recovery.failed, recovery.worked) or holds(complaint, recovery.worked.tool)
    return (Fix(remedy=Remedy.OTHER_TOOL, target=recovery.worked.tool),) if same_job and _GONE.search(complaint) else ()


def _share_a_value(one: Step, other: Step) -> bool:
    values = [{spelled(value) for _, value in leaves(step.arguments)} for step in (one, other)]
    return bool(values[0] & values[1] - {""})


def _prerequisite(recovery: Recovery) -> tuple[Fix, ...]:
    """Find the calls that must come first: those that the error hints at, or else those that changed something."""
    tool, complaint = recovery.failed.tool, recovery.complaint
    others = [step.tool for step in recovery.between if step.outcome is Outcome.SUCCESS and step.tool != tool]
    named = [other for other in others if named_share(complaint, other) > 0]
    acting = [other for other in others if not is_lookup(other) and (other in named or not _destroys(other))]
    candidates = [other for other in acting if other in named] or acting or named
    return tuple(Fix(remedy=Remedy.CALL_FIRST, target=each) for each in dict.fromkeys(candidates))[-_FEW_CHANGES:]


def _prepared(recovery: Recovery, advised: Container[str]) -> list[Fix]:
    """Find a call before the changed one that acted on the same thing, in the same turn, or that the error names."""
    failed = recovery.failed
    return [
        Fix(remedy=Remedy.CALL_FIRST, target=step.tool)
        for step in takewhile(lambda step: step.role == "tool", recovery.between)
        if step.outcome is Outcome.SUCCESS and step.tool != failed.tool and step.tool not in advised
        if not (is_lookup(step.tool) or _destroys(step.tool))
        if _share_a_value(failed, step) or named_share(recovery.complaint, step.tool) == 1
    ][-1:]


def _renamed(differences: Sequence[Change]) -> tuple[Fix, ...]:
    return tuple(
        Fix(remedy=Remedy.RENAME, path=general(dropped.path), target=general(added.path))
        for dropped in differences
        for added in differences
        if dropped.after is ABSENT and not dropped.path.endswith("]")
        if added.before is ABSENT and added.after == dropped.before
    )[:_MOST_FIXES]


def _fix(change: Change, recovery: Recovery) -> Fix:
    path = general(change.path)
    if change.before is ABSENT or change.after is ABSENT or change.before is None:
        return _presence(change, path, recovery)
    if _is_number(change.before) and _is_number(change.after):
        return _quantity(change, path, recovery)
    return (
        _respelled(change, path)
        or _looked_up(change, path, recovery)
        or _reformed(change, path, recovery)
        or _chosen(change, path, recovery)
        or _reworded(change, path, recovery)
        or Fix(remedy=Remedy.OTHER_VALUE, path=path)
    )


def _presence(change: Change, path: str, recovery: Recovery) -> Fix:
    if path.endswith("[]"):
        if change.before is ABSENT:
            return Fix(remedy=Remedy.ADD_ENTRY, path=path[:-2])
        if not _TOO_MANY.search(recovery.complaint):
            return Fix(remedy=Remedy.OTHER_VALUE, path=path[:-2])
        size = max(map(len, values_at(recovery.worked.arguments, path[:-2])), default=0)
        limit = min((bound for bound in stated_bounds(recovery.complaint) if bound >= size), default=None)
        return Fix(remedy=Remedy.FEWER, path=path[:-2], value=spelled(limit))
    if change.after is ABSENT:
        return Fix(remedy=Remedy.REMOVE, path=path)
    setting = _setting(change.after, path)
    looked_up = None if setting else _looked_up(change, path, recovery)
    return looked_up or Fix(remedy=Remedy.ADD, path=path, value=setting)


def _quantity(change: Change, path: str, recovery: Recovery) -> Fix:
    before, after = change.before, change.after
    if _adds_up(change, recovery):
        return Fix(remedy=Remedy.TOTAL if "[]" in path else Remedy.STATED, path=path)
    bounds = [bound for bound in stated_bounds(recovery.complaint) if bound != before]
    if crossed := [bound for bound in bounds if min(before, after) <= bound <= max(before, after)]:
        lower = after < before
        limit = spelled(max(crossed) if lower else min(crossed))
        return Fix(remedy=Remedy.AT_MOST if lower else Remedy.AT_LEAST, path=path, value=limit)
    for factor in _FACTORS:
        if math.isclose(after, before * factor) or math.isclose(after * factor, before):
            operation = "multiplied" if after > before else "divided"
            return Fix(remedy=Remedy.SCALE, path=path, target=f"{operation} by {factor}")
    if isinstance(after, int) and before != int(before) and abs(after - before) < 1:
        return Fix(remedy=Remedy.FORM, path=path, target="as a whole number")
    return _looked_up(change, path, recovery) or Fix(
        remedy=Remedy.AT_MOST if after < before else Remedy.AT_LEAST, path=path
    )


def _adds_up(change: Change, recovery: Recovery) -> bool:
    """Tell whether the values at this path now come to a figure that the error gave, and that is not a limit."""
    values = values_at(recovery.worked.arguments, general(change.path))
    if recovery.by_user or not values or not all(map(_is_number, values)) or change.after is ABSENT:
        return False
    total = round(sum(values), 6)
    return holds(recovery.complaint, total) and total not in stated_bounds(recovery.complaint)


def _respelled(change: Change, path: str) -> Fix | None:
    before, after = spelled(change.before), spelled(change.after)
    telling = telling_form(change.before, change.after)
    if telling in (None, "as a string") and (affixed := _affixed(before, after, path)):
        return affixed
    spelling = spelling_form(change.before, change.after)
    form = telling or spelling
    return Fix(remedy=Remedy.FORM, path=path, target=form) if form and (spelling or before == after != "") else None


def _affixed(before: str, after: str, path: str) -> Fix | None:
    for remedy, longer, affix in (
        (Remedy.PREFIX, after, after.removesuffix(before)),
        (Remedy.SUFFIX, after, after.removeprefix(before)),
        (Remedy.UNPREFIX, before, before.removesuffix(after)),
    ):
        if affix != longer and _AFFIX.fullmatch(affix) and (not affix.isalpha() or re.search(r"\d", longer)):
            return Fix(remedy=remedy, path=path, value=affix)
    return None


def _looked_up(change: Change, path: str, recovery: Recovery) -> Fix | None:
    """Find that the value which worked came from another tool, where the failed one was a guess or stale."""
    if len(spelled(change.after)) < (3 if isinstance(change.after, str) else 4):
        return None
    lookups = [
        (index, step)
        for index, step in enumerate(recovery.steps[: recovery.worked_at])
        if step.outcome is Outcome.SUCCESS and step.tool != recovery.failed.tool and not _destroys(step.tool)
    ]
    guessed = not any(holds(step.text, change.before) for index, step in lookups if index < recovery.failed_at)
    for index, step in sorted(lookups, key=lambda lookup: lookup[0] < recovery.failed_at):
        asked = [value for _, value in leaves(step.arguments)]
        if holds(step.text, change.after) and change.after not in asked:
            refreshed = index > recovery.failed_at and not holds(step.text, change.before)
            if guessed or refreshed or change.before in asked:
                return Fix(remedy=Remedy.LOOK_UP, path=path, target=step.tool)
    return None


def _destroys(tool: str) -> bool:
    """Tell whether it would be reckless to advise calling this tool on a mere coincidence."""
    return _DESTRUCTIVE.search(" ".join(name_words(tool))) is not None


def _reformed(change: Change, path: str, recovery: Recovery) -> Fix | None:
    before, after = change.before, change.after
    if form := telling_form(before, after):
        return Fix(remedy=Remedy.FORM, path=path, target=form)
    if isinstance(before, str) and isinstance(after, str):
        limits = [bound for bound in stated_bounds(recovery.complaint) if len(after) <= bound < len(before)]
        if limits or (len(after) < len(before) and re.search(r"(?i)too long", recovery.complaint)):
            return Fix(remedy=Remedy.SHORTEN, path=path, value=spelled(min(limits, default=None)))
    return None


def _chosen(change: Change, path: str, recovery: Recovery) -> Fix | None:
    """Find that one of a few fixed options replaced another, or an id of one sort an id of another."""
    old, new = _LABELLED.fullmatch(spelled(change.before)), _LABELLED.fullmatch(spelled(change.after))
    if old and new and old[1] != new[1] and set(name_words(old[1])) <= set(name_words(_unquoted(recovery))):
        return Fix(remedy=Remedy.SORT, path=path, value=new[1], rejected=old[1])
    rejected, value = _setting(change.before, path), _setting(change.after, path)
    if rejected and value and (holds(recovery.complaint.lower(), value.lower()) or not value.istitle()):
        return Fix(remedy=Remedy.CHOOSE, path=path, value=value, rejected=rejected)
    return None


def _reworded(change: Change, path: str, recovery: Recovery) -> Fix | None:
    """Find the one word of an address or an expression that was replaced, where the error gave the new one."""
    old, new = (re.findall(r"\w+", spelled(value)) for value in (change.before, change.after))
    if len(old) != len(new) or len(old) < _EXPRESSION_WORDS or _is_personal(path) or recovery.by_user:
        return None
    replaced = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
    if len(replaced) == 1 and _SETTING.fullmatch(word := replaced[0][1]) and holds(recovery.complaint, word):
        return Fix(remedy=Remedy.WRITE, path=path, value=word, rejected=replaced[0][0])
    return None


def _unquoted(recovery: Recovery) -> str:
    return condition_of(recovery.complaint, recovery.failed.arguments)


def _setting(value: Any, path: str) -> str:
    """Spell a value that looks like an option of the tool, and not like somebody's data."""
    if isinstance(value, bool):
        return json.dumps(value)
    return value if isinstance(value, str) and _SETTING.fullmatch(value) and not _is_personal(path) else ""


def _is_personal(path: str) -> bool:
    return _PERSONAL.search(" ".join(name_words(last_name(path)))) is not None


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e18
