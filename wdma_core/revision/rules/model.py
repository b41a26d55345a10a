"""What the rules that compare two claims are given, and what they return."""

from enum import StrEnum, auto
from typing import NamedTuple

from wdma_core.text.claims.model import Claim, Cue, Reading, Sentence


class Relation(StrEnum):
    """How a later sentence relates to an earlier one. Where none applies, the two are compatible."""

    RESTATEMENT = auto()
    REFINEMENT = auto()
    PARALLEL = auto()
    """The same words with another value, for an attribute that may have several."""
    OTHER_FIGURE = auto()
    """A different figure among the same words, which may or may not be of the same thing."""
    CONFLICT = auto()
    CHANGE = auto()
    ENDING = auto()
    CORRECTION = auto()


class Said(NamedTuple):
    """A claim in its surroundings."""

    claim: Claim
    sentence: Sentence
    message: Reading


class Verdict(NamedTuple):
    """A relation, and whether the rule that found it leaves no reasonable doubt."""

    relation: Relation
    is_sure: bool = True


def changed(new: Claim, *, is_sure: bool) -> Verdict:
    """The verdict that `new` gives another value: a change or correction if sure, and otherwise a conflict."""
    if not is_sure:
        return Verdict(Relation.CONFLICT, is_sure=False)
    return Verdict(Relation.CORRECTION if new.has(Cue.CORRECTS) and not new.has(Cue.CHANGED) else Relation.CHANGE)
