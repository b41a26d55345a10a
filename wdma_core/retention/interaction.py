"""Interaction time: the clock that runs only while messages are being exchanged."""

from bisect import bisect_right
from itertools import accumulate, pairwise


class InteractionClock:
    """Adds up the pauses between messages, each cut off at `idle_seconds`. Times are POSIX seconds."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle = idle_seconds
        self._times: list[float] = []
        self._elapsed: list[float] = []

    def add(self, times: list[float]) -> None:
        """Take in the event times of more messages. Only what lies after the earliest of them is counted again."""
        if not times:
            return
        start = max(0, bisect_right(self._times, min(times)) - 1)
        tail = sorted(self._times[start:] + times)
        pauses = (min(later - earlier, self._idle) for earlier, later in pairwise(tail))
        self._elapsed[start:] = accumulate(pauses, initial=self._elapsed[start] if start else 0.0)
        self._times[start:] = tail

    def hours_at(self, time: float) -> float:
        """Return the hours of interaction from the first message up to `time`."""
        last = bisect_right(self._times, time) - 1
        return 0.0 if last < 0 else (self._elapsed[last] + min(time - self._times[last], self._idle)) / 3600
