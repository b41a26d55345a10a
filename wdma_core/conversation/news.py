"""Tell a sentence that reports a change from one that says how things are. It takes the multilingual model."""

from enum import StrEnum, auto

from wdma_core.conversation.classifier import LONGEST, Classifier, features
from wdma_core.models.reader import Reading


class Report(StrEnum):
    """What a statement tells, whatever was said before it."""

    STATE = auto()
    CHANGE = auto()


MULTILINGUAL = Classifier("news_multilingual.npz", (Report,))


def change_odds(statement: str, reading: Reading) -> float:
    """Return the log odds that a statement says that something has changed or ended."""
    state, change = MULTILINGUAL.odds(features(statement), reading.tokens(statement[:LONGEST]))
    return float(change - state)
