"""D0-D5: experiences expanded into something to learn from."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from wdma_core.records.base import Frozen


class TrainingTier(StrEnum):
    """The six expansions."""

    D0 = "D0"
    """The episode as it happened."""
    D1 = "D1"
    """A wrong and a right version."""
    D2 = "D2"
    """A counterfactual that differs from what worked in exactly one variable."""
    D3 = "D3"
    """The steps from error to recovery."""
    D4 = "D4"
    """A rule, free of ids and amounts."""
    D5 = "D5"
    """Confidence against outcome."""


class TrainingRecord(Frozen):
    """One expansion of one experience."""

    id: str
    tier: TrainingTier
    at: datetime
    text: str
    """The record in plain words."""
    sources: tuple[str, ...]
    """The memories it derives from. Forgetting any of them removes it."""
    data: dict[str, Any]
    """`messages` for D0 and D3; `prompt`, `chosen` and `rejected` for D1 and D2; the fields of D4 and D5."""
