"""A bounded map for state that an abandoned run would otherwise leave behind."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")

_CAPACITY = 2048


class Recent(Generic[Value]):
    """Keeps the values that were used last. Safe across threads."""

    def __init__(self) -> None:
        self._values: LRUCache[Hashable, Value] = LRUCache(_CAPACITY)
        self._lock = threading.RLock()

    def put(self, key: Hashable, value: Value) -> Value:
        """Set the value for `key`, and return it."""
        with self._lock:
            self._values[key] = value
        return value

    def get_or_make(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Return the value for `key`, making it if there is none."""
        with self._lock:
            return self.put(key, self._values[key] if key in self._values else make())

    def pop(self, key: Hashable) -> Value | None:
        """Remove and return the value for `key`, if any."""
        with self._lock:
            return self._values.pop(key, None)
