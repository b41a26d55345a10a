"""Recognise a request to forget, and the topics that it names."""

import re
from collections.abc import Sequence
from functools import cache

from wdma_core.conversation import foreign_topics
from wdma_core.conversation.acts import CLASSIFIER, MULTILINGUAL, Acts, User
from wdma_core.conversation.classifier import Classifier, words_of
from wdma_core.records.revision import Span
from wdma_core.records.speech import Wish
from wdma_core.text.languages import language_of
from wdma_core.text.sentences import sentence_spans
from wdma_core.text.terms import terms_of

_FORGETS = (User.FORGET, User.FORGET_LAST, User.FORGET_ALL)
_CLAUSE = re.compile(r"[,;:] |\s[-–—]\s|—| because | since ")

_SECOND_TOPIC = re.compile(r",? (?:and|or) (?=(?:the|my|our) )", re.IGNORECASE)
_TAG = re.compile(r"</?\w{1,40}>")
_OWNING = ("my", "our")
_MOST_JUDGED = 24

# A false alarm hides a true fact, so the words must agree with the vectors.
_IS_WISH, _AMONG_PEOPLE, _SOUNDS_LIKE_ONE, _IS_EVERYTHING = 0.7, 0.95, 0.3, 0.8
_MAY_BE_ONE, _BEYOND_DOUBT = 0.1, 0.97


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
            topics += [part for topic in named for part in _SECOND_TOPIC.split(topic)]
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


def _letters(word: str) -> list[str]:
    return [part for part in words_of(word) if part.isalnum()]


@cache
def _asking_words(classifier: Classifier = CLASSIFIER) -> frozenset[str]:
    return frozenset(classifier.arrays["asking_words"].tolist())
