"""How a record stands at one moment."""

from collections.abc import Mapping
from datetime import datetime

from wdma_core.records.enums import Status
from wdma_core.records.memory import Piece, Record


def linked_ids(record: Record) -> set[str]:
    """Return the records that `pieces` needs, and that a recall weighs beside this one."""
    return set()


def pieces(record: Record, related: Mapping[str, Record], moment: datetime) -> list[Piece]:
    """Return the record as it stands at `moment`. `related` holds those of `linked_ids` that the reader may see."""
    at = max((said for said in record.said if said <= moment), default=record.said[0])
    if record.hold:
        return [Piece(record.id, record.text, record.hold, at)]
    if record.revision.ended and record.revision.ended <= moment:
        return [Piece(record.id, record.text, Status.SUPERSEDED, at, record.revision.ended)]
    if record.expires and record.expires <= moment:
        return [Piece(record.id, record.text, Status.EXPIRED, at, record.expires)]
    return [Piece(record.id, record.text, Status.CURRENT, at)]
