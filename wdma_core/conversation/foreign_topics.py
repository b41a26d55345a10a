"""Find the topic of a request to forget that is not in English."""

import re
from collections.abc import Callable, Collection

from wdma_core.text.languages import UNSPACED, is_function_word

_UNIT = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_CLAUSE = re.compile(r"[,;:] |[，、；：]|\s[-–—]\s")


def topic_of(request: str, language: str, asking: Collection[str], chance: Callable[[str], float]) -> str:
    """Return the words that name something, from the clause that most likely asks or else from the nearest."""
    clauses = _CLAUSE.split(request)
    first = max(range(len(clauses)), key=lambda n: chance(clauses[n]))
    named = (_naming(clause, language, asking) for clause in (*clauses[first:], *reversed(clauses[:first])))
    return next(filter(None, named), "")


def pieces_of(text: str) -> list[str]:
    """Return the words of a text or, in Chinese and Japanese, its characters and their pairs."""
    return [*_UNIT.findall(text.lower()), *re.findall(f"(?=([{UNSPACED}]{{2}}))", text)]


def _naming(clause: str, language: str, asking: Collection[str]) -> str:
    def names(unit: re.Match[str]) -> bool:
        start, end = unit.span()
        pairs = (clause[max(0, start - 1) : end], clause[start : end + 1]) if language in ("zh", "ja") else ()
        return not (is_function_word(unit[0], language) or any(each in asking for each in (unit[0].lower(), *pairs)))

    naming = list(filter(names, _UNIT.finditer(clause)))
    if language in ("zh", "ja"):
        return clause[naming[0].start() : naming[-1].end()] if naming else ""
    return " ".join(unit[0] for unit in naming)
