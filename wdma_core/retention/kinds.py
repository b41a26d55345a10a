"""Class a memory by kind and by how fast it goes out of date, from its source and wording."""

import re

from wdma_core.records.enums import Kind, Source
from wdma_core.records.retention import DecayClass
from wdma_core.text.assertions import statements

_PROCEDURE = re.compile(
    r"^(?:to|in order to|before|whenever|when|if) [^,.:]{3,80}[,:] (?:first |always |just |you (?:need to |should )?)?"
    r"(?:run|use|open|go|click|press|call|check|set|add|make|send|hold|turn|install|restart|select|type|ask|start)\b"
    r"|^(?:always|remember to|make sure|step \d|\d\.) |^first,? (?!i\b|we\b).{3,200}\bthen\b"
    r"|\b(?:the (?:steps|procedure|process|way) (?:to|for)|(?:here's|this is) how (?:to|we|i|you))\b"
)
_PREFERENCE = re.compile(
    r"\b(?:i|we|he|she|they|user)(?:'d|'ve)?(?: (?:\w{2,12}ly|also|much|do|don't|doesn't|still|just|always"
    r"|now|would)){0,2}"
    r" (?:(?:like|love|enjoy|hate|adore|dislike|detest)s?(?! to (?:know|ask))|can't stand|rather)\b"
    r"|\b(?:prefers?|preferred|preference|favou?rite|fan of|fond of|keen on|(?:likes|loves|hates|enjoys|dislikes))\b"
)
_CHANGE_OF_STATE = re.compile(
    r"\b(?:moved|relocated|switched|joined|married|divorced|graduated|retired|adopted|became|born|grew up|diagnosed)\b"
)
_EVENT = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|last (?:night|week|weekend|month|year|\w{3,6}day)|ago|the other day"
    r"|this (?:morning|afternoon|evening))\b"
    r"|(?<!\bam )(?<!\bhave )\b(?:i|we|he|she|they)(?: just| finally| also)? (?:\w{1,12}[^e\W]ed|went|had"
    r"|was|were|saw|got|took"
    r"|made|met|ate|ran|bought|did|found|came|gave|left|lost|won|spent|sent|wrote|drove|flew|slept|felt|paid)\b"
)
_REQUEST = re.compile(
    r"(?:please|(?:can|could|would|will) you|show|give|tell|send|find|book|write|list|summari[sz]e|check|get|make|help"
    r"|explain|order|plan|draft|remind|play|read|run|fetch|generate|create|what|how|why|where|who)\b"
)
_PASSING = re.compile(
    r"\b(?:right now|for now|at the moment|for the time being|temporar(?:y|ily)|(?:today|tonight|this week) only"
    r"|(?:i'm|i am|we're|we are|is|are)(?: [\w']{1,15}){1,6} (?:today|tonight|this week))\b"
)
_LASTING = re.compile(
    r"\b(?:my (?:\w{1,12}(?:'s)? )?(?:name|birthday)|born|grew up|native|mother tongue|blood type|anniversary"
    r"|my (?:wife|husband|son|daughter|mother|father|sister|brother) is)\b"
)


def classify(text: str, source: Source) -> tuple[Kind, DecayClass]:
    """Return the kind and decay class. A message is of the longest-lived kind among its sentences."""
    if source in (Source.ASSISTANT, Source.TOOL):
        return Kind.EPISODIC, DecayClass.VOLATILE if source is Source.TOOL else DecayClass.NORMAL
    sentences = statements(text)
    kinds = {_kind_of(sentence) for sentence in sentences}
    kind = next((kind for kind in reversed(Kind) if kind in kinds), Kind.EPISODIC)
    if any(map(_LASTING.search, sentences)):
        return kind, DecayClass.PERSISTENT
    passing = bool(sentences) and all(map(_PASSING.search, sentences))
    return kind, DecayClass.VOLATILE if passing else DecayClass.NORMAL


def _kind_of(sentence: str) -> Kind:
    if _PROCEDURE.search(sentence):
        return Kind.PROCEDURAL
    if _PREFERENCE.search(sentence):
        return Kind.PREFERENCE
    if _REQUEST.match(sentence) or (_EVENT.search(sentence) and not _CHANGE_OF_STATE.search(sentence)):
        return Kind.EPISODIC
    return Kind.SEMANTIC
