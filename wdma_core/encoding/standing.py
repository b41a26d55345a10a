"""How a record stands at one moment, given its marks and the records that made them."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from wdma_core.records.enums import Status
from wdma_core.records.memory import Piece, Record
from wdma_core.records.revision import Effect, Mark, Span

_Event = tuple[datetime, int]


class Moment(NamedTuple):
    """The present, and the earlier time that is asked about, if any."""

    now: datetime
    as_of: datetime | None = None


class _End(NamedTuple):
    status: Status
    at: datetime
    by: tuple[str, ...] = ()


def linked_ids(record: Record, effects: Collection[Effect] = tuple(Effect)) -> set[str]:
    """Return the records that `pieces` needs, or those of them whose marks have some effects."""
    return {mark.by for mark in record.revision.marks if mark.by and not mark.undone and mark.effect in effects}


def further_ids(record: Record, related: Mapping[str, Record]) -> set[str]:
    """Return the rest that `pieces` needs: a dispute or a restatement lasts only until its maker is superseded."""
    makers = linked_ids(record, (Effect.DISPUTED, Effect.RESTATED)) & related.keys()
    return {id for maker in makers for id in linked_ids(related[maker], (Effect.SUPERSEDED,))}


def is_said_after(record: Record, other: Record) -> bool:
    """Tell whether `record` was ever said after `other` was."""
    return (record.at, record.arrival) > (other.said[0], other.arrival if len(other.said) == 1 else 0)


def pieces(record: Record, related: Mapping[str, Record], moment: Moment) -> list[Piece]:
    """Return the record as it stands: whole, or as what is untouched and then each sentence that stands apart.

    `related` holds the linked records that the reader may see. A mark by any other has no effect.
    """
    state = record.revision
    at = _last_said(record, moment)[0]
    whole = Piece(record.id, record.text, Status.CURRENT, at, hedged=state.hedged, notes=_notes(record, None))
    if record.hold:
        return [whole._replace(status=record.hold)]
    if not (state.marks or state.passing or record.expires):
        return [whole]
    marks = [mark for mark in state.marks if not mark.undone and (mark.by is None or _counts(mark, related, moment))]
    whole = whole._replace(
        restates=_others(marks, Effect.RESTATED, record, related, moment),
        newer=tuple(
            m.by for m in marks if m.by and m.effect is Effect.OUTRANKED and _after(m, record, related, moment)
        ),
    )
    whole = _standing(whole, record, None, marks, related, moment)
    if not whole.status.holds:
        return [whole]
    spans = sorted({mark.span for mark in marks if mark.span} | {span for span, _ in state.passing})
    sentences = [_standing(_sentence(record, span, at), record, span, marks, related, moment) for span in spans]
    apart = [piece for piece in sentences if piece.status is not Status.CURRENT]
    rest = without(record.text, [piece.span for piece in apart if piece.span])
    if not apart:
        return [whole]
    if rest:
        return [whole._replace(text=rest, restates=(), notes=tuple(n for n in whole.notes if _quotes(n, rest))), *apart]
    return apart


def overall(parts: list[Piece]) -> Piece:
    """Return the piece that speaks for a whole record: it is as alive as its liveliest sentence."""
    return min(parts, key=lambda piece: list(Status).index(piece.status))


def _sentence(record: Record, span: Span, at: datetime) -> Piece:
    text = record.text[span[0] : span[1]]
    return Piece(f"{record.id}.{span[0]}", text, Status.CURRENT, at, span=span, notes=_notes(record, span))


def _standing(
    piece: Piece, record: Record, span: Span | None, marks: list[Mark], related: Mapping[str, Record], moment: Moment
) -> Piece:
    if end := _end(record, span, related, moment):
        return piece._replace(status=end.status, until=end.at, successors=end.by)
    rivals = _others([mark for mark in marks if mark.span == span], Effect.DISPUTED, record, related, moment)
    return piece._replace(status=Status.DISPUTED, rivals=rivals) if rivals else piece


def _others(
    marks: list[Mark], effect: Effect, record: Record, related: Mapping[str, Record], moment: Moment
) -> tuple[str, ...]:
    """The makers of the marks of one effect, as far as they still hold themselves."""
    standing = (
        mark.by
        for mark in marks
        if mark.by and mark.effect is effect
        if not _end(related[mark.by], mark.by_span, related, moment)
    )
    return tuple(dict.fromkeys(standing))


def _end(record: Record, span: Span | None, related: Mapping[str, Record], moment: Moment) -> _End | None:
    """When a sentence, or with None the whole text, stopped being true."""
    replaced = [
        (event, mark.by)
        for mark in record.revision.marks
        if mark.effect is Effect.SUPERSEDED and mark.span in (span, None) and not mark.undone
        if (mark.by is None or _counts(mark, related, moment)) and (event := _after(mark, record, related, moment))
    ]
    if replaced:
        return _End(Status.SUPERSEDED, min(event for event, _ in replaced)[0], tuple(by for _, by in replaced if by))
    said = _last_said(record, moment)[0]
    lapses = [said + timedelta(seconds=seconds) for where, seconds in record.revision.passing if where == span]
    lapse = record.expires or (None if record.retention.pinned else min(lapses, default=None))
    return _End(Status.EXPIRED, lapse) if lapse and lapse <= (moment.as_of or moment.now) else None


def _counts(mark: Mark, related: Mapping[str, Record], moment: Moment) -> bool:
    other = related.get(mark.by or "")
    return other is not None and other.hold is None and (moment.as_of is None or other.said[0] <= moment.as_of)


def _after(mark: Mark, record: Record, related: Mapping[str, Record], moment: Moment) -> _Event | None:
    """The first time that the mark's maker spoke after the record last did."""
    if mark.at:
        events = [(mark.at, mark.arrival)]
    else:
        other = related[mark.by or ""]
        events = [(said, other.arrival) for said in other.said]
    last = _last_said(record, moment)
    return next((event for event in events if event > last and event[0] <= (moment.as_of or event[0])), None)


def _last_said(record: Record, moment: Moment) -> _Event:
    if moment.as_of is None:
        return record.at, record.arrival
    return max((said for said in record.said if said <= moment.as_of), default=record.said[0]), record.arrival


def without(text: str, spans: list[Span]) -> str:
    """Return a text with some of its sentences, given in order, taken out."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return " ".join(
        kept for start, end in zip(edges[::2], edges[1::2], strict=True) if (kept := text[start:end].strip())
    )


def _notes(record: Record, span: Span | None) -> tuple[str, ...]:
    if not record.revision.days or len(record.said) > 1:
        return ()
    inside = ((where, day) for where, day in record.revision.days if span is None or span[0] <= where[0] < span[1])
    return tuple(f"{record.text[start:end]} = {day.isoformat()}" for (start, end), day in inside)


def _quotes(note: str, text: str) -> bool:
    return note.partition(" = ")[0] in text
