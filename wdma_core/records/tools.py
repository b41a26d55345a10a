"""Tool calls, how they ended, and the task they belong to."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from wdma_core.records.base import Frozen


class Outcome(StrEnum):
    """How a tool call ended."""

    SUCCESS = "success"
    FAILURE = "failure"
    UNAVAILABLE = "unavailable"
    """A timeout, rate limit or outage. The call failed, but it blames no memory and teaches no lesson."""
    REFUSED = "refused"
    """A person declined or interrupted the call. It is no failure."""


class ToolResult(Frozen):
    """What a classifier is asked about."""

    tool: str
    arguments: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    text: str
    status: str | None = None
    """What the framework reported: "success", "error" or "refused"."""


Classifier = Callable[[ToolResult], Outcome | str | None]
"""Says how a call ended, or returns None to leave it to the default."""


class Step(Frozen):
    """A message of a task. A tool's step holds both the call and its result."""

    role: Literal["user", "assistant", "tool"]
    text: str
    memory_id: str | None = None
    tool: str = ""
    arguments: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    outcome: Outcome | None = None
    batch: int = 0
    """Calls made side by side share a batch, so none of them is a reaction to another."""
    drew_on: tuple[str, ...] = ()
    """The memories that gave this call or answer some of its words."""
    corrects: bool = False
    """Whether the user is rejecting the answer before."""
    key: str = ""
    """Names the episode that starts at a failure or a correction."""
    depth: int = 0
    """How far that episode is to be expanded."""
    settled: bool = False
    """Whether that episode has been learned from."""


class Recovery(Frozen):
    """A rejected call, the call that worked in its place, and the steps around them."""

    steps: tuple[Step, ...]
    failed_at: int
    worked_at: int
    complaint: str
    """What the tool or the user said was wrong."""
    by_user: bool = False
    """Whether it was the user, and not the tool, who rejected the first call."""

    @property
    def failed(self) -> Step:
        """The call that was rejected."""
        return self.steps[self.failed_at]

    @property
    def worked(self) -> Step:
        """The call that worked."""
        return self.steps[self.worked_at]

    @property
    def between(self) -> tuple[Step, ...]:
        """What happened from one to the other."""
        return self.steps[self.failed_at + 1 : self.worked_at]


class Task(Frozen):
    """The latest task of one session, kept between calls."""

    at: datetime
    steps: tuple[Step, ...] = ()
    batch: int = 0
    shown: frozenset[str] = frozenset()
    """The memories in the prompts of this turn."""
    used: frozenset[str] = frozenset()
    """The memories credited in this turn."""
    blamed: frozenset[str] = frozenset()
    """The memories blamed in this turn."""
    tested: frozenset[str] = frozenset()
    """The lessons that this task has already counted for or against."""
    playbook: str | None = None
    """The playbook that this task is counted towards."""
    succeeded: bool = True
    """How it is counted there."""
    reported: bool = False
    """Whether the caller has said how it ended."""
