"""Which of the memories in a prompt shaped a call or an answer, and which bore on a failure."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from wdma_core.text.arguments import holds, implicated, last_name, leaves, name_words, spelled
from wdma_core.text.terms import fold, terms_of

_LONGEST_VALUE = 200
_NOT_ABOUT_ARGUMENTS = re.compile(
    r"(?i)unauthori[sz]ed|unauthenticated|not (?:logged|signed) in|log ?in|api[ _]key|token|not a valid tool"
    r"|unknown tool|tool \S+ not found|missing|required|unexpected keyword|\bfirst\b|deprecated"
    r"|\b(?:Attribute|Name|Import|Type|ZeroDivision|NotImplemented|Recursion)Error"
)
_ABOUT_A_VALUE = re.compile(
    r"(?i)not found|no such|unknown|invalid|not (?:a )?valid|not exist|n't exist|reject|declin|expired|closed|wrong"
    r"|incorrect|unrecogni|not recogni|no longer|KeyError|LookupError"
)
_ABOUT_ITS_FORM = re.compile(r"(?i)format|YYYY|\bISO\b|upper.?case|lower.?case|valid (?:integer|string|number|list)")


def suppliers(arguments: Mapping[str, Any], memories: Mapping[str, str], elsewhere: str) -> dict[str, set[str]]:
    """Map each memory that supplied a value to the paths it filled.

    `elsewhere` is the rest of what the model saw. A value that stands there needed no memory.
    """
    seen = fold(elsewhere)
    texts = {id: fold(text) for id, text in memories.items()}
    supplied: dict[str, set[str]] = {}
    for path, value in leaves(arguments):
        needle = fold(spelled(value))
        if not needle or len(needle) > _LONGEST_VALUE or holds(seen, needle) or not terms_of(needle):
            continue
        holders = [id for id, text in texts.items() if holds(text, needle)]
        if len(holders) > 1 or len(needle) < 3:  # A common value belongs to the memory that is about this argument.
            about = set(terms_of(" ".join(name_words(last_name(path)))))
            fitting = [id for id in holders if about.intersection(terms_of(memories[id]))]
            holders = fitting or (_closest(holders, memories, elsewhere) if len(needle) >= 3 else [])
        for id in holders:
            supplied.setdefault(id, set()).add(path)
    return supplied


def at_fault(error: str, arguments: Mapping[str, Any], supplied: Mapping[str, set[str]]) -> set[str]:
    """Return the suppliers whose value the tool rejected. When that is unclear, nobody is blamed."""
    if _ABOUT_ITS_FORM.search(error):  # The value was true, and the model wrote it the wrong way.
        return set()
    scalars = dict(leaves(arguments))
    paths = implicated(error, arguments)
    quoted = any(holds(fold(error), fold(spelled(scalars[path]))) for path in paths)
    if not quoted and _NOT_ABOUT_ARGUMENTS.search(error):
        return set()
    if not paths and (len(scalars) == 1 or (len(supplied) == 1 and _only_candidate(error, scalars, supplied))):
        paths = set(scalars)
    return {id for id, filled in supplied.items() if filled & paths}


def behind_answer(answer: str, memories: Mapping[str, str], elsewhere: str) -> set[str]:
    """Return the memories that gave the answer something which the model could not have had from elsewhere."""
    fresh = set(terms_of(answer)).difference(terms_of(elsewhere))
    context = set(terms_of(answer)).union(terms_of(elsewhere))
    given = {}
    for id, text in memories.items():
        terms = set(terms_of(text))
        taken = terms & fresh
        names = set(terms_of(" ".join(re.findall(r"(?<=[^.!?] )[A-Z]\w+|\w{0,30}\d\w{1,30}", text))))
        covered = len(terms & context) / len(terms) if terms else 0
        if taken and (taken & names or covered > 0.5 or len(taken) >= 4):
            given[id] = taken
    return {id for id, taken in given.items() if not any(taken < other for other in given.values())}


def relayed(answer: str, results: Mapping[str, str], request: str) -> set[str]:
    """Return the tool results from which an answer took words that the request did not have."""
    fresh = set(terms_of(answer)).difference(terms_of(request))
    return {id for id, text in results.items() if not fresh.isdisjoint(terms_of(text))}


def _closest(ids: Iterable[str], memories: Mapping[str, str], text: str) -> list[str]:
    wanted = set(terms_of(text))
    overlap = {id: len(wanted.intersection(terms_of(memories[id]))) for id in ids}
    return [id for id, shared in overlap.items() if shared == max(overlap.values())]


def _only_candidate(error: str, scalars: Mapping[str, Any], supplied: Mapping[str, set[str]]) -> bool:
    """Tell whether the error rejects some value without saying which, and the remembered one is the only identifier."""
    remembered = set().union(*supplied.values())
    others = (value for path, value in scalars.items() if path not in remembered and isinstance(value, str))
    return bool(_ABOUT_A_VALUE.search(error)) and not any(re.search(r"[\d@_]", value) for value in others)
