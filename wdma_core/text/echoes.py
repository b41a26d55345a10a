"""The assistant repeating what it was told is no new memory, and no evidence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wdma_core.text.arguments import last_name, leaves
from wdma_core.text.lexicon.entries import entry
from wdma_core.text.terms import terms_of

_NOT_WORDS = ("role", "type", "tokens", "batch", "depth")
_SHORTEST_QUOTE = 6
_YEAR_OR_ROUND = re.compile(r"(?:19|20)[0-9]{2}|[0-9]{2}0{2,}")
_SMALL_TALK = frozenset(
    terms_of("told said mentioned noted remember recall know yes sure got ok okay right user earlier indeed course")
)


class Quoted(NamedTuple):
    """Words that are being forgotten, as other texts may repeat them."""

    text: str
    question: str | None
    rare: frozenset[str]
    """Its terms that nothing else could have supplied."""
    is_sentence: bool
    """Whether the rest of its message stays."""


def is_pure_echo(text: str, originals: Iterable[str]) -> bool:
    """Tell whether a text adds nothing to the texts that it repeats."""
    known = {term for original in originals for term in terms_of(original)}
    return bool(known) and known.union(_SMALL_TALK).issuperset(terms_of(text))


def rare_terms(text: str) -> set[str]:
    """Return the terms that nobody would say by chance: long numbers, and words that no dictionary has."""
    words = [word for word in re.findall(r"[^\W_]{4,}", text.lower()) if not _YEAR_OR_ROUND.fullmatch(word)]
    return {term for word in words if word.isascii() and not entry(word).known for term in terms_of(word)}


def quotes(message: Mapping[str, Any], quoted: Sequence[Quoted], share: float) -> bool:
    """Tell whether a message, as JSON data, repeats one of some texts. The user's own count only if word for word."""
    said = _words_of(message)
    texts = [each.text for each in quoted]
    if any(text.strip() in said for text in texts if len(text) >= _SHORTEST_QUOTE or text.strip() in said.splitlines()):
        return True
    terms = set() if message.get("role") == "user" else set(terms_of(said))
    own = (each for text in texts if len(each := terms_of(text)) > 1)
    has_rare = any(not each.rare.isdisjoint(terms) for each in quoted)
    return has_rare or any(len(terms.intersection(each)) >= share * len(each) for each in own)


def without_quoted(
    quoted: Sequence[Quoted], share: float, previous: Mapping[str, Any], message: dict[str, Any]
) -> dict[str, Any] | None:
    """Return a chat's message without the sentences that are forgotten, or None if all of it must go."""
    # The same "yes" to another question is another fact.
    asked = _words_of(previous) if any(each.question for each in quoted) else ""
    meant = [each for each in quoted if _is_its_own(each) or (each.question or "").rpartition(" … ")[2] in asked]
    if not quotes(message, meant, share):
        return message
    rest: dict[str, Any] = _without(message, [each.text for each in meant if each.is_sentence])
    is_left = message.get("role") == "user" and any(map(str.isalnum, str(rest.get("content", ""))))
    return rest if is_left and not quotes(rest, meant, share) else None


def _is_its_own(quoted: Quoted) -> bool:
    return quoted.question is None or bool(quoted.rare) or len(terms_of(quoted.text)) > 1


def _without(value: Any, sentences: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key in _NOT_WORDS else _without(item, sentences) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, sentences) for item in value]
    for sentence in sentences if isinstance(value, str) else ():
        value = re.sub(rf"(?<!\w){re.escape(sentence)}(?!\w) ?", "", value).strip() if sentence in value else value
    return value


def _words_of(message: Mapping[str, Any]) -> str:
    return "\n".join(str(value) for path, value in leaves(message) if last_name(path) not in _NOT_WORDS)
