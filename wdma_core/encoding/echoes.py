"""The assistant repeating what it was told is no new memory, and no evidence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wdma_core.feedback.arguments import last_name, leaves
from wdma_core.language.lexicon.entries import entry
from wdma_core.language.terms import terms_of

_NOT_WORDS = ("role", "type", "tokens", "batch", "depth")
_SHORTEST_QUOTE = 6
_YEAR_OR_ROUND = re.compile(r"(?:19|20)[0-9]{2}|[0-9]{2}0{2,}")
_SMALL_TALK = frozenset(
    terms_of("told said mentioned noted remember recall know yes sure got ok okay right user earlier indeed course")
)


def is_pure_echo(text: str, originals: Iterable[str]) -> bool:
    """Tell whether a text adds nothing to the texts that it repeats."""
    known = {term for original in originals for term in terms_of(original)}
    return bool(known) and known.union(_SMALL_TALK).issuperset(terms_of(text))


def rare_terms(text: str) -> set[str]:
    """Return the terms that nobody would say by chance: long numbers, and words that no dictionary has."""
    words = [word for word in re.findall(r"[^\W_]{4,}", text.lower()) if not _YEAR_OR_ROUND.fullmatch(word)]
    return {term for word in words if word.isascii() and not entry(word).known for term in terms_of(word)}


def quotes(message: Mapping[str, Any], texts: Sequence[str], rare: set[str], share: float) -> bool:
    """Tell whether a message, as JSON data, repeats one of some texts. The user's own count only if word for word."""
    said = "\n".join(str(value) for path, value in leaves(message) if last_name(path) not in _NOT_WORDS)
    if any(text.strip() in said for text in texts if len(text) >= _SHORTEST_QUOTE or text.strip() in said.splitlines()):
        return True
    terms = set() if message.get("role") == "user" else set(terms_of(said))
    own = (each for text in texts if len(each := terms_of(text)) > 1)
    return not rare.isdisjoint(terms) or any(len(terms.intersection(each)) >= share * len(each) for each in own)
