"""Whether what a memory derives from still stands."""

from collections.abc import Mapping

from wdma_core.records.enums import Form, Status
from wdma_core.records.memory import Piece, Record

_WITHDRAWN = (Status.QUARANTINED, Status.REVOKED)


def grounding(record: Record, sources: Mapping[str, list[Piece]]) -> float:
    """Return the share of a record's sources that stand. It is 0 if the record may repeat one that has fallen."""
    if not record.sources:
        return 1.0
    groups = [sources.get(id, []) for id in record.sources]
    if record.form in (Form.LESSON, Form.PLAYBOOK, Form.ALERT):  # what happened stays so when a payload expires
        return float(not any(piece.status in _WITHDRAWN for group in groups for piece in group))
    fallen = [piece for group in groups for piece in group if not piece.status.holds]
    if fallen and (record.form is Form.EPISODE or any(_may_repeat(record, piece) for piece in fallen)):
        return 0.0
    return sum(bool(group) and all(piece.status.holds for piece in group) for group in groups) / len(groups)


def _may_repeat(record: Record, piece: Piece) -> bool:
    is_extract = not record.detail.get("by_llm") and piece.status not in _WITHDRAWN
    return not is_extract or " ".join(piece.text.split()) in record.text
