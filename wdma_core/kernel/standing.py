"""How a record stands at one moment, given its marks and the records that made them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from wdma_core.policy.governance import TrustPolicy
from wdma_core.records.enums import Form, Source, Status
from wdma_core.records.memory import Piece, Record
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import Effect, Mark, Span
from wdma_core.records.roles import DIRECTING
from wdma_core.records.speech import Muting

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
    at = _last_said(record, moment)[0]
    whole = _part(record, None, at)._replace(hedged=record.revision.hedged)
    if record.hold:
        return [whole._replace(text=kept_text(record), status=record.hold)]
    if not record.speech.muted:
        return _revised(whole, record, related, moment)
    muted = {each.span: each for each in record.speech.muted if each.reason is not Reason.ERASED}
    if None in muted:
        return [_muted(whole._replace(text=kept_text(record)), muted[None])]
    spoken = _revised(whole, record, related, moment)
    apart = [_muted(sentence_piece(record, span, at), each) for span, each in muted.items() if span]
    return [piece for piece in spoken if piece.text] + apart


def sentence_piece(record: Record, span: Span, at: datetime) -> Piece:
    """Return a sentence or a clause under the id by which it alone can be forgotten."""
    id = f"{record.id}.{span[0]}-{span[1]}"
    return Piece(id, record.sentence(span), Status.CURRENT, at, span=span, reply=record.reply_at(span))


def kept_text(record: Record) -> str:
    """Return a record's text without the gaps that deleted sentences left."""
    return without(record.text, erased) if (erased := record.speech.erased) else record.text


def overall(parts: list[Piece]) -> Piece:
    """Return the piece that speaks for a whole record: it is as alive as its liveliest sentence."""
    return min(parts, key=lambda piece: list(Status).index(piece.status))


def without(text: str, spans: Sequence[Span]) -> str:
    """Return a text with some stretches, which may overlap, taken out."""
    kept, done = [], 0
    for start, end in sorted(spans):
        kept.append(text[done:start])
        done = max(done, end)
    return " ".join(filter(None, map(str.strip, [*kept, text[done:]])))


def weakest(parts: Iterable[Piece]) -> Piece:
    """Return the piece that speaks for what rests on all of some pieces."""
    return max(parts, key=lambda piece: (piece.muted is not None, list(Status).index(piece.status)))


def touching(parts: Iterable[Piece], span: Span) -> list[Piece]:
    """Return those of a record's pieces that may hold some of a sentence."""
    return [piece for piece in parts if piece.span is None or (piece.span[0] < span[1] and span[0] < piece.span[1])]


def aged(piece: Piece, record: Record, moment: datetime, policy: TrustPolicy) -> Piece:
    """Let a tool's payload expire: it told how things were at the time of the call."""
    if record.form is not Form.EPISODE or record.source is not Source.TOOL or not piece.status.holds:
        return piece
    until = piece.at + timedelta(days=policy.tool_result_days)
    keeps = moment < until or record.retention.pinned
    return piece if keeps else piece._replace(status=Status.EXPIRED, until=until)


def _revised(whole: Piece, record: Record, related: Mapping[str, Record], moment: Moment) -> list[Piece]:
    state = record.revision
    directing = {each.span: each.role for each in record.sentences if each.role in DIRECTING}
    if len(record.sentences) == 1 and directing:
        whole = whole._replace(directs=directing.popitem()[1])
    if not (state.marks or state.passing or record.expires or directing):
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
    spans = sorted({mark.span for mark in marks if mark.span} | {span for span, _ in state.passing} | {*directing})
    sentences = [_standing(_part(record, span, whole.at), record, span, marks, related, moment) for span in spans]
    sentences = [piece._replace(directs=directing.get(span)) for span, piece in zip(spans, sentences, strict=True)]
    apart = [piece for piece in sentences if piece.status is not Status.CURRENT or piece.directs]
    if not apart:
        return [whole]
    cut = [piece.span for piece in apart if piece.span]
    # A clause that was corrected must not live on in the sentence around it.
    apart = [piece._replace(text=_part(record, piece.span, piece.at, cut).text) for piece in apart]
    ids = [piece.id for piece in apart]
    apart = [p._replace(id=p.id + "+" * ids[:n].count(p.id)) for n, p in enumerate(apart) if p.text]
    rest = _part(record, None, whole.at, cut)
    return (
        [whole._replace(text=rest.text, notes=rest.notes, reply=rest.reply, restates=()), *apart]
        if rest.text
        else apart
    )


def _part(record: Record, span: Span | None, at: datetime, apart: Sequence[Span] = ()) -> Piece:
    """Return a sentence, or with None the whole text, without what is muted in it or stands apart from it."""
    start, end = span or (0, len(record.text))
    holes = [each.span for each in record.speech.muted if each.span]
    holes += [other for other in apart if span is None or (other != span and start <= other[0] and other[1] <= end)]
    text = without(record.text[:end], [(0, start), *holes]) if holes else record.text[start:end]
    first = min((left for left, _ in holes), default=end)
    reply = record.reply_at(span) if record.reply and first >= record.reply.end else None
    notes = tuple(note for note in _notes(record, span) if _quotes(note, text))
    id = record.id if span is None else f"{record.id}.{start}"
    return Piece(id, text, Status.CURRENT, at, span=span, notes=notes, reply=reply)


def _muted(piece: Piece, muting: Muting) -> Piece:
    return piece._replace(muted=muting.reason, status=Status.REVOKED if muting.request else piece.status)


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
    """Return the makers of the marks of one effect, as far as they still hold themselves."""
    standing = (
        mark.by
        for mark in marks
        if mark.by and mark.effect is effect
        if not _end(related[mark.by], mark.by_span, related, moment)
    )
    return tuple(dict.fromkeys(standing))


def _end(record: Record, span: Span | None, related: Mapping[str, Record], moment: Moment) -> _End | None:
    """Return when a sentence, or with None the whole text, stopped being true."""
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
    """Return the first time that the mark's maker spoke after the record last did."""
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


def _notes(record: Record, span: Span | None) -> tuple[str, ...]:
    if not record.revision.days or len(record.said) > 1:
        return ()
    inside = ((where, day) for where, day in record.revision.days if span is None or span[0] <= where[0] < span[1])
    return tuple(f"{record.text[start:end]} = {day.isoformat()}" for (start, end), day in inside)


def _quotes(note: str, text: str) -> bool:
    return note.partition(" = ")[0] in text
