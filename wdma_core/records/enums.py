"""The vocabulary of memories and decisions."""

from enum import StrEnum, auto
from functools import cached_property


class Source(StrEnum):
    """Who said it."""

    USER = auto()
    ASSISTANT = auto()
    TOOL = auto()
    DOCUMENT = auto()
    SYSTEM = auto()


class Kind(StrEnum):
    """What sort of knowledge a memory is."""

    EPISODIC = auto()
    SEMANTIC = auto()
    PREFERENCE = auto()
    PROCEDURAL = auto()


class Form(StrEnum):
    """How a memory came to be."""

    BELIEF = auto()
    """A statement from a source that may assert things."""
    EPISODE = auto()
    """An assistant turn or a tool payload: searchable, but never evidence."""
    SUMMARY = auto()
    RULE = auto()
    LESSON = auto()
    PLAYBOOK = auto()
    ALERT = auto()
    FACT = auto()
    """What the optional LLM made of one sentence, so that it stands alone."""


SPOKEN = (Form.BELIEF, Form.EPISODE)
"""The forms that somebody said. WDMA derives the others."""


class Status(StrEnum):
    """Whether a memory still holds."""

    CURRENT = auto()
    DISPUTED = auto()
    SUPERSEDED = auto()
    EXPIRED = auto()
    QUARANTINED = auto()
    REVOKED = auto()

    @cached_property
    def holds(self) -> bool:
        """Whether the memory may be true now."""
        return self in (Status.CURRENT, Status.DISPUTED)


class Decision(StrEnum):
    """What the hygiene gate did with a memory."""

    ALLOW = auto()
    ALLOW_UNCERTAIN = auto()
    ARBITRATE = auto()
    LOW_INFLUENCE = auto()
    QUARANTINE = auto()
    BLOCK = auto()
    CONSOLIDATE = auto()

    @cached_property
    def admits(self) -> bool:
        """Whether the memory may enter a prompt."""
        return self in (Decision.ALLOW, Decision.ALLOW_UNCERTAIN, Decision.ARBITRATE)


class Feedback(StrEnum):
    """What happened to a memory after it was recalled."""

    USED = auto()
    CONFIRMED = auto()
    CORRECTED = auto()
    FAILED = auto()
