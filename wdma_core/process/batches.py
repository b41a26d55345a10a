"""Send work to a service that takes only so much at a time, and does not say how much."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batches:
    """Halves a batch that is refused, and keeps to the size that worked."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._largest_taken = 1

    def map(self, send: Callable[[Sequence[Item]], Result], items: Sequence[Item]) -> list[Result]:
        """Return what `send` gives for each batch. A failure that size cannot explain is raised."""
        results: list[Result] = []
        start, size = 0, self._size
        while batch := items[start : start + size]:
            try:
                results.append(send(batch))
            except Exception as error:
                if len(batch) <= self._largest_taken or isinstance(error, TimeoutError | ConnectionError):
                    raise
                size = max(self._largest_taken, len(batch) // 2)
            else:
                start += len(batch)
                self._size, self._largest_taken = size, max(self._largest_taken, len(batch))
        return results
