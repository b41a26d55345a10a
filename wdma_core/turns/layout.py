"""A context as numbers and codes, from which its text can be written again while its memories last."""

import re
from datetime import UTC, date, datetime, time
from typing import NotRequired, TypedDict

from wdma_core.influence import rendering
from wdma_core.influence.builder import Built
from wdma_core.influence.candidate import Candidate, Factors, Verdict
from wdma_core.records.enums import Decision, Status
from wdma_core.records.memory import Piece, Record
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import Span
from wdma_core.records.roles import Role
from wdma_core.records.speech import Reply
from wdma_core.text.injected import CLOSING, DATA, OPENING, REQUESTS
from wdma_core.turns.stretches import ERASED

_CODES = {"O": OPENING, "R": REQUESTS, "D": DATA, "G": rendering.GAP}
_FRAME = re.compile("|".join([*map(re.escape, _CODES.values()), r"\d{4}-\d\d-\d\d:\n"]))
_CODED = re.compile(r"[ORDG]|[\d-]{10}")
_NO_FACTORS = Factors(0, 0, 0, 0, 0, 0, 0, 0)


class Line(TypedDict):
    """One memory's line, as a trace holds it. Traces are stored, so no key may be renamed."""

    of: int
    """Its place among the trace's decisions."""
    after: NotRequired[str]
    """The headings and gap marks before it, in codes."""
    past: NotRequired[str]
    """The day until which it was true, or empty if that was not known."""
    days: NotRequired[list[Span]]
    """Where the words such as "tomorrow" stand whose day it gave."""
    remarks: NotRequired[list[str]]
    quote: NotRequired[str]
    """The key of the whole line, where it cannot be written again from its memory."""


def lines_of(built: Built) -> list[Line]:
    """Return where each written line stands in a context's text, in the order of the text."""
    waiting = dict(sorted(enumerate(built.lines), key=lambda each: built.shown[each[0]].at))  # for lines alike
    text, lines, position = built.text, [], 0
    codes = {words: code for code, words in _CODES.items()}
    while waiting:
        frame = ""
        while found := _FRAME.match(text, position):
            frame, position = frame + codes.get(found[0], found[0][:-2]), found.end()
        # A line of prose can be the start of one that goes on with code.
        number = max((n for n in waiting if text.startswith(waiting[n], position)), key=lambda n: len(waiting[n]))
        position += len(waiting.pop(number))
        lines.append(Line(of=number, after=frame) if frame else Line(of=number))
    return lines


def described(line: Line, verdict: Verdict, reader: rendering.Reader) -> Line:
    """Add all that a line's wording depends on, and that its memory may not tell later."""
    record, piece = verdict.candidate.record, verdict.candidate.piece
    line = line.copy()
    if not piece.status.holds:
        line["past"] = rendering.day_of(verdict, reader, piece.until).isoformat() if piece.until else ""
    if piece.notes:
        days = {f"{record.sentence(span)} = {day}": span for span, day in record.revision.days}
        line["days"] = [days[note] for note in piece.notes]
    holds = {
        "retracts": verdict.candidate.retracts,
        "reply": piece.reply,
        "request": rendering.is_request(verdict),
        "foreign": record.agent and record.agent != reader.agent,
    }
    if remarks := [name for name, is_so in holds.items() if is_so]:
        line["remarks"] = remarks
    return line


def rewritten(line: Line, decision: Decision, record: Record, words: str) -> str:
    """Write a line as it was written then, around the words that are left of it."""
    remarks, until = line.get("remarks", ()), line.get("past")
    days = {span: f"{record.sentence(span)} = {day}" for span, day in record.revision.days}
    piece = Piece(
        record.id,
        words,
        Status.CURRENT if until is None else Status.SUPERSEDED,
        record.at,
        until=datetime.combine(date.fromisoformat(until), time.min, UTC) if until else None,
        notes=tuple(days.get((start, end), ERASED) for start, end in line.get("days", ())),
        reply=(record.reply or Reply(question=ERASED, end=0)) if "reply" in remarks else None,
        directs=Role.INSTRUCTION if "request" in remarks else None,
    )
    candidate = Candidate(record, piece, 0, 0, 0, retracts="retracts" in remarks)
    reader = rendering.Reader(None if "foreign" in remarks else record.agent, UTC)
    return rendering.line(Verdict(candidate, _NO_FACTORS, 0, decision, (Reason.RELEVANT,)), reader)


def page(lines: list[Line], written: list[str]) -> str:
    """Put written lines back in their frame."""
    frames = (_CODED.sub(lambda code: _CODES.get(code[0], f"{code[0]}:\n"), line.get("after", "")) for line in lines)
    return "".join(frame + text for frame, text in zip(frames, written, strict=True)) + CLOSING * bool(lines)
