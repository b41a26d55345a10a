"""Any library's message, or a table's row, as the OpenAI-style message that the core takes."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wdma_cli.importing.decoding import tidy
from wdma_cli.importing.names import exchange_among, field_of, known_fields, plain, role_of
from wdma_cli.importing.rows import Options, Row, UnreadableRowError

_PRIVATE_BLOCKS = ("thinking", "reasoning", "thoughts", "tool_result", "citation", "citable")
_SOURCES = ("user", "assistant", "tool", "document")
_ADDRESS = re.compile(r"[/\\]|\.[A-Za-z]{2,5}$")  # of a page or a file
_TOOL_STATUSES = ("success", "error", "refused")


@dataclass(frozen=True)
class Message:
    """A message whose time is still as the file spelled it."""

    place: str
    body: dict[str, Any]
    when: object
    conversation_start: object
    session: str | None
    owner: str | None


def messages_in(row: Row, options: Options) -> list[Message]:
    """Translate a row. Most hold one message; a question with its answer holds two."""
    fields = _unwrapped(row.fields)
    known = known_fields(fields)
    if bodies := _exchange(fields):  # Here "user" is what was asked, not who asked.
        known = known_fields({name: value for name, value in fields.items() if plain(name) != "user"})
    else:
        bodies = list(_bodies(fields, known, options))
    shared = {"id": _label(known.get("id")), "origin": _label(known.get("origin")), "metadata": _metadata(known)}
    owner = None if role_of(known.get("owner")) and "role" not in known else known.get("owner")
    owner = owner or known_fields(_metadata(known) or {}).get("owner")
    return [
        Message(
            place=row.place,
            body={name: value for name, value in {**shared, **body}.items() if value is not None},
            when=known.get("at"),
            conversation_start=row.conversation.get("at"),
            session=_label(known.get("session")) or _label(row.conversation.get("session")),
            owner=_label(owner) or _label(row.conversation.get("owner")),
        )
        for body in bodies
    ]


def _unwrapped(value: object) -> dict[str, Any]:
    """Lift the message out of the envelopes that LangChain, LlamaIndex and loggers put round it."""
    if isinstance(value, str):
        return {"content": value}
    if not isinstance(value, dict):
        raise UnreadableRowError(f"expected a message, found {json.dumps(value)[:40]}")
    fields = dict(value)
    if "lc" in fields and isinstance(fields.get("kwargs"), dict):
        path = fields.get("id")
        fields = {"type": path[-1] if isinstance(path, list) and path else None, **fields["kwargs"]}
    for envelope in ("message", "data"):
        if isinstance(fields.get(envelope), dict):
            inner = fields.pop(envelope)
            fields |= {name: value for name, value in inner.items() if value is not None}
    if isinstance(extras := fields.pop("additional_kwargs", None), dict):
        fields = extras | {name: value for name, value in fields.items() if value or name not in extras}
    if isinstance(author := fields.get("author"), dict):
        fields |= {"author": author.get("name"), "role": fields.get("role") or author.get("role")}
    return fields


def _exchange(fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    by_name = {plain(name): value for name, value in fields.items()}
    if (pair := exchange_among(name for name, value in by_name.items() if value or field_of(name) != "text")) is None:
        return []
    asked, answered = (_blocks(by_name[name]) for name in pair)
    asked += _blocks(by_name.get("input")) if pair[0] == "instruction" else []
    return [{"role": "user", "content": _text(asked)}, {"role": "assistant", "content": _text(answered)}]


def _bodies(fields: Mapping[str, Any], known: Mapping[str, Any], options: Options) -> Iterator[dict[str, Any]]:
    blocks = _blocks(known.get("text"))
    calls = list(_tool_calls(fields, blocks))
    results = [block for block in blocks if block.get("type") == "tool_result" and block.get("tool_use_id")]
    who = _who(fields, known, options)
    text = _text(blocks)
    if not (blocks or calls or who["role"] in ("assistant", "tool", "system")):
        raise UnreadableRowError("it has no text")
    body = {**who, "content": text, "tool_calls": calls or None}
    if who["role"] == "tool":
        body["tool_call_id"] = _label(fields.get("tool_call_id"))
        body["status"] = fields["status"] if fields.get("status") in _TOOL_STATUSES else None
    # Anthropic's shape carries results inside the user's turn. They must not get the user's trust.
    answers = [_tool_result(block) for block in results]
    if calls or not answers:
        yield from (body, *answers)
    else:
        yield from (*answers, body) if text else answers


def _who(fields: Mapping[str, Any], known: Mapping[str, Any], options: Options) -> dict[str, Any]:
    speaker = _label(known.get("speaker"))
    source = plain(str(known.get("source", "")))
    if "role" in known:
        role = role_of(known["role"])
        if role is None:
            raise UnreadableRowError(f"unknown role {known['role']!r}; use user, assistant, tool or system")
    else:
        kind = next((value for name, value in fields.items() if plain(name) == "type"), None)
        role = role_of(kind) or role_of(speaker) or role_of(source) or role_of(known.get("owner"))
    name = None if role != "tool" and role_of(speaker) else speaker
    if role is not None:
        return {"role": role, "name": name}
    if _ADDRESS.search(address := str(known.get("source", ""))):
        return {"role": "user", "name": name, "source": "document", "origin": known.get("origin") or address}
    if source not in _SOURCES:
        is_document = "page_content" in fields
        source = options.source or ("document" if is_document else "user")
    return {"role": "user", "name": name, "source": source} if source == "document" else {"role": source, "name": name}


def _blocks(content: object) -> list[Mapping[str, Any]]:
    if content is None:
        return []
    if isinstance(content, dict):
        return _blocks(content["parts"]) if "parts" in content else [content]
    if isinstance(content, list):
        return [block if isinstance(block, dict) else {"text": block} for block in content]
    if isinstance(content, str):
        return [{"text": content}] if content.strip() else []
    raise UnreadableRowError(f"its content is {json.dumps(content)}, not text")


def _text(blocks: list[Mapping[str, Any]]) -> str:
    texts = (block.get("text") for block in blocks if str(_block_type(block)).lower() not in _PRIVATE_BLOCKS)
    return tidy("\n".join(text for text in texts if isinstance(text, str))).strip()


def _block_type(block: Mapping[str, Any]) -> object:
    return block.get("type") or block.get("block_type") or block.get("content_type")


def _tool_calls(fields: Mapping[str, Any], blocks: list[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    inline = [block for block in blocks if _block_type(block) in ("tool_call", "tool_use")]
    legacy = [fields["function_call"]] if fields.get("function_call") else []
    calls = fields.get("tool_calls") or inline or legacy
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise UnreadableRowError("its tool_calls are not a list of calls")
    for call in calls:
        function = call["function"] if isinstance(call.get("function"), dict) else call
        given = (function[name] for name in ("arguments", "args", "tool_kwargs", "input") if name in function)
        arguments: object = next(given, {})
        yield {
            "id": _label(call.get("id") or call.get("tool_call_id")) or "",
            "type": "function",
            "function": {
                "name": _label(function.get("name") or function.get("tool_name")) or "",
                "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False),
            },
        }


def _tool_result(block: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "role": "tool",
        "tool_call_id": _label(block["tool_use_id"]),
        "content": _text(_blocks(block.get("content"))),
        "status": "error" if block.get("is_error") else None,
    }


def _metadata(known: Mapping[str, Any]) -> dict[str, Any] | None:
    metadata = known.get("metadata") or None
    if metadata is not None and not isinstance(metadata, dict):
        raise UnreadableRowError("its metadata is not an object of names and values")
    return metadata


def _label(value: object) -> str | None:
    return (str(value).strip() or None) if isinstance(value, str | int | float) else None
