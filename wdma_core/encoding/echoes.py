"""The assistant repeating what it was told is no new memory, and no evidence."""

from collections.abc import Iterable

from wdma_core.language.terms import terms_of

_SMALL_TALK = frozenset(
    terms_of("told said mentioned noted remember recall know yes sure got ok okay right user earlier indeed course")
)


def is_pure_echo(text: str, originals: Iterable[str]) -> bool:
    """Tell whether a text adds nothing to the texts that it repeats."""
    known = {term for original in originals for term in terms_of(original)}
    return bool(known) and known.union(_SMALL_TALK).issuperset(terms_of(text))


def repeats(text: str, original: str, share: float) -> bool:
    """Tell whether a text holds `share` of the terms of another."""
    terms = terms_of(original)
    return original in text if len(terms) < 2 else len(set(terms_of(text)).intersection(terms)) >= share * len(terms)
