"""What every reader takes and yields."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from wdma_cli.choices import DateOrder, Format


@dataclass(frozen=True)
class Options:
    """What the person said about a file, where it does not speak for itself."""

    format: Format | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    timezone: str = "UTC"
    text_column: str | None = None
    table: str | None = None
    source: str | None = None
    session: str | None = None
    from_users: tuple[str, ...] = ()
    from_sessions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    """One message or memory, in the shape its file gave it."""

    place: str
    """Where a person would look for it: "line 12", "row 7"."""
    fields: Any
    conversation: Mapping[str, Any] = field(default_factory=dict)
    """The `session`, `at` and `owner` of whatever encloses it."""


@dataclass(frozen=True)
class Rejected:
    """A row that cannot be imported, and why."""

    place: str
    cause: str


@dataclass(frozen=True)
class Source:
    """Something to import. It is read twice: once to survey it and once to store it."""

    description: str
    rows: Callable[[], Iterator[Row | Rejected]]


class UnreadableRowError(ValueError):
    """One row makes no sense. The rest of the file is unaffected."""
