"""Tell which messages repeat words that are being forgotten, in time that follows the message and not those words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from wdma_core.text.arguments import last_name, leaves
from wdma_core.text.terms import terms_of

_NOT_WORDS = ("role", "type", "tokens", "batch", "depth")
_SHORTEST_QUOTE = 6
_OPENING = 32  # characters by which a long text is looked up
_FEW = 32


class Quoted(NamedTuple):
    """Words that are being forgotten, as other texts may repeat them."""

    text: str
    question: str | None
    rare: frozenset[str]
    """Its terms that nothing else could have supplied."""
    is_sentence: bool
    """Whether the rest of its message stays."""


class Quotes:
    """All that one call forgets. A message repeats a text if it has it word for word, or `share` of its terms."""

    def __init__(self, quoted: Sequence[Quoted], share: float) -> None:
        self._share = share
        self._replies = [each for each in quoted if not _is_its_own(each)]
        self._own = _Texts([each for each in quoted if _is_its_own(each)], share)

    def are_in(self, message: Mapping[str, Any]) -> bool:
        """Tell whether a message, as JSON data, repeats any of them."""
        return self._own.are_in(message) or (bool(self._replies) and _Texts(self._replies, self._share).are_in(message))

    def taken_from(self, previous: Mapping[str, Any], message: dict[str, Any]) -> dict[str, Any] | None:
        """Return a chat's message without the sentences that are forgotten, or None if all of it must go."""
        # The same "yes" to another question is another fact.
        asked = _words_of(previous) if self._replies else ""
        replies = [each for each in self._replies if (each.question or "").rpartition(" … ")[2] in asked]
        meant = [self._own, _Texts(replies, self._share)] if replies else [self._own]
        if not any(texts.are_in(message) for texts in meant):
            return message
        rest: dict[str, Any] = _without(message, [sentence for texts in meant for sentence in texts.sentences])
        is_left = message.get("role") == "user" and any(map(str.isalnum, str(rest.get("content", ""))))
        return rest if is_left and not any(texts.are_in(rest) for texts in meant) else None


class _Texts:
    def __init__(self, quoted: Sequence[Quoted], share: float) -> None:
        self.sentences = [each.text for each in quoted if each.is_sentence]
        self._rare = frozenset[str]().union(*(each.rare for each in quoted))
        self._short: set[str] = set()
        self._long: defaultdict[str, set[str]] = defaultdict(set)
        for text in (each.text.strip() for each in quoted):
            is_long = len(text) >= _OPENING and len(quoted) > _FEW
            (self._long[text[:_OPENING]] if is_long else self._short).add(text)
        terms = [own for each in quoted if len(own := terms_of(each.text)) > 1]
        holders = defaultdict(list)
        for number, own in enumerate(terms):
            for term in own:
                holders[term].append(number)
        self._holders = {term: np.array(numbers) for term, numbers in holders.items()}
        self._needed = share * np.array([len(own) for own in terms])
        self._verdict = cache(self._repeats)

    def are_in(self, message: Mapping[str, Any]) -> bool:
        return self._verdict(_words_of(message), message.get("role") == "user")

    def _repeats(self, said: str, is_users: bool) -> bool:
        """The user's own words count only if word for word."""
        if any(text in said and (len(text) >= _SHORTEST_QUOTE or text in said.splitlines()) for text in self._short):
            return True
        starts = range(len(said) - _OPENING + 1) if self._long else ()
        if any(said.startswith(text, n) for n in starts for text in self._long.get(said[n : n + _OPENING], ())):
            return True
        terms = () if is_users else terms_of(said)
        held = [self._holders[term] for term in terms if term in self._holders]
        counts = np.bincount(np.concatenate(held), minlength=len(self._needed)) if held else None
        return not self._rare.isdisjoint(terms) or (counts is not None and bool((counts >= self._needed).any()))


def _is_its_own(quoted: Quoted) -> bool:
    return quoted.question is None or bool(quoted.rare) or len(terms_of(quoted.text)) > 1


def _without(value: Any, sentences: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key in _NOT_WORDS else _without(item, sentences) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, sentences) for item in value]
    for sentence in sentences if isinstance(value, str) else ():
        value = _cut(value, sentence).strip() if sentence in value else value
    return value


def _cut(text: str, sentence: str) -> str:
    """Take out a sentence wherever it is not part of longer words. A pattern would leave it in `re`'s cache."""
    kept, *rests = text.split(sentence)
    for rest in rests:
        kept += sentence + rest if kept[-1:].isalnum() or rest[:1].isalnum() else rest.removeprefix(" ")
    return kept


def _words_of(message: Mapping[str, Any]) -> str:
    return "\n".join(str(value) for path, value in leaves(message) if last_name(path) not in _NOT_WORDS)
