"""Write memories as dated, delimited data, one to a line, which no memory's text can break out of."""

import re
from collections.abc import Iterable
from datetime import date

from wdma_core.influence.candidate import Verdict
from wdma_core.language.injected import CLOSING, OPENING
from wdma_core.records.enums import SPOKEN, Decision, Form, Source
from wdma_core.records.memory import Record

_LINE_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*")
# Joiners stay, since scripts and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
_TAG_OPENER = re.compile(r"[<＜﹤](?=[^\s\d=<>$-]|[\s\u200c\u200d]{1,40}(?:[/／]|memory))", re.IGNORECASE)
_NOT_IN_A_LABEL = re.compile(r"[^\w .@/'-]+")
_LONGEST_LABEL = 40
_DERIVED = frozenset(Form) - set(SPOKEN)


def as_data(text: str) -> str:
    """Put text on one line with nothing in it that opens a tag."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", _LINE_BREAKS.sub(" ↵ ", text))
    return _TAG_OPENER.sub("&lt;", text) if "<" in text or not text.isascii() else text


def heading(day: date) -> str:
    """Return the line that dates the memories under it."""
    return f"{day.isoformat()}:\n"


def line(verdict: Verdict, reader: str | None) -> str:
    """Return a memory's line for the agent `reader`. Our remarks come before its author, where its text cannot."""
    piece = verdict.candidate.piece
    remarks = []
    if not piece.status.holds:
        remarks.append(f"past, true until {piece.until.date().isoformat()}" if piece.until else "past")
    if verdict.decision is Decision.ARBITRATE:
        remarks.append("disputed")
    if verdict.decision is Decision.ALLOW_UNCERTAIN:
        remarks.append("uncertain")
    remarks += map(as_data, piece.notes)
    prefix = f"[{'; '.join(remarks)}] " if remarks else ""
    return f"{prefix}{_author(verdict.candidate.record, reader)}: {as_data(piece.text)}\n"


def page(lines: Iterable[tuple[Verdict, str]]) -> str:
    """Join lines in the order in which they were said, under one heading a day."""
    parts, current = [], None
    ordered = sorted((v.at.date(), v.at, v.candidate.record.seq, v.candidate.piece.id, text) for v, text in lines)
    for day, *_, text in ordered:
        if day != current:
            parts.append(heading(current := day))
        parts.append(text)
    return "".join([OPENING, *parts, CLOSING]) if parts else ""


def _author(record: Record, reader: str | None) -> str:
    if not (record.origin or record.speaker or record.agent or record.form in _DERIVED):
        return record.source
    details = [record.origin, record.speaker]
    if record.form in _DERIVED:
        name = f"{record.form} from {record.source}"
    elif record.source is Source.USER and record.speaker:
        name, details = label(record.speaker) or record.source, [record.origin]
    else:
        name = record.source
    if record.agent and record.agent != reader:
        details.append(f"agent {record.agent}")
    labels = ", ".join(label(detail) for detail in details if detail)
    return f"{name} ({labels})" if labels else str(name)


def label(name: str) -> str:
    """Return a name in a form that cannot close a bracket or start a line."""
    return _NOT_IN_A_LABEL.sub(" ", name[:_LONGEST_LABEL]).strip(" /")
