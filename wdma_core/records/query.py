"""A question on its way through the read path."""

from datetime import datetime
from typing import NamedTuple

from wdma_core.records.base import Vectors, Window
from wdma_core.records.memory import Record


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


class Found(NamedTuple):
    """A record that search proposes. That authorises nothing."""

    record: Record
    relevance: float
    """From 0 to 1, where 1 is the best match of this search."""
    strong: bool = False
    """Whether it matches well enough to pass the thermal gate however cold it is."""
    reserved: bool = False
    """Whether it may use the share of the context that is kept for what must not be missed."""


class Warmth(NamedTuple):
    """What retention tells the gate."""

    heat: float = 1.0
    cold: bool = False
    critical: bool = False
