"""Make a change by hand, and report every memory whose standing it altered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wdma_core.conversation import forget_requests
from wdma_core.errors import InvalidInputError
from wdma_core.feedback.calibration import JUDGEMENTS
from wdma_core.inspection import causes, undoing
from wdma_core.kernel import neighbours, resolve
from wdma_core.kernel.work import Access, Work, reading
from wdma_core.records.enums import Status
from wdma_core.records.memory import Piece, Record, record_id
from wdma_core.revision import marking
from wdma_core.text.terms import terms_of

_MOST_ALIKE = 16


@dataclass(frozen=True)
class Outcome:
    """What a change did."""

    touched: list[dict[str, Any]]
    """Each memory or sentence as it now stands, with the cause."""
    undo: undoing.Undo


def tracked(access: Access, id: str | None, text: str, change: Callable[[], str | None]) -> Outcome:
    """Make a change to the memory `id`, which may store `text` and then returns the id that holds it."""
    with reading(access) as work:
        # To say a known thing again changes that memory.
        alike = neighbours.containing(work, terms, 1.0, _MOST_ALIKE) if (terms := terms_of(text)) else []
        before = _near(work, [*([work.get(id)] if id else []), *alike])
        stood = {
            piece.id: piece.status for group in resolve.pieces_of(work, before.values()).values() for piece in group
        }
        started, first_new = work.now, work.state.next_seq
    stored = change()
    with reading(access) as work:
        new = work.get(stored) if stored else None
        reached = work.visible(before) | _near(work, [work.get(each) for each in (id, stored) if each])
        touched = [(new, resolve.whole(work, new))] if new else []
        touched += _altered(work, [each for each in reached.values() if each.root != stored], stood)
        if id and not any(record.root == work.get(id).root for record, _ in touched):
            touched.append(_named(work, id))
        judged = [
            key
            for key, each in work.tx.documents.many(JUDGEMENTS, reached).items()
            if (not before[key].learning.judged if key in before else each.at >= started)
        ]
        own = {part.id for each in (id, stored) if each for part in work.with_parts(work.get(work.get(each).root))}
        before |= {key: _unmarked(each, own) for key, each in reached.items() if key not in {*before, *own}}
        undo = undoing.Undo(before, work.visible(before), new if new and new.seq >= first_new else None, judged)
        return Outcome([causes.explained(work, *each) for each in touched], undo)


def restore(work: Work, id: str, rival: str | None = None) -> None:
    """Undo what superseded or disputes just these words, or only their dispute with one `rival`."""
    record, piece = causes.holder_of(work, *resolve.piece_named(work, id))
    marks = causes.marks_behind(record, piece) if piece.status in (Status.SUPERSEDED, Status.DISPUTED) else []
    if not (marks := [mark for mark in marks if rival is None or mark.by == record_id(rival)]):
        raise InvalidInputError("It is no longer superseded or disputed. Reload the page to see how it stands.")
    for mark in marks:
        marking.undo(work, record.id, mark)
    work.trace("restore", memory=id)


def _near(work: Work, records: list[Record]) -> dict[str, Record]:
    """Return some records with all that a change to them can reach, which for a request to forget is what it covers."""
    asking = {record.id for record in records if record.wish}
    requests = [each for each in forget_requests.waiting(work) if each.id in asking] if asking else []
    covered = work.visible(record_id(each.id) for request in requests for each in request.memories)
    return work.visible(undoing.around(work, [*records, *covered.values()]))


def _unmarked(record: Record, by: set[str]) -> Record:
    """Return how a record stood before some others marked it."""
    marks = tuple(mark for mark in record.revision.marks if mark.by not in by)
    return record.but(revision=record.revision.but(marks=marks))


def _named(work: Work, id: str) -> tuple[Record, Piece]:
    """A sentence that is current again has lost the id under which it stood apart."""
    record = work.get(id)
    pieces = resolve.pieces_of(work, [record])[record.id]
    return record, next((each for each in pieces if each.span and each.id == id), resolve.whole(work, record))


def _altered(work: Work, records: list[Record], stood: dict[str, Status]) -> list[tuple[Record, Piece]]:
    """Return the pieces whose status is new, and the records of which a piece has rejoined the rest."""
    found: dict[str, tuple[Record, Piece]] = {}
    pieces = resolve.pieces_of(work, records)
    for record in records:
        was = {id: status for id, status in stood.items() if record_id(id) == record.id}
        own = pieces[record.id]
        # A record that was not noted beforehand was reached by a new mark.
        new = [each for each in own if each.status is not was.get(each.id, was.get(record.id, Status.CURRENT))]
        if not new and was.keys() - {each.id for each in own}:
            new = [resolve.whole(work, record)]
        for piece in new:
            root = work.tx.memories[record.root]
            is_whole = not piece.span and (whole := resolve.whole(work, root)).status is piece.status
            found |= {root.id: (root, whole)} if is_whole else {piece.id: (record, piece)}
    return list(found.values())
