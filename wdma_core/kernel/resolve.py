"""Load the records that a memory's standing depends on, and present the memory with that standing."""

from collections.abc import Collection
from datetime import datetime
from itertools import pairwise
from typing import Any

from wdma_core.errors import NotFoundError
from wdma_core.kernel import standing
from wdma_core.kernel.standing import aged
from wdma_core.kernel.work import Work
from wdma_core.records.enums import Form, Status
from wdma_core.records.memory import Piece, Record, span_named
from wdma_core.records.metadata import from_json
from wdma_core.records.results import StoredMemory
from wdma_core.records.revision import Span
from wdma_core.text.facts import facts_of


def pieces_of(work: Work, records: Collection[Record], as_of: datetime | None = None) -> dict[str, list[Piece]]:
    """Return how each record stands for this handle."""
    marked = [record for record in records if record.revision.marks]
    related = _usable(work, {id for record in marked for id in standing.linked_ids(record)})
    related |= _usable(work, {id for record in marked for id in standing.further_ids(record, related)})
    moment = standing.Moment(work.now, as_of)
    found = {
        record.id: [
            aged(piece, record, as_of or work.now, work.policy.trust)
            for piece in standing.pieces(record, related, moment)
        ]
        for record in records
    }
    if facts := [record for record in records if record.form is Form.FACT]:
        sources = pieces_of(work, _usable(work, {id for fact in facts for id in fact.sources}).values(), as_of)
        found |= {fact.id: [_as_its_sources(piece, fact, sources) for piece in found[fact.id]] for fact in facts}
    return found


def whole(work: Work, record: Record) -> Piece:
    """Return a record in full, with the status that speaks for all of it."""
    parts = work.with_parts(record)[1:] or [record]
    pieces = [piece for group in pieces_of(work, parts).values() for piece in group]
    return standing.overall(pieces)._replace(
        id=record.id, text=standing.kept_text(record), span=None, reply=record.reply
    )


def piece_named(work: Work, id: str) -> tuple[Record, Piece]:
    """Return the memory, or the sentence of one, that a caller named."""
    record = work.get(id)
    if id == record.id:
        return record, whole(work, record)
    if span := span_named(id):
        if span in facts(record):
            return record, sentence(work, record, span)
        raise NotFoundError(f"The memory {record.id} has no sentence {id!r:.60}.")
    if piece := next((piece for piece in pieces_of(work, [record])[record.id] if piece.id == id), None):
        return record, piece
    raise NotFoundError(f"The sentence {id!r:.60} no longer stands apart from its memory {record.id}.")


def facts(record: Record) -> list[Span]:
    """Return the sentences and clauses of a record that can be forgotten or corrected alone."""
    if record.parts:
        return []
    start = record.reply.end if record.reply else 0
    edges = sorted(
        {start, len(record.text), *(edge for m in record.speech.muted for edge in m.span or () if edge > start)}
    )
    found = [(left + a, left + b) for left, right in pairwise(edges) for a, b in facts_of(record.text[left:right])]
    return [(0, start), *found] if start else found


def sentence(work: Work, record: Record, span: Span) -> Piece:
    """Return one of a record's `facts`, with the status of the narrowest piece that holds it."""
    pieces = pieces_of(work, [record])[record.id]
    around = [piece for piece in pieces if piece.span and piece.span[0] <= span[0] < piece.span[1]]
    holder = min(around, key=lambda piece: (not piece.muted, len(piece.text)), default=pieces[0])
    return standing.sentence_piece(record, span, holder.at)._replace(status=holder.status, until=holder.until)


def fields_of(record: Record, piece: Piece) -> dict[str, Any]:
    """Return the fields of a `StoredMemory`."""
    return {
        "source": record.source,
        "kind": record.kind,
        "form": record.form,
        "origin": record.origin,
        "speaker": record.speaker,
        "agent": record.agent,
        "project": record.project,
        "session": record.session,
        "category": record.category,
        "sources": record.sources,
        "id": piece.id,
        "text": piece.text,
        "at": piece.at,
        "status": piece.status,
        "until": piece.until or record.expires,
        "confidence": record.confidence,
        "metadata": from_json(record.metadata) if record.metadata else {},
        "parent": record.parent or (record.id if piece.span else None),
        "pinned": record.retention.pinned,
        "question": piece.reply and piece.reply.question,
        "voice": record.speech.voice,
    }


def presented(record: Record, piece: Piece) -> StoredMemory:
    """Return a memory as callers see it."""
    return StoredMemory(**fields_of(record, piece))


def _as_its_sources(piece: Piece, fact: Record, sources: dict[str, list[Piece]]) -> Piece:
    """Let a fact stand no better than any sentence that it was made of."""
    unusable = [piece._replace(status=Status.REVOKED)]
    made_of = zip(fact.sources, fact.detail["spans"], strict=True)
    held = (each for id, span in made_of for each in standing.touching(sources.get(id, ()), span) or unusable)
    weakest = standing.weakest([piece, *held])
    return piece._replace(status=weakest.status, until=weakest.until, muted=weakest.muted)


def _usable(work: Work, ids: set[str]) -> dict[str, Record]:
    return {id: other for id, other in work.visible(ids).items() if work.has_consent(other.session, other.category)}
