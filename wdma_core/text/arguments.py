"""Look inside tool arguments: their leaves, their differences, and which of them a text speaks of."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final

ABSENT: Final = object()
"""Stands for an argument that a call left out."""

_DEEPEST = 8


@dataclass(frozen=True)
class Change:
    """One variable that differs between two calls."""

    path: str
    before: Any
    after: Any


def leaves(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield every scalar with its path, such as `items[0].sku`."""
    if isinstance(value, Mapping) and depth < _DEEPEST:
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else str(key), depth + 1)
    elif isinstance(value, list) and depth < _DEEPEST:
        for index, inner in enumerate(value):
            yield from leaves(inner, f"{path}[{index}]", depth + 1)
    else:
        yield path, value


def changes(before: Any, after: Any, path: str = "") -> list[Change]:
    """List what differs. An entry added to or dropped from a list is one change."""
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        pairs = [
            (f"{path}.{key}" if path else str(key), before.get(key, ABSENT), after.get(key, ABSENT))
            for key in {**before, **after}
        ]
    elif isinstance(before, list) and isinstance(after, list):
        pairs = [(f"{path}[{i}]", _entry(before, i), _entry(after, i)) for i in range(max(len(before), len(after)))]
    else:
        same = before == after and isinstance(before, bool) == isinstance(after, bool)
        return [] if same else [Change(path, before, after)]
    return [change for inner, old, new in pairs for change in changes(old, new, inner)]


def general(path: str) -> str:
    """Drop the positions from a path: `items[0].sku` becomes `items[].sku`."""
    return re.sub(r"\[\d+\]", "[]", path)


def last_name(path: str) -> str:
    """Return the innermost name of a path."""
    return general(path).replace("[]", "").rpartition(".")[2]


def values_at(arguments: Mapping[str, Any], path: str) -> list[Any]:
    """Return every value at a general path, containers included."""
    found: list[Any] = [arguments]
    for part in re.findall(r"\[\]|[^.\[\]]+", path):
        if part == "[]":
            found = [entry for value in found if isinstance(value, list) for entry in value]
        else:
            found = [value[part] for value in found if isinstance(value, Mapping) and part in value]
    return found


def spelled(value: Any) -> str:
    """Write a scalar as a message would. Anything else has no spelling."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def occurrences(text: str, value: Any) -> Iterator[tuple[int, int]]:
    """Yield the spans in which a value stands whole, not as part of a longer word or number."""
    needle = spelled(value)
    start = text.find(needle) if needle else -1
    while start >= 0:
        end = start + len(needle)
        before, after = text[max(0, start - 2) : start], text[end : end + 2]
        if not re.search(r"(?:[A-Za-z0-9_]|\d[.-])\Z", before) and not re.match(r"[A-Za-z0-9_]|[.-][1-9]", after):
            yield start, end
        start = text.find(needle, end)


def holds(text: str, value: Any) -> bool:
    """Tell whether a value stands whole in a text."""
    return next(occurrences(text, value), None) is not None


def name_words(name: str) -> list[str]:
    """Split an identifier into lower-case words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", name)]


def implicated(error: str, arguments: Mapping[str, Any]) -> set[str]:
    """Return the paths that an error is about: those whose value it quotes, or else those it names best."""
    scalars = dict(leaves(arguments))
    folded = error.casefold()
    quoted = {path for path, value in scalars.items() if len(spelled(value)) > 1 and holds(folded, _folded(value))}
    if quoted:
        return quoted
    naming = {path: named_share(error, path) for path in scalars}
    best = max(naming.values(), default=0)
    return {path for path, share in naming.items() if share == best > 0}


def named_share(error: str, path: str) -> float:
    """Return how much of an argument's name an error uses, from 0 to 1."""
    said = {word.removesuffix("s") for word in name_words(error)}
    words = [word.removesuffix("s") for word in name_words(last_name(path))]
    telling = [word for word in words if word not in ("id", "name", "number", "to", "of", "in", "is")] or words
    return sum(word in said for word in telling) / len(telling) if telling else 0.0


def _folded(value: Any) -> str:
    return spelled(value).casefold()


def _entry(entries: list[Any], index: int) -> Any:
    return entries[index] if index < len(entries) else ABSENT
