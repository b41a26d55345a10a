"""Bounded maps for what adapters keep about users between calls."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakSet

from cachetools import LRUCache


class HoldsText(Protocol):
    """Something that keeps a user's words."""

    def drop_text(self) -> None:
        """Let go of those that can be read again or are not needed, since some may have been deleted."""


Value = TypeVar("Value", bound=HoldsText)
Key = tuple[Hashable, ...]
"""It starts with the user."""

_CAPACITY = 2048


class Recent(Generic[Value]):
    """Keeps the values that were used last. Safe across threads."""

    def __init__(self) -> None:
        self._values: LRUCache[Key, Value] = LRUCache(_CAPACITY)
        self._lock = threading.RLock()
        with _listing:
            _all.add(self)

    def put(self, key: Key, value: Value) -> Value:
        """Set the value for `key`, and return it."""
        with self._lock:
            self._values[key] = value
        return value

    def get_or_make(self, key: Key, make: Callable[[], Value]) -> Value:
        """Return the value for `key`, making it if there is none. All users wait for `make`, so it does no I/O."""
        with self._lock:
            return self.put(key, self._values[key] if key in self._values else make())

    def pop(self, key: Key) -> Value | None:
        """Remove and return the value for `key`, if any."""
        with self._lock:
            return self._values.pop(key, None)

    def drop_text_of(self, user: str) -> None:
        """Have a user's values let go of their text."""
        with self._lock:
            values = [self._values[key] for key in list(self._values) if key[0] == user]
        for value in values:
            value.drop_text()


_all: "WeakSet[Recent[Any]]" = WeakSet()
_listing = threading.Lock()


def drop_text_of(user: str) -> None:
    """Have every adapter let go of a user's text."""
    with _listing:
        maps = list(_all)
    for recent in maps:
        recent.drop_text_of(user)
