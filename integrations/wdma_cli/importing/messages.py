"""Any library's message, or a table's row, as the OpenAI-style message that the core takes."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from wdma_cli.importing import prose, responses
from wdma_cli.importing.blocks import (
    REASONING,
    Block,
    blocks_of,
    calls_in,
    files_in,
    is_result,
    kind_of,
    result_of,
    words_in,
)
from wdma_cli.importing.names import exchange_among, field_of, known_fields, plain, role_of
from wdma_cli.importing.rows import ForeignRowError, LeftOut, Options, Row, UnreadableRowError
from wdma_cli.importing.shapes import label_of, text_of

Body = dict[str, Any] | LeftOut

_SOURCES = ("user", "assistant", "tool", "document")
_ADDRESS = re.compile(r"[/\\]|\.[A-Za-z]{2,5}$")  # of a page or a file
_TOOL_STATUSES = ("success", "error", "refused")
_NOBODYS = {
    "reasoning": LeftOut.REASONING,
    "thinking": LeftOut.REASONING,
    "summary": LeftOut.SUMMARY,
    "compaction": LeftOut.SUMMARY,
    "remove": LeftOut.MACHINERY,
}
_FIELDS_NAMED = 6
_LONGEST_TIME = 1000


@dataclass(frozen=True)
class Message:
    """A message whose time is still as the file spelled it."""

    place: str
    body: Body
    when: object
    conversation_start: object
    session: str | None
    owner: str | None


def messages_in(row: Row, options: Options) -> list[Message]:
    """Translate a row. Most hold one message; an answer, a tool's result or an attachment in it makes more."""
    fields = {} if isinstance(row.fields, LeftOut) else _unwrapped(row.fields)
    known = known_fields(fields)
    bodies: list[Body]
    if left_out := _left_out(row, fields, known, options):
        bodies = [left_out]
    elif responses.is_item(fields):
        bodies = [{name: value for name, value in fields.items() if name == "name" or not field_of(name)}]
    elif bodies := _exchange(fields):  # Here "user" is what was asked, not who asked.
        known = known_fields({name: value for name, value in fields.items() if plain(name) != "user"})
    else:
        bodies = list(_bodies(fields, known, options))
    metadata = _metadata(known)
    shared = {"id": label_of(known.get("id")), "origin": label_of(known.get("origin")), "metadata": metadata}
    owner = None if role_of(known.get("owner")) and "role" not in known else known.get("owner")
    owner = label_of(owner or known_fields(metadata or {}).get("owner")) or label_of(row.conversation.get("owner"))
    session = label_of(known.get("session")) or label_of(row.conversation.get("session"))
    when = None if "at" not in known else str(known["at"])[:_LONGEST_TIME]
    return [
        Message(
            place=row.place,
            body=body if isinstance(body, LeftOut) else {k: v for k, v in (shared | body).items() if v is not None},
            when=when,
            conversation_start=row.conversation.get("at"),
            session=session,
            owner=owner,
        )
        for body in bodies
    ]


def _left_out(row: Row, fields: Mapping[str, Any], known: Mapping[str, Any], options: Options) -> LeftOut | None:
    """A row with no role is the user's by default, which a row of reasoning or a summary must not be."""
    if isinstance(row.fields, LeftOut):
        return row.fields
    why = _NOBODYS.get(_type(fields).lower())
    if "role" in known or "source" in known:
        is_a_models = role_of(known.get("role") or known.get("source")) == "assistant"
        return why if is_a_models and why is LeftOut.REASONING else None
    return None if options.source and why is LeftOut.SUMMARY else why


def _type(fields: Mapping[str, Any]) -> str:
    return text_of(next((value for name, value in fields.items() if plain(name) == "type"), None))


def _unwrapped(value: object) -> dict[str, Any]:
    """Lift the message out of the envelopes that LangChain, LlamaIndex and loggers put round it."""
    if isinstance(value, str):
        return {"content": value}
    if not isinstance(value, dict):
        raise ForeignRowError(f"expected a message, found {json.dumps(value)[:40]}")
    fields = dict(value)
    if "lc" in fields and isinstance(fields.get("kwargs"), dict):
        path = fields.get("id")
        fields = {"type": path[-1] if isinstance(path, list) and path else None, **fields["kwargs"]}
    for envelope in ("message", "data"):
        if isinstance(fields.get(envelope), dict):
            inner = fields.pop(envelope)
            fields |= {name: value for name, value in inner.items() if value is not None or name not in fields}
    if isinstance(extras := fields.pop("additional_kwargs", None), dict):
        fields = extras | {name: value for name, value in fields.items() if value or name not in extras}
    if isinstance(author := fields.get("author"), dict):
        fields |= {"author": author.get("name"), "role": fields.get("role") or author.get("role")}
    return fields


