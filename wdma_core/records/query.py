"""A question on its way through the read path."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum, auto
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from wdma_core.records.base import Vectors, Window
from wdma_core.records.memory import Record
from wdma_core.records.reasons import Reason


class Need(StrEnum):
    """What a request wants of memory."""

    TALK = auto()
    """Nothing: it is small talk."""
    TASK = auto()
    """Nothing: it holds all that it needs."""
    ASK = auto()
    MANY = auto()
    """Every item of a count or a list."""
    USE = auto()
    """Whatever should shape some advice or work."""
    TELL = auto()
    PROFILE = auto()
    OWN_WORDS = auto()
    """What the user asked or talked about."""


class Query(NamedTuple):
    """What a recall asks."""

    text: str
    terms: tuple[str, ...]
    vector: Vectors
    baseline: float
    """The cosine that this embedder gives to unrelated text, beyond the usual."""
    is_foreign: bool = False
    """Whether it is in a script that an English embedder cannot read, so that keywords must count for more."""
    speakers: tuple[str, ...] = ()
    """The speakers whom it names. They are left out of `terms` and `vector`."""
    as_of: datetime | None = None
    about_past: bool = False
    in_past_tense: bool = False
    named: tuple[Window, ...] = ()
    """The times that the question names."""
    periods: tuple[Window, ...] = ()
    """Those of them that it looks back on. "Book a table for Friday" does not ask what was said on Friday."""
    asks_back: bool = False
    """Whether it is about what the assistant said earlier."""
    needs: Mapping[Need, float] = MappingProxyType({})
    """The chance of each. There are none for a language that the classifier does not know."""
    alone: "Query | None" = None
    """A follow-up read by itself, in case it has changed the subject after all."""
    lead_up: tuple[Record, ...] = ()
    """The turns that it follows up. They count in `terms`, `vector` and `needs`."""
    span: float = 1.0
    """How far above `baseline` this embedder's cosine is where the default model's would be 1."""
    reading: Vectors | None = None
    """Its vector in the default model's space, if there is a built-in model to give one."""
    is_multilingual: bool = False
    """Whether the multilingual model read it."""
    in_other_language: bool = False
    """Whether that model read it, and it is not in English."""

    def on_scale(self, cosine: Vectors) -> Vectors:
        """Return cosines to `vector` as the default model would give them."""
        return (cosine - np.float32(self.baseline)) / np.float32(self.span)

    @property
    def is_about_talk(self) -> bool:
        """Whether it asks what was said, and not what is so."""
        return self.asks_back or self.wants(Need.OWN_WORDS) >= 0.5

    def wants(self, *needs: Need) -> float:
        """Return the chance that it has one of some needs."""
        return sum(self.needs.get(need, 0) for need in needs)


class Found(NamedTuple):
    """A record that search proposes. That authorises nothing."""

    record: Record
    relevance: float
    """The chance that it helps with the request."""
    strong: bool = False
    """Whether it matches well enough to pass the thermal gate however cold it is."""
    reserved: bool = False
    """Whether it may use the share of the context that is kept for what must not be missed."""
    doubt: Reason | None = None
    """Why its relevance is not enough."""
    is_match: bool = False
    """Whether some of its sentences may be cut, as beside the point."""


class Warmth(NamedTuple):
    """What retention tells the gate."""

    heat: float = 1.0
    cold: bool = False
    critical: bool = False
