"""Make `fork` safe: nothing is open or half done at that moment, and the child starts afresh.

SQLite's locks do not pass to a child, so a connection that crosses a fork can lose writes without a sign.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Protocol


class ForkAware(Protocol):
    """Something that holds connections, locks or threads."""

    def before_fork(self) -> None:
        """Let go of what must not be inherited."""

    def after_fork_in_child(self) -> None:
        """Replace what did not survive."""


class _Barrier:
    def __init__(self) -> None:
        self.members: weakref.WeakSet[ForkAware] = weakref.WeakSet()
        self._reset()

    def _reset(self) -> None:
        self._lock = threading.RLock()  # used directly, since Ctrl-C can come between a condition and its lock
        self._changed = threading.Condition(self._lock)
        self._busy: dict[int, int] = {}
        self._forks = 0

    @contextmanager
    def held_off(self) -> Iterator[None]:
        thread = threading.get_ident()
        with self._lock:
            while self._forks and thread not in self._busy:
                self._changed.wait()
            self._busy[thread] = self._busy.get(thread, 0) + 1
        try:
            yield
        finally:
            with self._lock:
                self._busy[thread] -= 1
                if not self._busy[thread]:
                    del self._busy[thread]
                    self._changed.notify_all()

    def before(self) -> None:
        with self._lock:
            self._forks += 1
            self._changed.wait_for(lambda: not self._busy.keys() - {threading.get_ident()})
        for member in list(self.members):
            member.before_fork()

    def in_parent(self) -> None:
        with self._lock:
            self._forks -= 1
            self._changed.notify_all()

    def in_child(self) -> None:
        self._reset()
        for member in list(self.members):
            member.after_fork_in_child()


@cache
def _barrier() -> _Barrier:
    barrier = _Barrier()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=barrier.before, after_in_parent=barrier.in_parent, after_in_child=barrier.in_child)
    return barrier


def watch(member: ForkAware) -> None:
    """Tell `member` of every fork while it lives."""
    _barrier().members.add(member)


@contextmanager
def held_off() -> Iterator[None]:
    """Make a fork in another thread wait until the block ends."""
    with _barrier().held_off():
        yield
