"""A lock for each owner, so that nobody waits for another's."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary


class Turns:
    """Keeps only the locks that somebody holds or waits for."""

    def __init__(self) -> None:
        self._finding = threading.Lock()
        self._locks: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()

    def lock(self, owner: Hashable) -> "threading.RLock":
        """Return an owner's lock."""
        with self._finding:
            return self._locks.setdefault(owner, threading.RLock())

    @contextmanager
    def of(self, owner: Hashable, seconds: float) -> Iterator[None]:
        """Hold an owner's lock, or raise `TimeoutError`."""
        if not (lock := self.lock(owner)).acquire(timeout=seconds):
            raise TimeoutError(f"no turn in {seconds:g} seconds")
        try:
            yield
        finally:
            lock.release()
