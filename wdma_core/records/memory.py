"""A memory on its way in, in the ledger, and as it stands at one moment."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import Field

from wdma_core.records.base import Frozen, Vectors
from wdma_core.records.enums import Form, Kind, Source, Status
from wdma_core.records.learning import LearningState
from wdma_core.records.metadata import Metadata
from wdma_core.records.retention import DecayClass, RetentionState
from wdma_core.records.revision import RevisionState, Span


class Record(Frozen):
    """One stored message, one passage of a long message, or something derived from others."""

    id: str
    seq: int = 0
    """Its place among the owner's records, set by the ledger."""
    arrival: int = 0
    """Orders equal event times. It rises when the text is said again."""

    # Only the fields in WORDED may hold a user's words, since only they are stored where erasure is exact.
    text: str
    metadata: Metadata = Field(default_factory=dict)
    detail: dict[str, Any] = Field(default_factory=dict)
    """JSON data of the capability that made a derived memory."""

    source: Source = Source.USER
    origin: str | None = None
    speaker: str | None = None
    agent: str | None = None
    project: str | None = None
    session: str | None = None
    category: str | None = None

    said: tuple[datetime, ...]
    """Each event time at which this text was said, oldest first."""
    recorded_at: datetime
    expires: datetime | None = None
    """When the caller said that it stops being true."""

    form: Form = Form.BELIEF
    kind: Kind = Kind.SEMANTIC
    confidence: float = 1.0
    hold: Status | None = None
    """`quarantined` or `revoked`, which override whatever else is true of the memory."""
    hold_reason: str | None = None

    parent: str | None = None
    """The long message that this is a passage of."""
    parts: tuple[str, ...] = ()
    """The passages of this long message. They are searched and revised in its place."""
    sources: tuple[str, ...] = ()
    """The memories this one derives from. It is erased with any of them."""

    revision: RevisionState = RevisionState()
    learning: LearningState = LearningState()
    retention: RetentionState = RetentionState()

    def sentence(self, span: Span | None) -> str:
        """Return a part of the text, or with None all of it."""
        return self.text[span[0] : span[1]] if span else self.text

    @property
    def root(self) -> str:
        """The id of the whole message."""
        return self.parent or self.id

    @property
    def at(self) -> datetime:
        """When it was last said."""
        return self.said[-1]


WORDED = frozenset({"text", "metadata", "detail"})


@dataclass(frozen=True, slots=True)
class Draft:
    """A checked request to store one text."""

    text: str
    at: datetime
    source: Source = Source.USER
    origin: str | None = None
    speaker: str | None = None
    session: str | None = None
    category: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    kind: Kind | None = None
    decay: DecayClass | None = None
    pinned: bool = False
    expires: datetime | None = None
    key: str | None = None
    replaces: str | None = None
    message: tuple[object, ...] | None = None
    """What identifies a transcript's message. Only a keyed digest of it is stored."""
    stands_alone: bool = False
    """Whether it derives from nothing, even where it repeats a belief."""
    replayed: bool = False
    """Old history sent again with no stable identity, which counts only if its text is new."""
    timed: bool = True
    """False when the caller gave no time, so that the call itself is the event."""


class Entry(NamedTuple):
    """What makes a record findable. Stored with its text and erased with it."""

    terms: tuple[str, ...] = ()
    """Keyword terms, and lookup keys, which start with '#' and hold no space."""
    vector: Vectors | None = None


class Piece(NamedTuple):
    """A record, or a part of its sentences, as it stands at one moment."""

    id: str
    """The record's id, or for a sentence that stands apart, that id, a dot and a suffix."""
    text: str
    status: Status
    at: datetime
    """When it was last said, up to that moment."""
    until: datetime | None = None
    """When it stopped being true."""
    successors: tuple[str, ...] = ()
    """Records that replaced it."""
    rivals: tuple[str, ...] = ()
    """Records that dispute it."""
    restates: tuple[str, ...] = ()
    """Records that say all that this says."""
    newer: tuple[str, ...] = ()
    """Later records on the same matter, which rank above it though both hold."""
    span: Span | None = None
    """Where it stands in the record's text, if it is one sentence."""
    hedged: bool = False
    notes: tuple[str, ...] = ()
    """Short remarks for the prompt, such as the date that "yesterday" meant."""


def record_id(piece_id: str) -> str:
    """Return the id of the record that a piece belongs to."""
    return piece_id.partition(".")[0]
