"""Decide whether a message is critical, and in which situations."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wdma_core.critical.classifier import Classifier
from wdma_core.critical.wording import critical_wording, denies, hints
from wdma_core.critical.words import word_hits
from wdma_core.policy.retention import RetentionPolicy
from wdma_core.records.base import Vectors
from wdma_core.records.retention import Critical
from wdma_core.text.assertions import statements
from wdma_core.text.terms import terms_of

_MOST_SUSPECTS = 3
_SHARE_OF_BEST = 0.3
_CLEAR_FOCUS = 0.5


class Recognised(NamedTuple):
    """Why a message is critical, and the situations that it bears on."""

    critical: Critical | None = None
    bears_on: tuple[str, ...] = ()
    is_sure: bool = False
    """Whether its words leave no doubt, as opposed to its vector suggesting it."""


def suspects(sentences: Sequence[str]) -> list[str]:
    """Pick the sentences of a longer message that need a vector of their own, since the rest would drown them."""
    if len(sentences) < 2:
        return []
    return [sentence for sentence in sentences if critical_wording(sentence) or _is_suspect(sentence)][:_MOST_SUSPECTS]


def recognise(text: str, vector: Vectors, classifier: Classifier, policy: RetentionPolicy) -> Recognised:
    """Judge a text by its wording, and failing that by its vector."""
    sentences = statements(text)
    stated = _gravest(map(critical_wording, sentences))
    if (critical := stated or _by_meaning(sentences, vector, classifier, policy)) is None:
        return Recognised()
    return Recognised(critical, bears_on(critical, text, vector, classifier, policy), is_sure=stated is not None)


def bears_on(
    critical: Critical, text: str, vector: Vectors, classifier: Classifier, policy: RetentionPolicy
) -> tuple[str, ...]:
    """Return the situations in which a critical statement matters. A correction matters only where it matches."""
    if critical is Critical.CORRECTION:
        return ()
    scores = classifier.situations_of_statement(terms_of(text), vector)
    if critical is Critical.COMMITMENT:
        scores["schedule"] = 1
    best = max(scores.values())
    bar = min(best, max(policy.bearing_score, best * _SHARE_OF_BEST))
    return tuple(situation for situation, score in scores.items() if score >= bar)


def situations_of(
    terms: Sequence[str], vector: Vectors, classifier: Classifier, policy: RetentionPolicy
) -> dict[str, float]:
    """Return the situations that a request is in, with their scores."""
    scores = classifier.situations_of_request(terms, vector)
    return {situation: score for situation, score in scores.items() if score >= policy.situation_score}


def merged(parts: Sequence[Recognised]) -> Recognised:
    """Combine what was found in several sentences."""
    situations = dict.fromkeys(situation for part in parts for situation in part.bears_on)
    return Recognised(_gravest(part.critical for part in parts), tuple(situations), any(part.is_sure for part in parts))


def _by_meaning(
    sentences: list[str], vector: Vectors, classifier: Classifier, policy: RetentionPolicy
) -> Critical | None:
    terms = terms_of(" ".join(sentences))
    _, limiting, harming = found = hints(sentences)
    # A text with no hint at all, such as one in another language, is unlike every example: its score means nothing.
    if denies(sentences) or not (any(found) or any(word_hits(terms, "stated"))):
        return None
    grades = classifier.grades(sentences, vector)
    if not (limiting or harming):  # a plain fact about money or travel sets no limit
        grades[Critical.CONSTRAINT] /= 2
    # Small talk can sound like a rule, but it is not about anything in particular.
    focus = max(classifier.situations_of_statement(terms, vector).values())
    if sum(grades.values()) * min(1, focus / _CLEAR_FOCUS) < policy.critical_score:
        return None
    return max(grades, key=grades.__getitem__)


def _gravest(found: Iterable[Critical | None]) -> Critical | None:
    present = set(found)
    return next((critical for critical in Critical if critical in present), None)


def _is_suspect(sentence: str) -> bool:
    _, limiting, harming = hints([sentence])
    return (limiting or harming) and any(word_hits(terms_of(sentence), "stated"))
