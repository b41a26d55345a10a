"""Recognise a request to forget, and choose the sentences that a topic covers."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile

import numpy as np

from wdma_core.conversation import foreign_topics
from wdma_core.conversation.acts import CLASSIFIER, MULTILINGUAL, Acts, User
from wdma_core.conversation.classifier import Classifier, words_of
from wdma_core.records.base import Vectors
from wdma_core.records.revision import Span
from wdma_core.records.speech import Wish
from wdma_core.text.languages import is_foreign, language_of
from wdma_core.text.lexicon.entries import entry
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_FORGETS = (User.FORGET, User.FORGET_LAST, User.FORGET_ALL)
_CLAUSE = re.compile(r"[,;:] |\s[-–—]\s|—| because | since ")
_ATTRIBUTE = re.compile(r"\b(?:my|our|the)(?: [\w']+){1,3} (?:is|are)\b", re.IGNORECASE)
_TAG = re.compile(r"</?\w{1,40}>")
_OWNING = ("my", "our")
_MOST_JUDGED = 24
_MOST_TOPIC_WORDS = 8
# A false alarm hides a true fact, so the words must agree with the vectors.
_IS_WISH, _AMONG_PEOPLE, _SOUNDS_LIKE_ONE, _IS_EVERYTHING = 0.7, 0.95, 0.3, 0.8
_MAY_BE_ONE, _BEYOND_DOUBT = 0.1, 0.97
_BESIDE_A_NAMED_ONE, _ON_TOPIC, _BEST_GUESS = 0.6, 0.45, 0.15


def wish_in(text: str, own: Sequence[Span], acts: Acts, *, is_to_a_person: bool) -> tuple[Wish | None, list[Span]]:
    """Return what the writer's own stretches of a text ask to have forgotten, and the sentences that ask."""
    least = _AMONG_PEOPLE if is_to_a_person else _IS_WISH
    sentences = [(left + start, left + end) for left, right in own for start, end in sentence_spans(text[left:right])]
    topics, spans, previous, everything = [], [], False, False
    for n, (start, end) in enumerate(sentences):
        sentence = _TAG.sub("", text[start:end])
        is_judged = n < _MOST_JUDGED // 2 or n >= len(sentences) - _MOST_JUDGED // 2
        if not is_judged or "```" in sentence or not _is_wish(sentence, acts, least):
            continue
        spans.append((start, end))
        named = _topics_in(sentence, acts)
        is_general = _asking_words().issuperset(_letters(" ".join(filter(terms_of, " ".join(named).split()))))
        if is_general and acts.chance(sentence, User.FORGET_ALL) >= (_SOUNDS_LIKE_ONE if named else _IS_EVERYTHING):
            everything = True
        elif named and acts.chance(sentence, User.FORGET) > acts.chance(sentence, User.FORGET_LAST) / 4:
            topics += named
        elif n and acts.does(text[slice(*sentences[n - 1])], User.STANDS):
            spans.append(sentences[n - 1])
            topics.append(text[slice(*sentences[n - 1])])
        else:
            previous = True
    wish = Wish(topics=tuple(dict.fromkeys(topics)), previous=previous and not topics, everything=everything)
    return (wish if spans else None), sorted(set(spans))


def topic_of(request: str) -> str:
    """Return a request without the words that only do the asking, which training tells from those that name."""
    words = request.split()
    owned = {n + 1 for n, word in enumerate(words) if word.lower() in _OWNING}
    is_asking = [n not in owned and _asking_words().issuperset(_letters(word)) for n, word in enumerate(words)]
    naming = [n for n, word in enumerate(words) if terms_of(word) and not is_asking[n]]
    if not naming:
        return ""
    start = naming[0]
    while start and words[start - 1].lower() in (*_OWNING, "the", "i", "i'm", "im", "where", "we", "was", "am"):
        start -= 1
    kept = (words[n] for n in range(start, naming[-1] + 1) if not (is_asking[n] and terms_of(words[n])))
    return " ".join(kept).strip(" ,.!?")


def on_topic(topic: str, sentences: Sequence[str], embed: Callable[[str], Vectors]) -> list[bool]:
    """Tell which of some sentences a topic covers. `embed` returns a text's token vectors."""
    if not sentences:
        return []
    weights = CLASSIFIER.arrays["topic"]
    chances = 1 / (1 + np.exp(-(topic_features(topic, sentences, embed) @ weights[:-1] + weights[-1])))
    named = [names(sentence, topic) for sentence in sentences]
    least = _BESIDE_A_NAMED_ONE if any(named) else _ON_TOPIC
    if not any(named):  # whoever asks to have something forgotten has most likely said it
        rarest = max(topic.split(), key=lambda word: bool(terms_of(word)) * entry("".join(terms_of(word))).rarity)
        guesses = chances + _BEST_GUESS * np.array([names(sentence, rarest) for sentence in sentences])
        named[int(guesses.argmax())] = bool(guesses.max() >= _BEST_GUESS)
    return [is_named or bool(chance >= least) for is_named, chance in zip(named, chances, strict=True)]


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


def _topics_in(request: str, acts: Acts) -> list[str]:
    """Return the topics of a request. A later clause is its reason, unless it names another of the user's things."""
    if acts.is_multilingual and (language := language_of(request)):
        asking = _asking_words(MULTILINGUAL)
        topic = foreign_topics.topic_of(request, language, asking, lambda clause: acts.chance(clause, *_FORGETS))
        return [topic] if topic else []
    clauses = _CLAUSE.split(request)
    chances = [acts.chance(clause, *_FORGETS) for clause in clauses]
    naming = (n for n, clause in enumerate(clauses) if acts.chance(clause, User.FORGET) >= _IS_WISH)
    first = next(naming, chances.index(max(chances)))
    topic = topic_of(clauses[first]) or topic_of(" ".join(clauses[:first]))  # "The diagnosis, please forget it"
    later = [topic_of(clauses[n]) for n in range(first + 1, len(clauses)) if chances[n] >= _SOUNDS_LIKE_ONE]
    owned = [each for each in later if each.lower().partition(" ")[0] in _OWNING]
    return [topic, *owned] if topic else owned or list(filter(None, later))[:1]


def _is_wish(sentence: str, acts: Acts, least: float) -> bool:
    by_words = acts.chance_by_words(sentence, *_FORGETS)
    least = least if by_words >= _SOUNDS_LIKE_ONE else _BEYOND_DOUBT
    return by_words >= _MAY_BE_ONE and acts.does(sentence, *_FORGETS, least=least)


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


def _letters(word: str) -> list[str]:
    return [part for part in words_of(word) if part.isalnum()]


@cache
def _asking_words(classifier: Classifier = CLASSIFIER) -> frozenset[str]:
    return frozenset(classifier.arrays["asking_words"].tolist())
