"""Choose the sentences that a topic covers. `python -m benchmarks.train_topics` fits the weights."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from wdma_core.conversation.classifier import words_of
from wdma_core.models import judge, linear
from wdma_core.records.base import Vectors
from wdma_core.text.languages import is_foreign
from wdma_core.text.lexicon.entries import entry
from wdma_core.text.terms import terms_of

FILE = Path(__file__).with_name("coverage.npz")
_ATTRIBUTE = re.compile(r"\b(?:my|our|the)(?: [\w']+){1,3} (?:is|are)\b", re.IGNORECASE)
_MOST_TOPIC_WORDS = 8
_TINY = 1e-6
_WORTH_JUDGING, _NEEDS_NO_JUDGE, _MOST_JUDGED = 0.02, 0.7, 16
_ON_TOPIC, _BEST_GUESS = 0.4, 0.15  # to leave a sentence that was to be forgotten is worse than to take one too many


def on_topic(topic: str, sentences: Sequence[str], embed: Callable[[str], Vectors]) -> list[bool]:
    """Tell which of some sentences a topic covers. `embed` returns a text's token vectors."""
    if not sentences:
        return []
    rows, weights = topic_features(topic, sentences, embed), linear.shipped(FILE)
    chances = linear.chances(rows, weights["by_vectors"])
    for n in (n for n in worth_judging(topic, sentences, chances) if chances[n] < _NEEDS_NO_JUDGE):
        chances[n] = linear.chances(np.append(rows[n], withdrawal_odds(topic, sentences[n])), weights["with_judge"])
    named = [names(sentence, topic) for sentence in sentences]
    if not any(named):  # whoever asks to have something forgotten has most likely said it
        rarest = max(topic.split(), key=lambda word: bool(terms_of(word)) * entry("".join(terms_of(word))).rarity)
        guesses = chances + _BEST_GUESS * np.array([names(sentence, rarest) for sentence in sentences])
        named[int(guesses.argmax())] = bool(guesses.max() >= _BEST_GUESS)
    return [is_named or bool(chance >= _ON_TOPIC) for is_named, chance in zip(named, chances, strict=True)]


def worth_judging(topic: str, sentences: Sequence[str], chances: Vectors) -> list[int]:
    """Return the positions of the likeliest sentences that the judge can read."""
    best = np.argsort(-chances, kind="stable")[:_MOST_JUDGED].tolist()
    return [n for n in best if chances[n] >= _WORTH_JUDGING and not (is_foreign(topic) or is_foreign(sentences[n]))]


def withdrawal_odds(topic: str, sentence: str) -> float:
    """Return the log odds that to take back a topic takes back a sentence. The judge knows what vectors do not."""
    chances = judge.chances(sentence, f"Forget what I said about {topic}, that's not true anymore.")
    return math.log(max(chances.outdates, _TINY) / max(chances.holds, _TINY))


def names(sentence: str, topic: str) -> bool:
    """Tell whether a sentence has all the words of a topic, and is not about somebody else's."""
    return set() < set(terms_of(topic)) <= set(terms_of(sentence)) and not _has_other_owner(sentence, topic)


def topic_features(topic: str, sentences: Sequence[str], embed: Callable[[str], Vectors]) -> Vectors:
    """Describe each sentence by how near it is to the topic, to each of its words, and to other near sentences.

    "My phone number" is near "my passport number", and far from the word that it lacks.
    """
    tokens = [_unit(embed(sentence)[1:-1]) for sentence in sentences]
    vectors = np.array([_mean(embed(sentence)) for sentence in sentences])
    words = [word for word in topic.split() if terms_of(word)][:_MOST_TOPIC_WORDS] or [topic]
    terms = [set(terms_of(sentence)) for sentence in sentences]
    held = np.array([[not own.isdisjoint(terms_of(word)) for word in words] for own in terms])
    near_words = np.where(held, 0.6, vectors @ np.array([_mean(embed(word)) for word in words]).T)
    matched = np.array([[(own @ _mean(embed(word))).max(initial=0) for word in words] for own in tokens])
    near, covered = vectors @ _mean(embed(topic)), held.mean(axis=1)
    among = vectors @ vectors.T
    np.fill_diagonal(among, 0)
    support = (among * np.maximum(near + 0.2 * covered, 0)).max(axis=1)
    others = [_has_other_owner(sentence, topic) for sentence in sentences]
    columns = (near, near.max() - near, covered, covered == 1, covered == 0, near * (covered == 0), support, others)
    # Beside a sentence that names the topic, one that names half of it is as a rule about a sibling of it.
    is_sibling = ((covered > 0) & (covered < 1)) * any(names(sentence, topic) for sentence in sentences)
    numbers = set(re.findall(r"\d{2,}", topic))
    has_number = [bool(numbers) * (1 if numbers & set(re.findall(r"\d{2,}", each)) else -1) for each in sentences]
    is_an_attribute = np.array([_ATTRIBUTE.search(sentence) is not None for sentence in sentences]) * (covered < 1)
    extremes = (each(table, axis=1) for table in (near_words, matched) for each in (np.min, np.mean, np.max))
    return np.column_stack([*columns, is_sibling, has_number, is_an_attribute, *extremes]).astype(np.float32)


def _has_other_owner(sentence: str, topic: str) -> bool:
    """Tell whether the topic is a relative's in a sentence: "my sister's job", or "my sister got a job"."""
    named = set(terms_of(topic))
    before = takewhile(lambda word: named.isdisjoint(terms_of(word)), words_of(re.sub(r"['’]s\b", "", sentence)))
    return not is_foreign(sentence) and any("relative" in entry(word).kinds for word in before)


def _mean(token_vectors: Vectors) -> Vectors:
    return _unit(token_vectors.mean(axis=0))


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
