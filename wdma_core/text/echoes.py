"""The assistant repeating what it was told is no new memory, and no evidence."""

import re
from collections.abc import Iterable

from wdma_core.text.lexicon.entries import entry
from wdma_core.text.terms import terms_of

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
