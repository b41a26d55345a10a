"""Write memories as dated, delimited data, one to a line but for code, which no memory's text can break out of."""

import re
import textwrap
from collections.abc import Iterable
from datetime import date, datetime, time, tzinfo
from typing import NamedTuple

from wdma_core.influence.candidate import Verdict
from wdma_core.records.base import local
from wdma_core.records.enums import SPOKEN, Decision, Form, Source
from wdma_core.records.memory import Record
from wdma_core.records.speech import Voice
from wdma_core.text.injected import CLOSING, DATA, OPENING, REQUESTS

GAP = "[…]\n"
"""Stands between lines that would otherwise read as a question and its answer."""
_LINE_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*")
# Joiners stay, since scripts and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
_TAG_OPENER = re.compile(r"[<＜﹤](?=[^\s\d=<>$-]|[\s\u200c\u200d]{1,40}(?:[/／]|memory))", re.IGNORECASE)
_NOT_IN_A_LABEL = re.compile(r"[^\w .@/'-]+")
_LONGEST_LABEL = 40
_DERIVED = frozenset(Form) - set(SPOKEN)
_ANSWERED = " → "
_NOT_OWN = {Voice.PASTED: "pasted text, not {}'s own words", Voice.INVENTED: "fiction, not true of {}"}
_BREAK = re.compile(r"\r\n|[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_FENCED = re.compile(
    r"(?P<fence>`{3,}+|~{3,}+)(?P<language>[\w+#.-]{0,20})[ \t]*\n(?P<code>.*?)(?:\n?[ \t]{0,80}(?P=fence)|\Z)",
    re.DOTALL,
)
_INDENTED = re.compile(r"^(?: {2,}+|\t++)\S", re.MULTILINE)
# Code keeps its own tags and generics. Only what could end the context or open a turn is escaped.
_CHAT_TAG = re.compile(
    r"[<＜﹤](?=[|｜]|[\s\u200c\u200d/／<]{0,40}(?:memory|system|sys>|user>|assistant|human|tool_|\w{3,5}_of_turn|s>))",
    re.I,
)
_LIKE_OUR_LINES = re.compile(
    r"^(?:\d{4}-\d\d-\d\d:|\[[^\]\n]*\] \w|(?:user|human|assistant|system|tool|document)\b[^:=\n]{0,60}: *\S)",
    re.I | re.M,
)


class Reader(NamedTuple):
    """Whom a context is written for."""

    agent: str | None = None
    zone: tzinfo | None = None


def as_data(text: str) -> str:
    """Put text on one line with nothing in it that opens a tag."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", _LINE_BREAKS.sub(" ↵ ", text))
    return _TAG_OPENER.sub("&lt;", text) if "<" in text or not text.isascii() else text


def as_lines(text: str, *, is_trusted: bool) -> str:
    """Write prose as `as_data` does, and code line by line between fences that it cannot close."""
    if "\n" not in text:
        return as_data(text)
    text, parts, done = _BREAK.sub("\n", text), [], 0
    for block in [*_FENCED.finditer(text), None]:
        prose = text[done : block.start() if block else None]
        if _INDENTED.search(prose) and is_trusted:
            parts.append(_fenced(prose.strip("\n"), "", is_trusted=is_trusted))
        elif prose.strip():
            parts.append(f"{'↵ ' * bool(parts)}{as_data(prose.strip())}")
        if block:
            parts.append(_fenced(block["code"], block["language"], is_trusted=is_trusted))
            done = block.end()
    return "\n".join(parts if parts and not parts[0].startswith("```") else ["↵", *parts])


def day_of(verdict: Verdict, reader: Reader, at: datetime | None = None) -> date:
    """Return the user's day on which a memory was said, or on which another of its times falls."""
    at = at or verdict.at
    is_only_a_day = verdict.candidate.record.speech.has_no_hour and at.time() == time.min
    return (at if is_only_a_day else local(at, reader.zone)).date()


