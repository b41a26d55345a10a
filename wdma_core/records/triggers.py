"""Triggers, which are data and never code, and the record of their firing."""

from datetime import datetime, timedelta
from enum import StrEnum, auto

from pydantic import ConfigDict

from wdma_core.records.base import Frozen
from wdma_core.records.enums import Kind, Source
from wdma_core.records.metadata import Metadata


class Condition(StrEnum):
    """What a trigger waits for."""

    CREATED = auto()
    HEAT_ABOVE = auto()
    HEAT_BELOW = auto()
    TIME = auto()
    EXPIRY = auto()
    CONTRADICTED = auto()
    SUPERSEDED = auto()
    CORROBORATED = auto()
    TAGGED = auto()
    EXPECTED = auto()
    FORGET_REQUESTED = auto()


class Verb(StrEnum):
    """What an action does."""

    BOOST = auto()
    PIN = auto()
    DEPRECATE = auto()
    TAG = auto()
    LINK = auto()
    ALERT = auto()
    CALL = auto()


class Action(Frozen):
    """One thing that a trigger does."""

    model_config = ConfigDict(extra="forbid")

    do: Verb
    value: str | None = None
    """The tag, the id to link to, the alert's text, or the handler's name."""
    target: str | None = None
    """The memory to act on. By default it is the one that set the trigger off."""


class Trigger(Frozen):
    """A condition on one memory, or on all that pass a filter, and what to do when it is met."""

    id: str
    when: Condition
    actions: tuple[Action, ...]
    memory_id: str | None = None
    where: Metadata | None = None
    kind: Kind | None = None
    tag: str | None = None
    agent: str | None = None
    """The agent whose memories it watches."""
    level: float | None = None
    at: datetime | None = None
    """When a time trigger is next due."""
    before: timedelta | None = None
    """How long ahead of an expiry, or of an expected request, it fires."""
    every: timedelta | None = None
    repeat: bool = False
    source: Source = Source.USER
    """Whose trust its alerts carry."""
    author: str | None = None
    """The agent that added it. It sees what that agent sees, and its alerts go to that agent."""
    project: str | None = None
    created_at: datetime
    fired: int = 0


class Firing(Frozen):
    """One occasion on which a trigger's condition was met."""

    id: str
    trigger_id: str
    when: Condition
    memory_id: str | None
    user: str
    author: str | None = None
    """The agent that added the trigger."""
    project: str | None = None
    at: datetime
    depth: int
    """Its place in a chain of triggers, from 1."""
    error: str | None = None
    """Why an action is not done, or why the chain was cut here. It is cleared when a retry succeeds."""
