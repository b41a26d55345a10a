"""Caches that hold users' words, and so are emptied whenever something is forgotten."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LONGEST_SHORT = 600  # characters
_clearers: list[Callable[[], None]] = []


def worded_cache(size: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Cache a function's latest results until the next `empty_all`."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached = lru_cache(size)(function)
        _clearers.append(cached.cache_clear)
        return cast("Callable[Arguments, Result]", cached)

    return decorate


def short_text_cache(size: int) -> Callable[[Callable[[str], Result]], Callable[[str], Result]]:
    """Do the same for a function of one text. Long texts are not kept, so the cache stays small."""

    def decorate(function: Callable[[str], Result]) -> Callable[[str], Result]:
        cached = worded_cache(size)(function)

        @wraps(function)
        def answer(text: str) -> Result:
            return cached(text) if len(text) <= _LONGEST_SHORT else function(text)

        return answer

    return decorate


def empty_all() -> None:
    """Empty every such cache."""
    for clear in _clearers:
        clear()
