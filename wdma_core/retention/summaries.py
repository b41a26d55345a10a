"""Extractive summaries: the few whole sentences that matter most, and cover the most of what was said."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.records.memory import Record
from wdma_core.records.roles import CHATTER, DIRECTING, with_sequels
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_FEWEST_TERMS = 2
_LEAST_WEIGHT = 0.1
_SHARE_OF_BEST = 0.4  # beside a formative event, small change would only take up room


class Said(NamedTuple):
    """A sentence that a summary may quote, with any that it must not be parted from."""

    text: str
    speaker: str | None = None
    consequence: float = 0.0

    @property
    def line(self) -> str:
        """How it stands in a summary."""
        return f"{self.speaker}: {self.text}" if self.speaker else self.text

    @property
    def weight(self) -> float:
        """Its claim on the room."""
        return _LEAST_WEIGHT + self.consequence


def quotable(record: Record, text: str) -> list[Said]:
    """Return what a summary may quote of the `text` of a record that still stands: no question and no pleasantry."""
    if record.sentences:
        told = [
            (" ".join(record.sentence(each.span) for each in group), group[0].consequence)
            for group in with_sequels(record.sentences)
            if group[0].role not in (*CHATTER, *DIRECTING) and all(record.sentence(each.span) in text for each in group)
        ]
    else:
        told = [(text[start:end], 0.0) for start, end in sentence_spans(text)]
    said = (Said(" ".join(words.split()), record.speaker, consequence) for words, consequence in told)
    return [each for each in said if not each.text.endswith("?")]


def extract(sentences: Sequence[Said], room: int) -> list[Said]:
    """Return sentences, in their order, of at most `room` characters in all. There are none when none fits."""
    terms = [set(terms_of(each.text)) for each in sentences]
    mentions = Counter(term for group in terms for term in group)
    worth = {term: 1 + math.log(count) for term, count in mentions.items()}

    def gain(n: int) -> float:
        covered = math.fsum(worth.get(term, 0) for term in terms[n])
        return sentences[n].weight * covered / math.sqrt(len(sentences[n].line))

    chosen: list[int] = []
    left = [n for n, group in enumerate(terms) if len(group) >= _FEWEST_TERMS]
    while left := [n for n in left if len(sentences[n].line) <= room and gain(n)]:
        chosen.append(best := max(left, key=gain))
        room -= len(sentences[best].line) + 1
        left = [n for n in left if sentences[n].weight >= _SHARE_OF_BEST * sentences[best].weight]
        for term in terms[best]:
            worth.pop(term, None)
    return [sentences[n] for n in sorted(chosen)]


def most_typical(texts: Sequence[str]) -> str:
    """Return the text with the largest share of words that the others use too; of equals, the last."""
    terms = [terms_of(text) for text in texts]
    mentions = Counter(term for group in terms for term in group)
    shares = [sum(mentions[term] for term in group) / max(1, len(group)) for group in terms]
    return texts[max(reversed(range(len(texts))), key=shares.__getitem__)]
