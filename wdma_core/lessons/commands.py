"""Work out what made a failed command, or some failed code, work."""

import re
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePosixPath

from wdma_core.feedback.tasks import Step
from wdma_core.lessons.episodes import Recovery
from wdma_core.records.lessons import Fix, Remedy
from wdma_core.records.tools import Outcome
from wdma_core.text.arguments import holds, leaves
from wdma_core.text.commands import (
    CODE_KEYS,
    command_in,
    error_line,
    is_lookup,
    only_looks,
    only_prints,
    parts_of,
    prepares,
)
from wdma_core.text.terms import terms_of

_SHOWN_WHOLE, _MOST_READ = 160, 400  # characters, and words
_MOST_EDITS, _MOST_PREPARATIONS = 2, 2
_MISSPELT, _SAME_CODE = 0.75, 0.6
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_UNKNOWN = re.compile(
    r"(?i)not an? |unknown|unrecogni[sz]ed|no such|missing|no (?:rule|match|module)|deprecated|invalid"
    r"|(?:not|n.t|unable to) (?:found|find|locate|match|exist|recogni[sz]ed)"
)
_PLACE_IN_FILE = re.compile(r"(?m)\.\w{1,5}(?::\d+:|\", line \d)|^\s+\d+:\d+\s")


def command_of(step: Step) -> str:
    """Return what a call asked a shell or a code runner to run, if it did."""
    found = command_in(step.tool, step.arguments)
    return found[1] if found else ""


def is_same_job(recovery: Recovery) -> bool:
    """Tell whether the command that worked does what the failed one was meant to."""
    before, after = command_of(recovery.failed), command_of(recovery.worked)
    if before == after or not after:
        return before == after
    if _is_code(recovery.failed):
        return SequenceMatcher(None, _tokens(before), _tokens(after), autojunk=False).ratio() >= _SAME_CODE
    return any(_does(each, _main_part(before), recovery.failed.text, after) for each in parts_of(after))


def stands_in(recovery: Recovery) -> bool:
    """Tell whether a quite different command did the job: one that the error gave, or one on the same things."""
    wanted, done = _main_part(command_of(recovery.failed)), _main_part(command_of(recovery.worked))
    if recovery.failed.tool != recovery.worked.tool or not done or done == wanted or _is_code(recovery.failed):
        return False
    if only_looks(done) != only_looks(wanted) or (prepares(done) and not prepares(wanted)):
        return False
    if _blames_the_file(recovery.failed.text):
        return False
    return (_is_other_subcommand if done[0] == wanted[0] else _is_other_program)(done, wanted, recovery)


def _is_other_program(done: list[str], wanted: list[str], recovery: Recovery) -> bool:
    is_missing = holds(recovery.complaint, wanted[0]) and _UNKNOWN.search(recovery.complaint) is not None
    return holds(recovery.failed.text, done[0]) or _share_kept(wanted[1:], done) >= (0.5 if is_missing else 1)


def _is_other_subcommand(done: list[str], wanted: list[str], recovery: Recovery) -> bool:
    error, seen = recovery.failed.text, "\n".join(step.text for step in (recovery.failed, *recovery.between))
    swapped = [(old, new) for old, new in zip(wanted, done, strict=False) if old != new]
    # The error quotes the old word, and the new one was read somewhere.
    is_corrected = (
        len(swapped) == 1 and holds("".join(_QUOTED.findall(error)), swapped[0][0]) and holds(seen, swapped[0][1])
    )
    is_hinted = _is_suggested(done, error) or (prepares(wanted) and holds(recovery.complaint, "".join(done[1:2])))
    return is_corrected or is_hinted or (done[1:2] != wanted[1:2] and _share_kept(wanted[2:], done) == 1)


def _share_kept(arguments: list[str], done: list[str]) -> float:
    """Return how much of what one command was given another was given too, options aside."""
    things = set(_tokens(" ".join(word for word in arguments if not word.startswith("-"))))
    return len(things.intersection(_tokens(" ".join(done[1:])))) / max(1, len(things))


def fixes_in(recovery: Recovery) -> tuple[Fix, ...]:
    """Return the command that worked, or those that had to come first. A plain retry has none."""
    before, after = command_of(recovery.failed), command_of(recovery.worked)
    first = _preparations(recovery, is_retry=before == after)
    fixes = tuple(Fix(remedy=Remedy.RUN_FIRST, value=each, rejected=after[:_SHOWN_WHOLE]) for each in first)
    return (fixes or _supplied(recovery)) if before == after else (*fixes, *_edits(before, after, recovery.complaint))


def _supplied(recovery: Recovery) -> tuple[Fix, ...]:
    """Find a call of another tool that made what the error said was missing."""
    return tuple(
        Fix(remedy=Remedy.CALL_FIRST, target=step.tool, value=value)
        for step in recovery.between
        if step.outcome is Outcome.SUCCESS and not (command_of(step) or is_lookup(step.tool))
        for _, value in leaves(step.arguments)
        if isinstance(value, str) and holds(recovery.complaint, value) and _UNKNOWN.search(recovery.complaint)
    )[:1]


