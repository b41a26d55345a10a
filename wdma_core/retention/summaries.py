"""Extractive summaries: the few whole sentences that cover the most of what was said."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_FEWEST_TERMS = 2
_ASKS_FOR_OVERVIEW = re.compile(
    r"\b(?:summar(?:y|ies|i[sz]e)|recap|overview|catch me up|what happened|what (?:did|have) (?:we|i) (?:been )?"
    r"(?:talk|discuss|cover|do|done|work|up to)\w{0,3}|usually|habits?|routines?|regularly|often|keeps? \w{2,12}ing)\b",
    re.IGNORECASE,
)


class Said(NamedTuple):
    """A source of a summary."""

    text: str
    speaker: str | None = None
    weight: float = 1.0


def asks_for_overview(query: str) -> bool:
    """Tell whether a question is after the gist of a period, or after what recurs."""
    return _ASKS_FOR_OVERVIEW.search(query) is not None


def extract(sources: Sequence[Said], room: int) -> str:
    """Return whole sentences, in their order, of at most `room` characters in all. It is empty when none fits."""
    sentences = [
        (f"{speaker}: {sentence}" if speaker else sentence, set(terms_of(sentence)), weight)
        for text, speaker, weight in sources
        for start, end in sentence_spans(text)
        if not (sentence := " ".join(text[start:end].split())).endswith("?")
    ]
    mentions = Counter(term for _, terms, _ in sentences for term in terms)
    worth = {term: 1 + math.log(count) for term, count in mentions.items()}

    def gain(n: int) -> float:
        line, terms, weight = sentences[n]
        return weight * math.fsum(worth.get(term, 0) for term in terms) / math.sqrt(len(line))

    chosen: list[int] = []
    left = [n for n, (_, terms, _) in enumerate(sentences) if len(terms) >= _FEWEST_TERMS]
    while left := [n for n in left if len(sentences[n][0]) <= room and gain(n)]:
        chosen.append(best := max(left, key=gain))
        room -= len(sentences[best][0]) + 1
        for term in sentences[best][1]:
            worth.pop(term, None)
    return " ".join(sentences[n][0] for n in sorted(chosen))


def most_typical(texts: Sequence[str]) -> str:
    """Return the text with the largest share of words that the others use too; of equals, the last."""
    terms = [terms_of(text) for text in texts]
    mentions = Counter(term for group in terms for term in group)
    shares = [sum(mentions[term] for term in group) / max(1, len(group)) for group in terms]
    return texts[max(reversed(range(len(texts))), key=shares.__getitem__)]
