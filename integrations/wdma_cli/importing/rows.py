"""What every reader takes and yields."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from wdma_cli.choices import DateOrder, Format
from wdma_cli.importing.shapes import label_of
from wdma_core import InvalidInputError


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


class LeftOut(Enum):
    """Why a row that was understood is not imported."""

    ABANDONED = "On a branch that was edited, retried or rewound."
    REASONING = "A model's reasoning."
    SUMMARY = "A model's summary of the chat."
    SUBAGENT = "A sub-agent's conversation."
    MACHINERY = "A command, a hidden message or the app's own record."
    NO_TEXT = "An attachment whose text is not in the export."


@dataclass(frozen=True)
class Row:
    """One message or memory, in the shape its file gave it."""

    place: str
    """Where a person would look for it: "line 12", "row 7"."""
    fields: Any
    """Any JSON value, or why the row is `LeftOut`."""
    conversation: Mapping[str, Any] = field(default_factory=dict)
    """The `session`, `at` and `owner` of whatever encloses it."""


@dataclass(frozen=True)
class Rejected:
    """A row that cannot be imported, and why."""

    place: str
    cause: str
    is_foreign: bool = False
    """Whether it is in no shape that is known."""


@dataclass(frozen=True)
class Source:
    """Something to import. It is read twice: once to survey it and once to store it."""

    description: str
    rows: Callable[[], Iterator[Row | Rejected]]


class UnreadableRowError(ValueError):
    """One row makes no sense. The rest of the file is unaffected."""


class ForeignRowError(UnreadableRowError):
    """A row is in no shape that is known."""


def not_understood(finding: str) -> InvalidInputError:
    """Build the error for a file in no format that is read."""
    return InvalidInputError(
        f"Its format is not understood. {finding} WDMA reads exports of ChatGPT, Claude, Open WebUI, mem0 and its own, "
        "Claude Code's logs, LangChain's and LlamaIndex's histories, JSON or CSV with a role and content, and text."
    )


def about(**facts: object) -> dict[str, str]:
    """Return what is known of a conversation, for its rows to share."""
    return {name: label for name, value in facts.items() if (label := label_of(value))}