def _edits(before: str, after: str, error: str) -> tuple[Fix, ...]:
    if max(len(before), len(after)) <= _SHOWN_WHOLE and "\n" not in before + after:
        return (Fix(remedy=Remedy.RUN, value=after, rejected=before),)
    old, new = before.split()[:_MOST_READ], after.split()[:_MOST_READ]
    edits = [
        (" ".join(old[group[0][1] : group[-1][2]]), " ".join(new[group[0][3] : group[-1][4]]))
        for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(1)
    ]
    if len(edits) > _MOST_EDITS:  # a rewrite, of which only what the error names can be the fix
        named = set(terms_of(error))
        edits = [edit for edit in edits if named.intersection(terms_of(" ".join(edit)))]
    short = (edit for edit in edits if max(map(len, edit)) <= _SHOWN_WHOLE)
    return tuple(Fix(remedy=Remedy.WRITE, value=right, rejected=wrong) for wrong, right in short)[:_MOST_EDITS]


def _is_code(step: Step) -> bool:
    key, text = command_in(step.tool, step.arguments) or ("", "")
    return key in CODE_KEYS or (key != "commands" and text.count("\n") > 1)


def _main_part(command: str) -> list[str]:
    """Return the words of the simple command that a line is run for."""
    parts = parts_of(command) or [[command]]
    return next((words for words in reversed(parts) if not only_looks(words)), parts[-1]) if command else []


def _blames_the_file(error: str) -> bool:
    """Tell whether an error is at a place in a file, so that another program would not mend it."""
    return _PLACE_IN_FILE.search(error) is not None and _UNKNOWN.search(error_line(error)) is None


def _is_suggested(words: list[str], error: str) -> bool:
    return len(words) > 1 and holds(error, " ".join(words[:2]))


def _does(done: list[str], wanted: list[str], error: str, line: str) -> bool:
    differing = [pair for pair in zip(wanted[:2], done[:2], strict=False) if pair[0] != pair[1]]
    is_misspelt = len(differing) == 1 and _alike(*([word] for word in differing[0]))
    if any(test(done) and not test(wanted) for test in (only_looks, prepares)) and not is_misspelt:
        return False
    if done[0] == wanted[0]:
        # Options and their values may change. An operand may only be respelt, or swapped if it was not known.
        # What stands in quotation marks is a pattern or a script, which may be rewritten.
        bare = _QUOTED.sub("''", " ".join(wanted)).split()
        operands = [word for before, word in pairwise(bare) if not (word.startswith("-") or before.startswith("-"))]
        may_swap = not only_prints(wanted) and _UNKNOWN.search(error) is not None
        return all(_is_kept(word, line.split()) or (may_swap and word in error) for word in operands)
    old, new = (_tokens(" ".join(words)) for words in (wanted, done))
    keeps_most = len(set(old) & set(new)) >= len(set(old)) / 2
    is_wrapped = set(_tokens(wanted[0])) <= set(new)
    is_akin = wanted[0] in done[0] or done[0] in wanted[0] or not _blames_the_file(error)
    is_swapped = (done[1 : len(wanted)] == wanted[1:] != [] and is_akin) or (
        wanted[0] in error and _UNKNOWN.search(error) is not None
    )
    return (keeps_most and (is_wrapped or is_swapped)) or _alike(wanted[:1], done[:1])


def _is_kept(word: str, words: list[str]) -> bool:
    name = PurePosixPath(word.strip("'\"<>").partition("*")[0]).stem.lower()
    return any(name in each.lower() or _alike([name], [PurePosixPath(each).stem.lower()]) for each in words)


def _alike(one: list[str], other: list[str]) -> bool:
    return SequenceMatcher(None, " ".join(one)[:_SHOWN_WHOLE], " ".join(other)[:_SHOWN_WHOLE]).ratio() >= _MISSPELT


def _preparations(recovery: Recovery, *, is_retry: bool) -> list[str]:
    """Return the commands in between that made the difference. A changed command may have made it alone."""
    error = recovery.failed.text
    matter = set(terms_of(f"{error} {command_of(recovery.failed)}" if is_retry else recovery.complaint))
    ran = (command_of(step) for step in recovery.between if step.outcome is Outcome.SUCCESS)
    acting = [
        each
        for each in ran
        if len(each) <= _SHOWN_WHOLE
        if any(not only_looks(words) or (is_retry and _is_suggested(words, error)) for words in parts_of(each))
    ]
    related = [each for each in acting if matter.intersection(terms_of(each))]
    preparing = [each for each in acting if any(map(prepares, parts_of(each)))]
    if not is_retry:
        change = set(terms_of(command_of(recovery.worked))) ^ set(terms_of(command_of(recovery.failed)))
        return [each for each in preparing if each in related or change.isdisjoint(terms_of(error))][-1:]
    return ([each for each in acting if each in related or each in preparing] or acting)[-_MOST_PREPARATIONS:]


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())[:_MOST_READ]