def _exchange(fields: Mapping[str, Any]) -> list[Body]:
    by_name = {plain(name): value for name, value in fields.items()}
    if (pair := exchange_among(name for name, value in by_name.items() if value or field_of(name) != "text")) is None:
        return []
    asked, answered = (blocks_of(by_name[name]) for name in pair)
    asked += blocks_of(by_name.get("input")) if pair[0] == "instruction" else []
    return [{"role": "user", "content": words_in(asked)}, {"role": "assistant", "content": words_in(answered)}]


def _bodies(fields: Mapping[str, Any], known: Mapping[str, Any], options: Options) -> Iterator[Body]:
    if not (_has_a_text_field(fields) or role_of(known.get("role")) or {"tool_calls", "function_call"} & fields.keys()):
        raise _foreign(fields)
    content, who = known.get("text"), _who(fields, known, options)
    is_data = isinstance(content, dict) and not ({"text", "parts"} & content.keys() or kind_of(content))
    blocks = blocks_of(json.dumps(content, ensure_ascii=False) if is_data and who["role"] == "tool" else content)
    files = list(files_in(fields, blocks))
    if who["role"] == "user" and (is_data or not (blocks or files or any(calls_in(fields, blocks)))):
        raise UnreadableRowError("it has no text") if _has_a_text_field(fields) and not is_data else _foreign(fields)
    if blocks and all(kind_of(block) in REASONING for block in blocks) and not any(calls_in(fields, blocks)):
        yield LeftOut.REASONING
    elif words_in(blocks) or not files or who["role"] != "user" or any(map(is_result, blocks)):
        yield from _turns(fields, blocks, who)
    for name, text in files:
        paragraphs = [row.fields for row in prose.paragraph_rows(text.splitlines(), name, "document")]
        yield from ({"role": "user", "metadata": None, **paragraph} for paragraph in paragraphs)
        if not paragraphs:
            yield LeftOut.NO_TEXT


def _has_a_text_field(fields: Mapping[str, Any]) -> bool:
    return "text" in map(field_of, fields)


def _foreign(fields: Mapping[str, Any]) -> ForeignRowError:
    names = ", ".join(repr(name[:40]) for name in list(fields)[:_FIELDS_NAMED]) or "none"
    more = ", ..." if len(fields) > _FIELDS_NAMED else ""
    return ForeignRowError(f"expected the text of a message, and found only these fields: {names}{more}")


def _turns(fields: Mapping[str, Any], blocks: list[Block], who: Mapping[str, Any]) -> Iterator[Body]:
    """Results stand inside a user's or an assistant's turn. They must not get its trust."""
    if not any(map(is_result, blocks)):
        yield _turn(fields, blocks, who)
        return
    if fields.get("tool_calls"):
        yield _turn(fields, [], who)
    for are_results, run in groupby(blocks, is_result):
        if are_results:
            yield from map(result_of, run)
        elif (turn := _turn({"lc_source": fields.get("lc_source")}, list(run), who))["content"] or turn["tool_calls"]:
            yield turn


def _turn(fields: Mapping[str, Any], blocks: list[Block], who: Mapping[str, Any]) -> dict[str, Any]:
    body = {**who, "content": words_in(blocks), "tool_calls": list(calls_in(fields, blocks)) or None}
    if made_by := label_of(fields.get("lc_source")):  # LangChain's mark on a message that no person typed
        body["additional_kwargs"] = {"lc_source": made_by}
    if who["role"] == "tool":
        body["tool_call_id"] = label_of(fields.get("tool_call_id"))
        body["status"] = fields["status"] if fields.get("status") in _TOOL_STATUSES else None
    return body


def _who(fields: Mapping[str, Any], known: Mapping[str, Any], options: Options) -> dict[str, Any]:
    speaker = label_of(known.get("speaker"))
    source = plain(str(known.get("source", "")))
    if "role" in known:
        role = role_of(known["role"])
        if role is None:
            raise UnreadableRowError(f"unknown role {known['role']!r:.40}; use user, assistant, tool or system")
    else:
        role = role_of(_type(fields)) or role_of(speaker) or role_of(source) or role_of(known.get("owner"))
    name = None if role != "tool" and role_of(speaker) else speaker
    if role is not None:
        return {"role": role, "name": name}
    if _ADDRESS.search(address := str(known.get("source", ""))):
        return {"role": "user", "name": name, "source": "document", "origin": label_of(known.get("origin") or address)}
    if source not in _SOURCES:
        is_document = "page_content" in fields
        source = options.source or ("document" if is_document else "user")
    return {"role": "user", "name": name, "source": source} if source == "document" else {"role": source, "name": name}


def _metadata(known: Mapping[str, Any]) -> dict[str, Any] | None:
    metadata = known.get("metadata") or None
    if metadata is not None and not isinstance(metadata, dict):
        raise UnreadableRowError("its metadata is not an object of names and values")
    return metadata
