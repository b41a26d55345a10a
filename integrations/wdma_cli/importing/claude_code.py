"""Claude Code's session logs, in which most rows of the user role are not a person's."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import Any

from wdma_cli.importing.rows import LeftOut, Rejected, Row, about
from wdma_cli.importing.shapes import label_of, object_of, objects_in, text_of

Rows = Callable[[], Iterator[Row | Rejected]]

_OWN_KEYS = ("parentUuid", "isSidechain", "isMeta", "isCompactSummary")
_OWN_TYPES = ("file-history-snapshot", "queue-operation")
_HINT = re.compile("|".join((*_OWN_KEYS, *_OWN_TYPES, "leafUuid")))
_ROWS_SAMPLED = 200
_ADDED = re.compile(r"<(system-reminder|ide_[a-z_]{1,30}|[a-z-]{1,40}-hook)>.*?(?:(</\1>)|\Z)", re.DOTALL)
_NOT_TYPED = re.compile(
    r"<(?:(?:local-)?command-[a-z]+|bash-[a-z]+|task-notification|teammate-message)[ >]|\[Request interrupted by user"
)
_NOTE_TO_SELF = re.compile(r"</?user-memory-input>")
_SUMMARY = "This session is being continued from a previous conversation"
_DECLINED = "The user doesn't want to "


def is_session_log(head: str, rows: Rows) -> bool:
    """Tell a log by its first rows."""
    if not _HINT.search(head):
        return False
    return any(
        record.get("type") in _OWN_TYPES
        or (record.get("type") == "summary" and "leafUuid" in record)
        or ("type" in record and isinstance(record.get("message"), dict) and not record.keys().isdisjoint(_OWN_KEYS))
        for record in map(_record, islice(rows(), _ROWS_SAMPLED))
    )


def session_rows(rows: Rows) -> Iterator[Row | Rejected]:
    """Yield the user's prompts, the answers and the tool calls, without what was rewound."""
    rewound = _rewound(map(_record, rows()))
    for row in _whole_answers(_once_each(rows())):
        if isinstance(row, Rejected) or "type" not in object_of(row.fields):
            yield row
            continue
        id = label_of(row.fields.get("uuid"))
        said = LeftOut.ABANDONED if id in rewound else _message(row.fields)
        fields = said if isinstance(said, LeftOut) else {**said, "id": id, "at": row.fields.get("timestamp")}
        yield Row(row.place, fields, about(session=row.fields.get("sessionId")))


def _once_each(rows: Iterable[Row | Rejected]) -> Iterator[Row | Rejected]:
    """A resumed session repeats the rows that it goes on from."""
    seen: set[str | None] = set()
    for row in rows:
        id = label_of(_record(row).get("uuid"))
        if id is None or id not in seen:
            seen.add(id)
            yield row


def _whole_answers(rows: Iterable[Row | Rejected]) -> Iterator[Row | Rejected]:
    """Each block of an answer has a row. Apart, the words before a call would pass for the end of the task."""
    for id, run in groupby(rows, _answer_id):
        if id is None:
            yield from run
            continue
        parts = list(run)
        content = [block for part in parts for block in _blocks(_record(part)["message"].get("content"))]
        first = _record(parts[0])
        yield Row(parts[0].place, {**first, "message": {**first["message"], "content": content}})


def _answer_id(row: Row | Rejected) -> str | None:
    record = _record(row)
    return label_of(object_of(record.get("message")).get("id")) if record.get("type") == "assistant" else None


def _record(row: Row | Rejected) -> Mapping[str, Any]:
    return object_of(row.fields) if isinstance(row, Row) else {}


def _rewound(records: Iterable[Mapping[str, Any]]) -> set[str]:
    """Find the prompts that another replaced, and all that followed them.

    Parallel calls and hooks also fork the tree, so only prompts that answer the same row are rivals.
    """
    parents: dict[str, str | None] = {}
    anchors: dict[str | None, str] = {}  # the nearest message at or above a row, or else its root
    rivals: dict[tuple[str | None, str | None], list[str]] = {}
    latest: dict[str | None, int] = {}  # the position of the last message at or below a row
    for record in records:
        if (id := label_of(record.get("uuid"))) is None or id in parents:
            continue
        parent = parents[id] = label_of(record.get("parentUuid") or record.get("logicalParentUuid"))
        said, above = _message(record), anchors.get(parent, parent)
        is_message = record.get("type") in ("user", "assistant") and not isinstance(said, LeftOut)
        anchors[id] = id if is_message else above or id
        latest[id] = len(parents) if is_message else 0
        if is_message and _is_prompt(object_of(said)):
            rivals.setdefault((label_of(record.get("sessionId")), above), []).append(id)
    if not any(parent in parents for parent in parents.values()):
        return set()
    for id, parent in reversed(parents.items()):
        latest[parent] = max(latest.get(parent, 0), latest[id])
    rewound = {id for prompts in rivals.values() for id in sorted(prompts, key=latest.__getitem__)[:-1]}
    rewound.update(id for id, parent in parents.items() if parent in rewound)
    return rewound


def _is_prompt(said: Mapping[str, Any]) -> bool:
    return said["role"] == "user" and all(block.get("type") != "tool_result" for block in said["content"])


def _message(record: Mapping[str, Any]) -> Mapping[str, Any] | LeftOut:
    message, attachment = object_of(record.get("message")), object_of(record.get("attachment"))
    if record.get("isSidechain"):
        return LeftOut.SUBAGENT
    if record.get("type") == "summary" or record.get("isCompactSummary"):
        return LeftOut.SUMMARY
    if _is_automatic(record) or _is_automatic(attachment) or message.get("model") == "<synthetic>":
        return LeftOut.MACHINERY
    if record.get("type") == "assistant":
        return {"role": "assistant", "content": message.get("content")}
    if record.get("type") == "user":
        return _from_user(message.get("content"))
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") in (None, "prompt"):
        return _from_user(attachment.get("prompt"))  # typed while the model was working
    if attachment.get("type") == "file":
        text = object_of(object_of(attachment.get("content")).get("file")).get("content")
        return {"role": "user", "attachments": [{"file_name": attachment.get("filename"), "extracted_content": text}]}
    return LeftOut.MACHINERY


def _is_automatic(record: Mapping[str, Any]) -> bool:
    is_flagged = any(record.get(flag) for flag in ("isMeta", "isApiErrorMessage", "scheduledTaskId"))
    return is_flagged or object_of(record.get("origin")).get("kind") not in (None, "human")


def _from_user(content: object) -> Mapping[str, Any] | LeftOut:
    blocks = []
    for block in _blocks(content):
        if block.get("type") == "tool_result":
            text = "\n".join(_own(part) for part in _blocks(block.get("content")))
            is_declined = block.get("is_error") and text.startswith(_DECLINED)
            blocks.append({**block, "content": text, "status": "refused" if is_declined else None})
        elif block.get("type") != "text":
            blocks.append(dict(block))
        elif (text := _own(block)).startswith(_SUMMARY):
            return LeftOut.SUMMARY
        elif text and not _NOT_TYPED.match(text):
            blocks.append({"type": "text", "text": _NOTE_TO_SELF.sub("", text)})
    return {"role": "user", "content": blocks} if blocks else LeftOut.MACHINERY


def _blocks(content: object) -> list[Mapping[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects_in(content)


def _own(block: Mapping[str, Any]) -> str:
    """Remove what the program added to a text. A tag that never closes is one that somebody wrote about."""
    return _ADDED.sub(lambda found: "" if found[2] else found[0], text_of(block.get("text"))).strip()
