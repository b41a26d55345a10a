"""Let other threads get on while one does long work in Python.

A call gives up Python's lock at each statement and each run of a model, hundreds of times in all. Beside a busy thread
it then waits a whole switch interval to get it back, and the default of five milliseconds adds up to seconds.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_BRIEF_MICROSECONDS = 250

_at_work: set[object] = set()
_usual: list[float] = []


@contextmanager
def in_short_turns() -> Iterator[None]:
    """Shorten the switch interval until the last such block ends. It takes no lock, so Ctrl-C cannot leave one held."""
    token = object()
    try:
        _at_work.add(token)
        if _microseconds(before := sys.getswitchinterval()) > _BRIEF_MICROSECONDS:
            _usual[:] = [before]
            _set(_BRIEF_MICROSECONDS)
        yield
    finally:
        _at_work.discard(token)
        _restore()


def _restore() -> None:
    is_ours = _microseconds(sys.getswitchinterval()) == _BRIEF_MICROSECONDS  # or else the program has set its own
    if is_ours and _usual and not _at_work:
        _set(_microseconds(_usual[0]))


def _after_fork() -> None:
    _at_work.clear()
    _restore()


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)


def _set(microseconds: int) -> None:
    sys.setswitchinterval((microseconds + 0.5) / 1e6)  # Python rounds it down


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
