"""Cut a page from a list that may be too long to count."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

Row = TypeVar("Row")

PAGE = 25
_COUNTED_AHEAD = 1000


@dataclass(frozen=True)
class Page:
    """Some rows of a list."""

    rows: list[Any]
    total: int
    is_total_exact: bool
    """False where there are more than `total`."""
    page: int
    """From 0. Past the end, it is the last."""
    size: int
    more: bool


def page_of(rows: Iterable[Row], number: int, counted_ahead: int = _COUNTED_AHEAD) -> Page:
    """Return a page, and count the rows up to some way past it."""
    most = number * PAGE + counted_ahead
    seen = list(islice(rows, most + 1))
    number = min(number, max(0, len(seen) - 1) // PAGE)
    start = number * PAGE
    return Page(
        seen[start : start + PAGE], min(len(seen), most), len(seen) <= most, number, PAGE, len(seen) > start + PAGE
    )
