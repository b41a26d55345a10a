"""A recall as a list of passages, for both frameworks' retrievers."""

from typing import Any, NamedTuple

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.messages import LONGEST_QUERY, clipped
from wdma_adapters.outage import tolerating
from wdma_core import Item


class Passage(NamedTuple):
    """One memory that passed the gate."""

    id: str
    text: str
    score: float
    metadata: dict[str, Any]


def retrieve(
    binding: Binding, user: str, query: str, limit: int | None, timezone: str | None = None, **filters: Any
) -> list[Passage]:
    """Recall at most `limit` memories, best first. Blocks."""
    if not query.strip():
        return []
    with tolerating(binding.on_outage, "recall"):
        context = open_memory(binding, user, timezone=timezone).recall(
            clipped(query, LONGEST_QUERY), budget=binding.budget, limit=limit, **filters
        )
        return [_passage(item, context.trace_id) for item in context.items]
    return []


def _passage(item: Item, trace_id: str) -> Passage:
    verdict = item.model_dump(mode="json", include={"at", "source", "status", "decision", "confidence", "reasons"})
    metadata = {**item.metadata, "wdma": {**verdict, "trace_id": trace_id}}
    return Passage(item.id, _caveat(item) + _words(item), item.influence, metadata)


def _words(item: Item) -> str:
    said = f"{item.speaker}: {item.text}" if item.speaker and item.source == "user" else item.text
    return f"{item.question} → {said}" if item.question else said


def _caveat(item: Item) -> str:
    """A RAG prompt shows only the text, so whatever the model must know goes in front of it."""
    notes = [item.voice.value] if item.voice != "own" else [] if item.source == "user" else [f"from {item.source}"]
    if item.status != "current":
        notes.append(item.status)
    elif item.decision == "allow_uncertain":
        notes.append("uncertain")
    return f"[{', '.join(notes)}, {item.day}] " if notes else ""
