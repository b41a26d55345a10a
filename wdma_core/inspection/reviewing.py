"""What waits for a person's decision, and all that is known of one memory."""

from collections.abc import Iterator
from typing import Any

from wdma_core.inspection import causes
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN, Status
from wdma_core.records.memory import Piece, Record
from wdma_core.records.results import StoredMemory
from wdma_core.records.traits import Trait
from wdma_core.retention import tiers
from wdma_core.revision import history

_MOST_SENTENCES = 60


def disputes(work: Work) -> Iterator[list[StoredMemory]]:
    """Walk the pairs of statements that disagree, the latest dispute first and in each the earlier side."""
    seen = set()
    for record in filter(work.can_read, work.tx.memories.newest_first(trait=Trait.DISPUTED)):
        pieces = [] if record.parts else resolve.pieces_of(work, [record])[record.id]
        for piece in (each for each in pieces if each.status is Status.DISPUTED):
            for mark in causes.marks_behind(record, piece):
                sides = causes.side(work, record, mark.span), causes.side(work, work.get(mark.by), mark.by_span)
                if (pair := frozenset(each.id for each in sides)) not in seen:
                    seen.add(pair)
                    yield sorted(sides, key=lambda each: each.at)


def account(work: Work, id: str) -> dict[str, Any]:
    """Return a memory or a sentence with its cause, its message, what it replaced and where it came from."""
    record, piece = resolve.piece_named(work, id)
    root = work.get(record.root)
    facts = [(part, span) for part in work.with_parts(record) for span in resolve.facts(part) if part.form in SPOKEN]
    is_listed = not piece.span and len(facts) > 1
    lineage = [*([root.id] if piece.span or record.parent else []), *record.sources]
    return causes.explained(work, record, piece) | {
        "heat": tiers.heat_of(work, record),
        "history": history.history(work, id),
        "lineage": [resolve.presented(each, resolve.whole(work, each)) for each in work.visible(lineage).values()],
        "sentences": [
            causes.explained(work, part, resolve.sentence(work, part, span))
            for part, span in (facts[:_MOST_SENTENCES] if is_listed else ())
        ],
        "sentence_count": len(facts),
        "replaced": _replaced(work, record, piece),
        "said": record.said,
        "recorded_at": record.recorded_at,
        "is_held": any(part.hold for part in work.with_parts(record)),
        "is_jolt": record.learning.jolt,
    }


def _replaced(work: Work, record: Record, piece: Piece) -> list[StoredMemory]:
    found = []
    for part in work.with_parts(record):
        for old in work.visible(part.revision.replaced).values():
            for each in resolve.pieces_of(work, [old])[old.id]:
                marks = causes.marks_behind(old, each) if each.status is Status.SUPERSEDED else []
                spans = [mark.by_span for mark in marks if mark.by == part.id]
                own = piece.span
                if any(not (own and span) or (span[0] < own[1] and own[0] < span[1]) for span in spans):
                    found.append(resolve.presented(old, each))
    return found
