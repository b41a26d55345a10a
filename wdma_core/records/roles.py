"""What each sentence of a user's message is worth to later requests."""

from collections.abc import Sequence
from enum import StrEnum, auto

from wdma_core.records.base import Frozen
from wdma_core.records.revision import Span


class Role(StrEnum):
    """What a sentence holds."""

    PLEASANTRY = auto()
    QUESTION = auto()
    """Asks for something this once, and tells nothing."""
    SEQUEL = auto()
    """Explains, limits or takes back the sentence before, and means nothing without it."""
    FACT = auto()
    IDENTITY = auto()
    CIRCUMSTANCE = auto()
    PREFERENCE = auto()
    INSTRUCTION = auto()
    """Tells the assistant how to behave from now on."""
    CONDITIONAL = auto()
    """The same, for one sort of request."""
    WITHDRAWAL = auto()
    """Lifts an instruction, and sets none."""


CHATTER = (Role.PLEASANTRY, Role.QUESTION)
LASTING = (Role.IDENTITY, Role.CIRCUMSTANCE, Role.PREFERENCE)
DIRECTING = (Role.INSTRUCTION, Role.CONDITIONAL, Role.WITHDRAWAL)
FORMATIVE = 0.4
"""The consequence from which a sentence belongs in a recap."""


class Sentence(Frozen):
    """One sentence of a record, or the whole of a reply."""

    span: Span
    role: Role = Role.FACT
    is_private: bool = False
    """Whether it is about somebody's health, money or relationships."""
    is_critical: bool = False
    sketch: str = ""
    """The signs of its vector, in base 64, where its record has other sentences."""
    consequence: float = 0.0
    """The chance that it tells of a formative event, in tenths."""


def with_sequels(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """Group each sentence with its sequels, since either could mislead alone."""
    groups: list[list[Sentence]] = []
    for each in sentences:
        if each.role is Role.SEQUEL and groups:
            groups[-1].append(each)
        else:
            groups.append([each])
    return groups
