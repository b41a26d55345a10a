"""Find the topic of a request to forget that is not in English, and the sentences that it covers."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import takewhile

import numpy as np

from wdma_core.records.base import Vectors
from wdma_core.text.languages import UNSPACED, is_function_word
from wdma_core.text.terms import terms_of

_UNIT = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_CLAUSE = re.compile(rf"[,;:] |[，、；：]|\s[-–—]\s|(?<=[{UNSPACED}])\s+(?=[{UNSPACED}])")
_SHORTEST_ROOT = 4  # letters
_OF_ITS_WORDS, _ON_TOPIC, _BEST_GUESS = 0.5, 0.8, 0.4


def topic_of(request: str, language: str, asking: Collection[str], chance: Callable[[str], float]) -> str:
    """Return the words that name something, from the clause that most likely asks, or else from the fullest."""
    clauses = _CLAUSE.split(request)
    named = {clause: _naming(clause, language, asking) for clause in clauses}
    return named[max(clauses, key=chance)] or max(named.values(), key=len)


def on_topic(topic: str, sentences: Sequence[str], embed: Callable[[str], Vectors], *, guess: bool) -> list[bool]:
    """Tell which sentences a topic covers. With `guess`, the nearest is covered if near, or if it shares a word."""
    vector = embed(topic)
    scores = [float(embed(each) @ vector) + _OF_ITS_WORDS * _share_held(topic, each) for each in sentences]
    best = int(np.argmax(scores)) if sentences else None
    is_guessed = guess and best is not None and (scores[best] >= _BEST_GUESS or _share_held(topic, sentences[best]))
    least = min(max(scores), _ON_TOPIC) if is_guessed else _ON_TOPIC
    return [score >= least or _share_held(topic, each) == 1 for score, each in zip(scores, sentences, strict=True)]


def pieces_of(text: str) -> list[str]:
    """Return the words of a text or, in Chinese and Japanese, its characters and their pairs."""
    return [*_UNIT.findall(text.lower()), *re.findall(f"(?=([{UNSPACED}]{{2}}))", text)]


def _share_held(topic: str, sentence: str) -> float:
    """Return the share of a topic's terms that a sentence has, with any ending."""
    wanted, held = terms_of(topic), terms_of(sentence)
    return sum(any(_is_one_word(term, each) for each in held) for term in wanted) / max(1, len(wanted))


def _is_one_word(first: str, second: str) -> bool:
    root = "".join(own for own, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
    is_a_root = len(root) >= _SHORTEST_ROOT + (root not in (first, second)) and root.isalpha()
    return first == second or (is_a_root and max(len(first), len(second)) - len(root) < _SHORTEST_ROOT)


def _naming(clause: str, language: str, asking: Collection[str]) -> str:
    def names(unit: re.Match[str]) -> bool:
        start, end = unit.span()
        pairs = (clause[max(0, start - 1) : end], clause[start : end + 1]) if language in ("zh", "ja") else ()
        return not (is_function_word(unit[0], language) or any(each in asking for each in (unit[0].lower(), *pairs)))

    naming = list(filter(names, _UNIT.finditer(clause)))
    if language in ("zh", "ja"):
        return clause[naming[0].start() : naming[-1].end()] if naming else ""
    return " ".join(unit[0] for unit in naming)
