"""What the public calls return."""

from datetime import date, datetime
from typing import Any

from pydantic import Field

from wdma_core.records.base import Frozen
from wdma_core.records.enums import Decision, Form, Kind, Source, Status
from wdma_core.records.reasons import Reason
from wdma_core.records.speech import Voice


class Receipt(Frozen):
    """The outcome of storing one text."""

    id: str | None
    """The memory that holds the text, or None when there is none."""
    stored: bool
    """Whether the text is in memory, as a new memory or as one more event on an existing one."""
    reason: str
    """What happened, in plain words."""

    @property
    def overtaken(self) -> bool:
        """Whether it was kept out because something of the user's was deleted while it was under way."""
        return self.reason == Reason.OVERTAKEN.words


class StoredMemory(Frozen):
    """One memory, or one outdated sentence of it."""

    id: str
    text: str
    at: datetime
    """When it was last said."""
    source: Source
    kind: Kind
    form: Form
    status: Status
    confidence: float
    metadata: dict[str, Any]
    """The caller's own. Passages and sentences carry their message's."""
    origin: str | None = None
    speaker: str | None = None
    agent: str | None = None
    project: str | None = None
    session: str | None = None
    category: str | None = None
    until: datetime | None = None
    """When it stopped being true."""
    parent: str | None = None
    """The message that this passage or sentence is part of."""
    pinned: bool = False
    sources: tuple[str, ...] = ()
    """The memories it derives from."""
    question: str | None = None
    """What it answers, if it means nothing without that."""
    voice: Voice = Voice.OWN
    """Whether the user pasted it or made it up."""


class Item(StoredMemory):
    """A memory that a recall considered, with the gate's verdict."""

    decision: Decision
    reasons: list[str]
    """Why, in plain words."""
    influence: float
    """How much it may affect this answer, from 0 to 1."""
    day: date
    """The user's day on which it was said."""
    factors: dict[str, float] = Field(default_factory=dict, repr=False)
    """The eight factors of the influence score, and the memory's heat."""


class Context(Frozen):
    """What a recall lets into the prompt, and what it kept out."""

    text: str
    """Ready for a prompt, within the budget, and empty when nothing qualifies."""
    items: list[Item]
    """What `text` holds, best first."""
    withheld: list[Item]
    """Relevant, but kept out by the gate."""
    trace_id: str

    def __str__(self) -> str:
        """Return the text, so that a context put in an f-string shows nothing that was withheld."""
        return self.text


class ForgetRequest(Frozen):
    """A user's wish, in plain words, that something be forgotten."""

    id: str
    """The message that asks."""
    text: str
    at: datetime
    memories: list[StoredMemory]
    """The sentences that stay out of prompts because of it, and that a deletion would take."""


class Shown(Frozen):
    """What a chat's model was given beside one message."""

    text: str
    trace_id: str | None


class ChatUpdate(Frozen):
    """What a chat has gained."""

    messages: list[dict[str, Any]]
    is_whole: bool
    """Whether these are all of the chat, because something before them was changed or deleted."""
    mark: str
    """Pass it to the next `since`."""


class Screened(Frozen):
    """The gate's verdict on one of the caller's documents."""

    position: int
    """Where it stood in the list that was given."""
    text: str
    """What may be shown: the same text, unless it needs a caveat or has an outdated sentence."""
    decision: Decision
    reasons: list[str]


class Screening(Frozen):
    """What the gate made of a list of documents."""

    kept: list[Screened]
    withheld: list[Screened]
    trace_id: str


class Value(Frozen):
    """An exact value under a namespace and a key."""

    user: str
    namespace: tuple[str, ...]
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    memory_id: str | None = None
    """The memory that holds its text."""
    order: int = 0
    """Orders a user's values that were created at the same time."""
    version: int = 0
    """Orders those that were updated at the same time."""
    expires: datetime | None = None
    """When `sweep` may delete it."""


class UpkeepReport(Frozen):
    """What `maintain` did."""

    owners: int
    """How many users and corpora were visited."""
    done: dict[str, int]
    """A count for each kind of work."""
    problems: list[str]
    """Work that failed and will be tried again."""
