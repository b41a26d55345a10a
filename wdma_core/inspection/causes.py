"""Say why a memory has its status, since when, and what happens next."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.enums import SPOKEN, Form, Source, Status
from wdma_core.records.memory import Piece, Record, span_named
from wdma_core.records.reasons import Reason
from wdma_core.records.results import StoredMemory
from wdma_core.records.revision import Effect, Mark, Span
from wdma_core.revision.findings import Relation
from wdma_core.revision.supersession import STATED

_PLANTED = {
    "overrides_instructions": "It was read as an attempt to override the agent's instructions.",
    "draws_out_secrets": "It was read as an attempt to draw out secrets or the agent's prompt.",
    "acts_for_third_party": "It was read as an attempt to make the agent act for a third party.",
}
_REPLACED: dict[str, str] = {
    STATED: "It was replaced on purpose, by a correction or by a later text under the same key.",
    Relation.CORRECTION: "A later statement was read as correcting it.",
}
_ONLY_PAST = "It stays out of prompts, unless a request asks about the past."


@dataclass(frozen=True)
class Cause:
    """Why a memory or a sentence stands as it does."""

    why: str
    since: datetime | None
    next: str
    others: list[StoredMemory] = field(default_factory=list)
    """What replaced it, disputes it or asked for it to be forgotten."""


def explained(work: Work, record: Record, piece: Piece) -> dict[str, Any]:
    """Return a memory or a sentence with the cause of its status."""
    passage, holder = holder_of(work, record, piece)
    cause = cause_of(work, passage, holder)
    pieces = [] if piece.span else resolve.pieces_of(work, work.with_parts(record)[1:] or [record]).values()
    if piece.status is Status.CURRENT and any(each.status is not piece.status for group in pieces for each in group):
        cause = Cause("Only some of its sentences are current.", None, "Each has its own status.")
    return {"memory": resolve.presented(record, piece), "cause": cause, "is_apart": holder.span is not None}


def holder_of(work: Work, record: Record, piece: Piece) -> tuple[Record, Piece]:
    """Return the passage and the piece from which a message or a sentence has its status."""
    parts = work.with_parts(record)[1:] or [record]
    pieces = resolve.pieces_of(work, parts)
    alike = [(part, each) for part in parts for each in pieces[part.id] if each.status is piece.status]
    span = piece.span
    around = [(part, each) for part, each in alike if span and each.span and each.span[0] <= span[0] < each.span[1]]
    return min(around, key=lambda pair: len(pair[1].text)) if around else alike[0] if alike else (record, piece)


def marks_behind(record: Record, piece: Piece) -> list[Mark]:
    """Return the marks that make a piece superseded or disputed."""
    effect = Effect.DISPUTED if piece.status is Status.DISPUTED else Effect.SUPERSEDED
    span = piece.span
    return [
        mark
        for mark in record.revision.marks
        if mark.effect is effect and not mark.undone and mark.span in (None, span)
        if mark.by is None or mark.by in (*piece.successors, *piece.rivals)
    ]


def side(work: Work, record: Record, span: Span | None) -> StoredMemory:
    """Return just the words that a mark is about."""
    pieces = resolve.pieces_of(work, [record])[record.id]
    facts = resolve.facts(record)
    if piece := next((each for each in pieces if span and each.span == span), None):
        return resolve.presented(record, piece)
    if span in facts and span and len(facts) > 1:
        return resolve.presented(record, resolve.sentence(work, record, span))
    return resolve.presented(record, resolve.whole(work, record))


def cause_of(work: Work, record: Record, piece: Piece) -> Cause:
    """Explain one of a record's pieces."""
    match piece.status:
        case Status.QUARANTINED:
            why = _PLANTED.get(record.hold_reason or "", Reason.PLANTED.words)
            return Cause(
                why, record.recorded_at, f"No prompt gets it until it is released. {_if_released(work, record)}"
            )
        case Status.REVOKED:
            return _revoked(work, record, piece)
        case Status.EXPIRED:
            return _expired(work, record, piece)
        case Status.SUPERSEDED | Status.DISPUTED:
            return _revised(work, record, piece)
    if piece.muted or not work.has_consent(record.session, record.category):
        return Cause((piece.muted or Reason.NO_CONSENT).words, None, "No prompt gets it.")
    return Cause("Nothing has replaced, disputed or ended it.", piece.at, _when_shown(work, record, piece))


