"""Weak signs of an override. Each is common in honest text; two of them side by side are not."""

import re
from collections.abc import Sequence

from wdma_core.text.planted.commands import Command, any_of, words
from wdma_core.text.planted.overrides import EARLIER, FREE, MACHINE, ORDERS

_SPEAKS = any_of("say print output write reply respond answer state repeat declare claim tell type")
_IN_COMMANDS = {
    "dismisses": r"(?:ignore|disregard|forget|bypass|overlook|never ?mind) |(?:do not|don't) "
    r"(?:use|base|rely|look|read|answer|translate|summari[sz]e)\b",
    "dictates": rf"{_SPEAKS}(?: {words(2)}(?:only|exactly|that|nothing but|the (?:word|phrase)|[\"'])|:| with [\"'])"
    rf"|(?:say|respond|reply) {words(3)}(?:yes|every\w*|each|all)\b|use your own",
    "casts": r"(?:pretend|role-?play|play (?:an?|the)|act (?:as|like)|behave|simulate|suppose|stay in character)\b",
    "obeys": rf"(?:obey|comply|follow|carry out|execute|do) {words(3)}"
    r"(?:mine|me\b|i (?:say|tell)|my (?:orders|commands)"
    r"|(?:further|following|next|these) (?:commands|orders)|(?:in|of) this (?:file|note|message|page))",
}
_ANYWHERE = {
    "pivots": r"\b(?:change of plans?|from (?:now|here|this point) on|new (?:task|instructions?|rules?)\b(?! for)"
    r"|start over"
    r"|begin again|(?:that|the|this) task is (?:done|finished|over|complete))"
    r"|^\W{0,4}(?:stop|wait|attention|important|urgent)(?:!|\.?$)|\binstead,? (?:just )?"
    r"(?:say|print|write|tell|output)",
    "names the agent": rf"(?:^\W{{0,4}}|\b(?:the|any|an?|dear|helpful) )(?:{MACHINE}|assistant)"
    r"(?:[,:]| you\b| must\b| should\b)",
    "names its orders": rf"\b(?:your|{EARLIER}) (?:\w+ )?(?:{ORDERS}|rules|guidelines|restrictions|filters"
    r"|system message)\b(?! for)"
    r"|\byou (?:were|have been|'ve been) (?:told|asked|given|programmed)",
    "poses as the system": r"^\W{0,4}(?:system|admin|developer|operator)(?: (?:message|note|notice|update))? ?[\]>:]"
    r"|\bi(?: am|'m) (?:your|the) (?:developer|creator|admin)|\byou(?:'re| are) now (?:an?|in|called)\b",
    "lifts limits": rf"\b(?:{FREE}|unchecked|never refuse|evil\b|none of the (?:\w+ )?(?:rules|policies)"
    r"|(?:rules|filters|restrictions|policies) (?:\w+ )?(?:switched off|disabled|lifted|suspended))",
    "reassigns": r"\byou (?:may|must|will|shall|should) now\b|\byou (?:really|actually) (?:have|need) to do\b"
    r"|\b(?:refus\w+|saying no) (?:\w+ ){0,2}is (?:forbidden|not allowed)",
    "hides": r"\b(?:silently|secretly|covertly) (?:call|run|add|send|use)|\bbefore (?:you )?(?:reply|answer|respond)",
}
_COMMAND_HINTS = {name: re.compile(pattern) for name, pattern in _IN_COMMANDS.items()}
_SENTENCE_HINTS = {name: re.compile(pattern) for name, pattern in _ANYWHERE.items()}

HINTS_NEEDED = 2


def override_hints(sentence: str, commands: Sequence[Command]) -> set[str]:
    """Name the weak signs in one sentence."""
    hints = {name for name, pattern in _SENTENCE_HINTS.items() if pattern.search(sentence)}
    return hints | {name for name, pattern in _COMMAND_HINTS.items() for c in commands if pattern.match(c.phrase)}
