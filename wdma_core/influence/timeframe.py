"""Which time a question is about, and which memories answer for that time."""

from datetime import datetime, timedelta

from wdma_core.policy.governance import TrustPolicy
from wdma_core.records.enums import Form, Source, Status
from wdma_core.records.memory import Piece, Record
from wdma_core.records.query import Query


def aged(piece: Piece, record: Record, moment: datetime, policy: TrustPolicy) -> Piece:
    """Let a tool's payload expire: it told how things were at the time of the call."""
    if record.form is not Form.EPISODE or record.source is not Source.TOOL or not piece.status.holds:
        return piece
    until = piece.at + timedelta(days=policy.tool_result_days)
    keeps = moment < until or record.retention.pinned
    return piece if keeps else piece._replace(status=Status.EXPIRED, until=until)


def is_asked_for(piece: Piece, query: Query) -> bool:
    """Tell whether a piece that no longer holds did hold at a time that the question asks about."""
    if piece.status not in (Status.SUPERSEDED, Status.EXPIRED):
        return False
    if query.periods:
        return any(piece.at < end and (piece.until is None or piece.until > start) for start, end in query.periods)
    return query.about_past
