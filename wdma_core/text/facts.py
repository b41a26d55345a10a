"""Cut a text into the sentences and clauses that each state one fact."""

import re
from itertools import pairwise

from wdma_core.records.revision import Span
from wdma_core.text.sentences import sentence_spans

# A clause with a subject of its own is a fact of its own.
_NEW_CLAUSE = re.compile(
    r"(?:[,;] +(?:(?:and|but|also|plus|oh) )*| +(?:(?:and|but|also|plus) )+)(?=(?:i|im|ive|my|we|our)\b)|; +",
    re.IGNORECASE,
)
_VERB = r"(?:is|are|was|were|has|have|gets?|will)\b"
_SECOND_SUBJECT = re.compile(rf"\b{_VERB}(?: \S+){{1,6}}?( +and +)(?=the (?:\w+ ){{1,3}}{_VERB})", re.IGNORECASE)
_ITEM = re.compile(r", +(?:and )?(?=(?:[^\W\d]+ ){1,3}(?:is )?\S*\d)")
_COMPANION = re.compile(r" +(?=with (?:my|our) (?:[a-z]+,? ){1,2}[A-Z][a-z])")  # it tells whom the user has, by name
_FEWEST_WORDS = 2


def facts_of(text: str) -> list[Span]:
    """Return the sentences of a text, and of one that strings several facts together, each of those."""
    spans = []
    for start, end in sentence_spans(text):
        cuts = [start]
        for cut in [] if text.startswith("```", start) else _joints(text, start, end):
            if min(len(text[cuts[-1] : cut].split()), len(text[cut:end].split())) >= _FEWEST_WORDS:
                cuts.append(cut)
        spans += [_trimmed(text, left, right) for left, right in pairwise([*cuts, end])]
    return spans


def _joints(text: str, start: int, end: int) -> list[int]:
    joints = [joint for pattern in (_NEW_CLAUSE, _ITEM, _COMPANION) for joint in pattern.finditer(text, start, end)]
    cuts = {joint.start() + (joint[0][0] in ",;") for joint in joints}
    return sorted(cuts | {joint.start(1) for joint in _SECOND_SUBJECT.finditer(text, start, end)})


def _trimmed(text: str, start: int, end: int) -> Span:
    return end - len(text[start:end].lstrip()), end
