"""Cut a text into the statements that the judge compares, each with the context that it needs."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from text_to_num import alpha2digit

from wdma_core.conversation.acts import looks_foreign, reads_as_english
from wdma_core.conversation.statements import asked_for, own_words
from wdma_core.records.memory import Draft, Record
from wdma_core.records.revision import Span
from wdma_core.text.filler import is_filler
from wdma_core.text.languages import is_foreign, key_terms, word_count
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_LONGEST = 600  # characters
_CONTEXT = 160
_SELDOM_A_FIGURE = 13  # below this, a number that stands alone is as often a pronoun or an ordinal
_NOT_PROSE = ("```", "~~~", "{", "|", "<", ">")
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my|mine|we|our|ours|us)\b", re.IGNORECASE)
_SINGULAR = re.compile(r"\b(?:i|im|ive|me|my|mine)\b", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(?:the |my |our )?(?P<label>[a-z]+) #?(?P<number>[a-z]{0,3}-?\d[a-z\d]*) (?!.*\bnow\b)[a-z]", re.I
)
_TITLE = re.compile(r"(?P<all>(?:[a-z]+ ){1,2}(?P<label>[a-z]+)) #?(?P<number>\d{1,2})\.?", re.I)
_POINTS_BACK = re.compile(r"\b(?:it|its|they|them|their|he|she|him|her|his|there)\b|^(?:that|this|those)\b", re.I)


@dataclass(frozen=True)
class Statement:
    """One sentence of a text, or a reply."""

    span: Span
    words: str
    """What it states, with figures in digits."""
    context: str = ""
    is_english: bool = True
    sequel: str = ""
    """The sentence after it."""

    @property
    def text(self) -> str:
        """The form in which the judge reads it."""
        return f"[{self.context}] {self.words}" if self.context else self.words

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its keyword terms."""
        return frozenset(key_terms(self.words))

    @cached_property
    def numbered(self) -> tuple[str, str] | None:
        """The label and number of a subject like "Order 1041", or of a title like "Meeting room 4"."""
        if not self.is_english:
            return None
        if (title := _TITLE.fullmatch(self.words)) and len(terms_of(title["all"])) == len(title["all"].split()):
            return title["label"].lower(), title["number"]
        found = _NUMBERED.match(self.words)
        return (found["label"].lower(), found["number"]) if found and terms_of(found["label"]) else None

    @property
    def points_back(self) -> bool:
        """Whether it may speak of something that it does not name."""
        return _POINTS_BACK.search(self.words) is not None

    @property
    def is_personal(self) -> bool:
        """Whether it would mean something else in another person's mouth. Many languages leave "I" unsaid."""
        return not self.is_english or _SINGULAR.search(self.words) is not None


def statements_of(said: Draft | Record, before: str = "", *, in_any_language: bool = False) -> list[Statement]:
    """Return a writer's own statements, by default those in English. `before` leads up to a passage in its message."""
    own, reply, found = own_words(said), said.reply, []
    if reply and (answer := own[: reply.end].strip()):
        is_complete = bool(reply.claim) and set(terms_of(asked_for(reply.question))) <= set(terms_of(reply.claim))
        question = "" if is_complete else reply.question[-_CONTEXT:]
        if reads_as_english(reply.question):
            found.append(Statement((0, reply.end), _in_digits(reply.claim if is_complete else answer), question))
        elif in_any_language and is_foreign(reply.question):
            found.append(Statement((0, reply.end), f"{question} {answer}", is_english=False))
    first = reply.end if reply else 0
    previous = next((before[start:end] for start, end in reversed(sentence_spans(before))), own[:first])
    spans = sentence_spans(own[first:])
    for (start, end), (left, right) in zip_longest(spans, spans[1:], fillvalue=(0, 0)):
        sentence = " ".join(own[first + start : first + end].split())
        if _may_state(sentence) and reads_as_english(sentence):
            context = previous[-_CONTEXT:].strip() if _POINTS_BACK.search(sentence) else ""
            sequel = own[first + left : first + min(right, left + _CONTEXT)]
            sequel = "" if sequel.startswith(_NOT_PROSE) else sequel
            found.append(Statement((first + start, first + end), _in_digits(sentence), context, sequel=sequel))
        elif in_any_language and _may_state(sentence) and looks_foreign(sentence):
            found.append(Statement((first + start, first + end), sentence, is_english=False))
        previous = "" if sentence.startswith(_NOT_PROSE) else sentence
    return found


def _may_state(sentence: str) -> bool:
    if word_count(sentence) < 2:
        return False
    if len(sentence) > _LONGEST or sentence.startswith(_NOT_PROSE) or not terms_of(sentence) or is_filler(sentence):
        return False
    return not sentence.endswith(("?", "？")) or (
        _FIRST_PERSON.search(sentence) is not None and not is_foreign(sentence)
    )


def _in_digits(sentence: str) -> str:
    return str(alpha2digit(sentence, "en", _SELDOM_A_FIGURE))