def line(verdict: Verdict, reader: Reader) -> str:
    """Return a memory's line. Our remarks come before its author, where its text cannot."""
    piece, record = verdict.candidate.piece, verdict.candidate.record
    remarks = []
    if not piece.status.holds:
        remarks.append(f"past, true until {day_of(verdict, reader, piece.until)}" if piece.until else "past")
    if verdict.decision is Decision.ARBITRATE:
        remarks.append("disputed")
    if verdict.decision is Decision.ALLOW_UNCERTAIN:
        remarks.append("uncertain")
    if verdict.candidate.retracts:
        remarks.append("changed since it was shown in this chat")
    remarks += map(as_data, piece.notes)
    prefix = f"[{'; '.join(remarks)}] " if remarks else ""
    if piece.reply:
        question = as_data(piece.reply.question).replace(_ANSWERED.strip(), "->")
        prefix += f"{label(piece.reply.asker or '') or 'assistant'} asked: {question}{_ANSWERED}"
    words = as_lines(piece.text, is_trusted=record.source in (Source.USER, Source.ASSISTANT))
    author = _author(record, reader.agent)
    if is_request(verdict):
        return f"- {prefix}{f'{author}: ' * (author != Source.USER or bool(piece.reply))}{words}\n"
    return f"{prefix}{author}: {words}\n"


def is_request(verdict: Verdict) -> bool:
    """Tell whether a memory stands apart from the data, as an instruction of the user's."""
    return verdict.candidate.piece.directs is not None and verdict.candidate.piece.status.holds


def headings(verdict: Verdict, reader: Reader) -> tuple[str, ...]:
    """Return the lines that must stand somewhere above a memory's."""
    return (REQUESTS,) if is_request(verdict) else (DATA, _heading(day_of(verdict, reader)))


def most_gaps(verdict: Verdict) -> int:
    """Return how many gap marks a line may need: one after a question, and one before a reaction."""
    return _asks(verdict) + _reacts(verdict)


def page(lines: Iterable[tuple[Verdict, str]], reader: Reader) -> str:
    """Join lines in the order in which they were said, the user's requests first, then under one heading a day."""
    ordered = sorted(lines, key=lambda each: (day_of(each[0], reader), *_place(each[0])))
    requests = [text for verdict, text in ordered if is_request(verdict)]
    parts, previous = [], None
    for verdict, text in (each for each in ordered if not is_request(each[0])):
        if previous is None or day_of(verdict, reader) != day_of(previous, reader):
            parts.append(_heading(day_of(verdict, reader)))
        elif (_asks(previous) or _reacts(verdict)) and not _follows(
            verdict.candidate.record, previous.candidate.record
        ):
            parts.append(GAP)
        parts.append(text)
        previous = verdict
    sections = [REQUESTS * bool(requests), *requests, DATA * bool(parts), *parts]
    return "".join([OPENING, *sections, CLOSING]) if ordered else ""


def _heading(day: date) -> str:
    return f"{day.isoformat()}:\n"


def _place(verdict: Verdict) -> tuple[datetime, int, int, str]:
    record, piece = verdict.candidate.record, verdict.candidate.piece
    start = piece.span[0] if piece.span else record.text.find(" ".join(piece.text.split()[:2]))
    return verdict.at, record.seq, start, piece.id


def _asks(verdict: Verdict) -> bool:
    return "?" in verdict.candidate.piece.text or "？" in verdict.candidate.piece.text


def _reacts(verdict: Verdict) -> bool:
    return verdict.candidate.record.speech.leans or verdict.candidate.record.speech.is_turn


def _follows(record: Record, other: Record) -> bool:
    """Tell whether nothing was said between two records. For a text that came twice, that is not known."""
    is_one_chat = record.root == other.root or (record.session is not None and record.session == other.session)
    return is_one_chat and 0 <= record.seq - other.seq <= 1 and len(record.said) == len(other.said) == 1


def _fenced(code: str, language: str, *, is_trusted: bool) -> str:
    code = _CHAT_TAG.sub("&lt;", _INVISIBLE.sub("", code)) if is_trusted else "\n".join(map(as_data, code.split("\n")))
    if not is_trusted or _LIKE_OUR_LINES.search(code):
        code = textwrap.indent(code, "  ")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _author(record: Record, reader: str | None) -> str:
    details = [record.origin, record.speaker]
    writer = label(record.speaker or "")
    if record.form in _DERIVED:
        name = f"{record.form} from {record.source}"
    elif record.speech.voice is not Voice.OWN:
        name, details = _NOT_OWN[record.speech.voice].format(writer or "the user"), [record.origin]
    elif record.source is Source.USER and record.speaker:
        name, details = writer or record.source, [record.origin]
    else:
        name = record.source
    if record.agent and record.agent != reader:
        details.append(f"agent {record.agent}")
    labels = ", ".join(label(detail) for detail in details if detail)
    return f"{name}{f' ({labels})' * bool(labels)}{' said' * record.speech.is_turn}"


def label(name: str) -> str:
    """Return a name in a form that cannot close a bracket or start a line."""
    return _NOT_IN_A_LABEL.sub(" ", name[:_LONGEST_LABEL]).strip(" /")
