"""Caches that hold users' words, and so are emptied whenever something is forgotten."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_clearers: list[Callable[[], None]] = []


def worded_cache(size: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Cache a function's latest results until the next `empty_all`."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached = lru_cache(size)(function)
        _clearers.append(cached.cache_clear)
        return cast("Callable[Arguments, Result]", cached)

    return decorate


def empty_all() -> None:
    """Empty every such cache."""
    for clear in _clearers:
        clear()