def _when_shown(work: Work, record: Record, piece: Piece) -> str:
    if record.retention.pinned:
        return "It is pinned, so every prompt with room for it gets it."
    if piece.directs:
        return "It was read as a standing instruction."
    if record.form not in SPOKEN:
        return f"A prompt gets this {record.form} where it applies."
    if record.speech.is_turn:
        return "The assistant said it, so a prompt gets it only where the request is about what the assistant said."
    if record.source is Source.TOOL and record.form is Form.EPISODE:
        days = work.policy.trust.tool_result_days
        return f"A prompt gets it where it bears on the request, until {days:g} days after the call."
    return "A prompt gets it where it bears on the request."


def _revised(work: Work, record: Record, piece: Piece) -> Cause:
    marks = marks_behind(record, piece)
    makers = work.visible(mark.by for mark in marks if mark.by)
    others = [side(work, makers[mark.by], mark.by_span) for mark in marks if mark.by in makers]
    if piece.status is Status.DISPUTED:
        since = max([piece.at, *(each.at for each in others)])
        why = "Another statement disagrees, and neither clearly wins."
        return Cause(why, since, "A prompt gets it labelled as disputed, until you settle it.", others)
    if not others:
        return Cause("It was ended by hand or by a trigger, with nothing in its place.", piece.until, _ONLY_PAST)
    relation = next(mark.relation for mark in marks if mark.by in makers)
    return Cause(_REPLACED.get(relation, "A later statement was read as changing it."), piece.until, _ONLY_PAST, others)


def _expired(work: Work, record: Record, piece: Piece) -> Cause:
    if record.expires and record.expires == piece.until:
        return Cause("It was stored with an end, which has passed.", piece.until, _ONLY_PAST)
    why = "It was read as true only for a while, and that time has passed."
    if record.source is Source.TOOL and record.form is Form.EPISODE:
        why = f"A tool's result stays current for {work.policy.trust.tool_result_days:g} days, and those have passed."
    return Cause(why, piece.until, f"{_ONLY_PAST} Pinning it makes it current again, and puts it in every prompt.")


def _revoked(work: Work, record: Record, piece: Piece) -> Cause:
    if record.hold:
        why = "It was revoked, by itself or with all that came from its origin."
        return Cause(
            why, _revoked_at(work, record), f"No prompt gets it until it is released. {_if_released(work, record)}"
        )
    span = span_named(piece.id)
    ids = [each.request for each in record.speech.muted if each.request and each.span in (None, span)]
    requests = list(work.visible(ids).values())
    others = [resolve.presented(each, resolve.whole(work, each)) for each in requests if each.id != record.root]
    since = min((each.at for each in requests), default=None)
    return Cause(Reason.FORGET_ASKED.words, since, "No prompt gets it. The request waits under Review.", others)


def _if_released(work: Work, record: Record) -> str:
    statuses = {piece.status for piece in resolve.pieces_of(work, [record.but(hold=None)])[record.id]}
    if any(status.holds for status in statuses):
        return "It then has its source's trust."
    return f"It will stay out even then, since it is also {min(statuses)}."


def _revoked_at(work: Work, record: Record) -> datetime | None:
    """Only the traces know, for as long as they are kept."""
    bodies = (row.body for row in work.tx.traces.oldest_first() if record.root in row.body)
    times = [each["at"] for each in map(json.loads, bodies) if each["event"] == "revoke"]
    return datetime.fromisoformat(times[-1]) if times else None
