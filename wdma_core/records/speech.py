"""How a text stood in its conversation: what it answered, whose words it was, and what of it is never shown."""

from enum import StrEnum, auto
from typing import NamedTuple

from wdma_core.records.base import Frozen
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import Span


class Voice(StrEnum):
    """Whose words a part of a user's message is."""

    OWN = auto()
    PASTED = auto()
    """Pasted, quoted or forwarded."""
    INVENTED = auto()
    """Made up for a story or a role."""


class Reply(Frozen):
    """The question that a text answers, without which it would mean nothing."""

    question: str
    asker: str | None = None
    """The speaker who asked, or None for the assistant."""
    end: int
    """Where the part of the text that depends on the question ends."""
    agrees: bool | None = None
    """Whether it says yes or no, if either."""
    claim: str = ""
    """That part as a statement, for revision. It is never shown, since nobody said it."""


class Muting(Frozen):
    """Keeps a part of a text, or with no span all of it, out of every prompt."""

    reason: Reason
    span: Span | None = None
    request: str | None = None
    """The message that asked for it to be forgotten."""


class Speech(Frozen):
    """What reading a message in its conversation found. It holds no text."""

    voice: Voice = Voice.OWN
    is_turn: bool = False
    """Whether the assistant said it in a chat, and did not note it down on purpose."""
    leans: bool = False
    """Whether it reacts to something that was not kept with it."""
    has_no_hour: bool = False
    """Whether only the day on which it was said is known, so that no time zone may shift it."""
    muted: tuple[Muting, ...] = ()

    @property
    def erased(self) -> list[Span]:
        """Where sentences were deleted. Spaces stand there, so that every other span keeps its meaning."""
        return [each.span for each in self.muted if each.span and each.reason is Reason.ERASED]


class Segment(NamedTuple):
    """A stretch of a message with one voice and one speaker."""

    span: Span
    voice: Voice = Voice.OWN
    speaker: str | None = None


class Wish(Frozen):
    """What a user asked to have forgotten."""

    topics: tuple[str, ...] = ()
    previous: bool = False
    """Whether it means what they said just before."""
    after: str | None = None
    """The memory that holds that."""
    everything: bool = False
