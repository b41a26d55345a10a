"""What the tools return. None of it holds quarantined text."""

from datetime import datetime

from pydantic import BaseModel

from wdma_core import Decision, Source, Status


class Shown(BaseModel):
    """A memory in a context."""

    id: str
    text: str
    question: str | None = None
    at: datetime
    source: Source
    status: Status
    decision: Decision


class Sentence(BaseModel):
    """One fact of a message, under an id that names it alone."""

    id: str
    text: str
    question: str | None
    source: Source
    status: Status


class Recalled(BaseModel):
    """A context, and the ids that other tools take."""

    context: str
    items: list[Shown]
    withheld: int
    trace_id: str


class Standing(BaseModel):
    """How a memory stands after feedback."""

    id: str
    status: Status
    confidence: float


class Deleted(BaseModel):
    """How many things were deleted."""

    deleted: int


class Verdict(BaseModel):
    """Why one memory was shown or withheld."""

    id: str
    decision: Decision
    reasons: list[str]
    influence: float


class Explained(BaseModel):
    """A recorded decision."""

    event: str
    at: datetime
    decisions: list[Verdict]
