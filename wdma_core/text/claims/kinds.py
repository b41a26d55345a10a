"""The lookup keys that a word of a question stands for, such as every drink for "drink"."""

from wdma_core.records import keys
from wdma_core.text.claims.model import SPEAKER
from wdma_core.text.terms import terms_of

_KINDS_ASKED_BY = {
    "drink": "drink beverage",
    "food": "food dish",
    "sport": "sport",
    "animal": "animal pet",
    "language": "language",
    "colour": "colour color",
    "job": "job occupation profession",
    "relative": "relative family",
    "vehicle": "vehicle car",
    "drug": "drug medicine medication",
    "editor": "editor",
    "database": "database",
}
_ASKED = {term: (keys.word(f"={kind}"),) for kind, words in _KINDS_ASKED_BY.items() for term in terms_of(words)}
_LIKINGS = frozenset(terms_of("like prefer favourite favorite enjoy"))


def keys_asked_by(term: str) -> tuple[keys.Key, ...]:
    """Return the keys that a term of a question stands for too."""
    return (keys.word(f"{SPEAKER}:like"), keys.word(f"{SPEAKER}:prefer")) if term in _LIKINGS else _ASKED.get(term, ())
