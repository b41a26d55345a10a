"""A chat transcript, whatever framework it came from."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple


class ToolCall(NamedTuple):
    """A call that the assistant asked for."""

    id: str
    name: str
    arguments: Any
    """Parsed JSON, or the raw text where the model wrote none."""


@dataclass(frozen=True, slots=True)
class Message:
    """One message, with secrets redacted and injected context removed."""

    role: Literal["user", "assistant", "tool", "system"]
    text: str
    at: datetime
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """For a tool result, the call that it answers."""
    status: Literal["success", "error", "refused"] | None = None
    """For a tool result, what the framework knew of the outcome."""
    memory_id: str | None = None
    """The memory that holds its text, if any does."""
