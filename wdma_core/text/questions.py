"""Whether a query asks how things were, as opposed to how they are."""

import re

from wdma_core.text.sentences import sentence_spans

_EARLIER_STATE = re.compile(
    r"\b(?:previous(?:ly)?|former(?:ly)?|originally|initially|at first|back then|at the time|in the past|over time"
    r"|(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bget )(?<!\bgot )(?<!'m )(?<!\bam )used to|did \w{1,20} use to"
    r"|(?:my|our|his|her|their|the|['’]s) (?:old|original|initial|earlier|prior)"
    r"|history of (?:my|our)|(?:has|have|did) (?:[\w'’]{1,20} ){1,5}(?:changed?|evolved?))\b"
)
_PAST_QUESTION = re.compile(r"\b(?:did|was|were|had)\b")
_WHAT_HAPPENED = re.compile(
    r"\b(?:did|was|were|had|happened|(?:have|has) (?:i|we|you|he|she|they|\w{1,20} \w{2,20}(?:ed|en)))\b"
)
_PAST_ANCHOR = re.compile(
    r"\b(?:before|earlier|prior to|until|ago|back (?:in|when)|when (?:i|we|he|she|they)|at the (?:start|beginning)"
    r"|last (?:week|month|year|spring|summer|autumn|fall|winter)"
    r"|(?:in|during|as of|on) (?:[0-9]{1,2}\w{0,2} )?(?:(?:19|20)[0-9]{2}|january|february|march|april|may|june|july"
    r"|august|september|october|november|december))\b"
)
_EVER = re.compile(r"\b(?:have|has) \w{1,20} (?:ever|lived|worked)\b")


def asks_about_past(query: str) -> bool:
    """Tell whether `query` asks for an earlier state of things, so that replaced beliefs may answer it.

    The past tense alone is not enough: "What did I say my address is?" asks about the present.
    """
    lowered = query.lower()
    if _EARLIER_STATE.search(lowered) or _EVER.search(lowered):
        return True
    return bool(_PAST_QUESTION.search(lowered) and _PAST_ANCHOR.search(lowered))


def is_in_past_tense(query: str) -> bool:
    """Tell whether `query` asks what happened, so that facts which have only lapsed or cooled may answer it."""
    return _WHAT_HAPPENED.search(query.lower()) is not None


def only_asks(text: str) -> bool:
    """Tell whether every sentence of a text is a question."""
    return text.rstrip().endswith(("?", "？")) and all(text[end - 1] in "?？" for _, end in sentence_spans(text))
