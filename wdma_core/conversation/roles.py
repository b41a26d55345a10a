"""Find what each sentence of a message holds, and what a request needs. `python -m benchmarks.relevance` fits it."""

from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple

from wdma_core.conversation import instructions
from wdma_core.conversation.acts import is_english, reads_as_english
from wdma_core.conversation.classifier import LONGEST, Classifier, features
from wdma_core.conversation.statements import own_words
from wdma_core.models import sketches
from wdma_core.models.reader import Reading
from wdma_core.records.base import Vectors
from wdma_core.records.memory import Draft
from wdma_core.records.query import Need
from wdma_core.records.retention import Critical
from wdma_core.records.revision import Span
from wdma_core.records.roles import CHATTER, LASTING, Role, Sentence
from wdma_core.text.sentences import sentence_spans

_SURELY_CHATTER = 0.8  # to drop a fact is worse than to show a pleasantry
_LASTS = 0.4
_MAY_BE_A_SEQUEL = 0.1  # without "Just kidding", the sentence before would mislead
_GRAVE = 0.5


class Matter(StrEnum):
    """Whether a sentence is about health, money or relationships."""

    OPEN = auto()
    PRIVATE = auto()


class Turn(StrEnum):
    """Whether a request can be understood without the turns before it."""

    OPENS = auto()
    FOLLOWS = auto()


class Gravity(StrEnum):
    """Why a sentence must never fade. In English, `critical/` tells this by its wording."""

    ORDINARY = auto()
    SAFETY = auto()
    CONSTRAINT = auto()
    COMMITMENT = auto()


CLASSIFIER = Classifier("roles.npz", (Role, Matter, Need, Turn))
MULTILINGUAL = Classifier("roles_multilingual.npz", (Role, Matter, Need, Turn, Gravity))


class Request(NamedTuple):
    """How a request reads."""

    needs: dict[Need, float]
    follows: float
    """The chance that it leans on the turns before it."""


def request_of(text: str, reading: Reading | None) -> Request:
    """Read a request. Nothing is guessed of one in a language that cannot be read."""
    if not _is_readable(text, reading):
        return Request({}, 0.0)
    odds = _odds(text, reading)
    return Request(CLASSIFIER.chances(odds, Need), CLASSIFIER.chances(odds, Turn)[Turn.FOLLOWS])


def sentences_of(draft: Draft, reading: Reading | None) -> tuple[Sentence, ...]:
    """Read each sentence of a user's own words. The models run, so hold no lock."""
    own, reply = own_words(draft), draft.reply
    first = reply.end if reply else 0
    said = {(0, first): reply.claim or f"{reply.question} {own[:first]}"} if reply and own[:first].strip() else {}
    said |= {(first + start, first + end): own[first:][start:end] for start, end in sentence_spans(own[first:])}
    sentences: list[Sentence] = []
    for span, words in list(said.items()):
        sentence = _sentence(span, words, reading, is_pinned=draft.pinned)
        if sentences and sentence.role is Role.INSTRUCTION and instructions.points_back(words):
            before = sentences[-1]
            if role := instructions.pointed_at(before.role, _chances(said[before.span], reading)):
                sentence = sentences.pop().but(span=(before.span[0], span[1]), role=role)
                said[sentence.span] = f"{said[before.span]} {words}"
        sentences.append(sentence)
    if reply and sentences and sentences[0].role in (*CHATTER, Role.SEQUEL):
        sentences[0] = sentences[0].but(role=Role.FACT)
    if reading is None or len(sentences) < 2:
        return tuple(sentences)
    return tuple(each.but(sketch=sketches.of(reading.vector(said[each.span][:LONGEST]))) for each in sentences)


def gravity_of(sentence: str, reading: Reading) -> tuple[Critical | None, float]:
    """Tell why a sentence is critical, if it is, and with what chance. It takes the multilingual model."""
    chances = MULTILINGUAL.chances(_odds(sentence, reading), Gravity)
    chance = 1 - chances.pop(Gravity.ORDINARY)
    return Critical(max(chances, key=chances.__getitem__).value) if chance >= _GRAVE else None, chance


def _sentence(span: Span, words: str, reading: Reading | None, *, is_pinned: bool) -> Sentence:
    if words.startswith(("```", "~~~")) or not _is_readable(words, reading):
        return Sentence(span=span)
    odds = _odds(words, reading)
    chances = CLASSIFIER.chances(odds, Role)
    if _is_english(words):
        role = instructions.confirmed(words, partial(_chances, reading=reading), chances, is_pinned=is_pinned)
    else:
        role = instructions.unconfirmed(words, chances, is_pinned=is_pinned)
    role = role or _plain_role(chances)
    is_private = role not in CHATTER and CLASSIFIER.chances(odds, Matter)[Matter.PRIVATE] >= 0.5
    return Sentence(span=span, role=role, is_private=is_private)


def _chances(words: str, reading: Reading | None) -> dict[Role, float]:
    return CLASSIFIER.chances(_odds(words, reading), Role)


def _plain_role(chances: dict[Role, float]) -> Role:
    for roles, least in ((LASTING, _LASTS), ((Role.SEQUEL,), _MAY_BE_A_SEQUEL), (CHATTER, _SURELY_CHATTER)):
        if sum(chances[role] for role in roles) >= least:
            return max(roles, key=chances.__getitem__)
    return Role.FACT


def _is_readable(text: str, reading: Reading | None) -> bool:
    return (reading is not None and reading.is_multilingual) or _is_english(text)


def _is_english(text: str) -> bool:
    return is_english(text) or reads_as_english(text[:LONGEST])


def _odds(text: str, reading: Reading | None) -> Vectors:
    """Both classifiers have the kinds that they share in the same columns."""
    classifier = MULTILINGUAL if reading and reading.is_multilingual else CLASSIFIER
    return classifier.odds(features(text), reading.tokens(text[:LONGEST]) if reading else None)
