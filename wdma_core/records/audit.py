"""What the audit calls return."""

from datetime import datetime
from typing import Any

from wdma_core.records.base import Frozen
from wdma_core.records.enums import Decision


class TracedDecision(Frozen):
    """The gate's verdict on one memory, as a trace recorded it."""

    id: str
    decision: Decision
    reasons: list[str]
    influence: float
    factors: dict[str, float]
    """The eight factors of the influence score, and the memory's heat."""
    text: str | None
    """The words that were judged, with `[erased]` for any deleted since. None when the memory is gone."""
    is_shown: bool = False
    """Whether it went into this context. What the gate admits is left out where the chat already holds it."""


class Trace(Frozen):
    """One recorded decision. `str(trace)` explains it in plain words."""

    id: str
    event: str
    """What happened, such as `recall`, `remember`, `feedback` or `forget`."""
    at: datetime
    policy: str
    """The version of the policy in force."""
    hash: str
    previous: str
    decisions: list[TracedDecision]
    details: dict[str, Any]
    """The rest of the record: ids, codes and numbers, with fractions in thousandths."""
    explanation: str
    context: str | None = None
    """The text that a recall returned, with `[erased]` for what was deleted since. None for any other event."""
    is_exact: bool = False
    """Whether `context` has the digest that the recall recorded, and so is that text to the letter."""
    request: str | None = None
    """What a recall was asked, where the store holds that as a message. It is empty for a profile."""
    agent: str | None = None
    session: str | None = None

    def __str__(self) -> str:
        return self.explanation


class Fault(Frozen):
    """The first thing wrong with one owner's chain."""

    owner: str
    """The user or corpus, or an opaque digest for one who has nothing stored."""
    trace: int
    """The trace's number, which is the first part of its id."""
    problem: str

    def __str__(self) -> str:
        return f"Trace {self.trace} of {self.owner!r} {self.problem}."


class Verification(Frozen):
    """The result of checking every trace chain."""

    ok: bool
    traces: int
    faults: list[Fault]
    heads: dict[str, str]
    """The end of each chain. Keep it elsewhere, and pass it to a later `verify` to prove that no tail was cut."""


class Stats(Frozen):
    """How much a store holds."""

    users: int
    memories: int
    traces: int
    embedder: str
    dimension: int
    format: int
    size_bytes: int | None
    """Of the folder. None on a database server."""
    llm_calls: int = 0
    """How often `llm=` has been called for this store, by any process."""
    llm_failures: int = 0
    """How many of those calls raised, timed out or gave no text."""
