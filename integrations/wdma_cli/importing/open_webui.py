"""A chat of Open WebUI's export, in its standard form or its legacy one."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import unescape

from wdma_cli.importing.branches import Node, kept_branch
from wdma_cli.importing.rows import LeftOut, Row, about
from wdma_cli.importing.shapes import label_of, object_of, objects_in, text_of

# It writes reasoning and tool calls into the answer, as HTML that folds away.
_FOLDED = re.compile(
    r'<details (type="(?:reasoning|tool_calls|code_interpreter)"[^<>]*+)>(.*?)(?:</details>|\Z)', re.DOTALL
)
_ATTRIBUTE = re.compile(r'\b([a-z]{1,20})="([^"]*)"')
_QUOTES = {"&quot;": '"', "&#x27;": "'"}
_CODE_OR_CITATION = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]*`)| ?\[\d{1,3}(?:, ?\d{1,3}){0,20}\](?!\()", re.DOTALL)


def is_open_webui(fields: Mapping[str, Any]) -> bool:
    """Tell a chat by its tree of messages, or by the list that stands in for it."""
    return bool(_tree(_chat(fields))) or isinstance(object_of(fields.get("chat")).get("messages"), list)


def open_webui_rows(place: str, fields: Mapping[str, Any], unnamed: Iterator[str]) -> Iterator[Row]:
    """Yield the branch that the chat shows."""
    chat = _chat(fields)
    shared = about(
        session=fields.get("id") or chat.get("id") or next(unnamed),
        at=fields.get("created_at") or chat.get("timestamp"),
        owner=fields.get("user_id"),
    )
    messages = {id: object_of(message) for id, message in _tree(chat).items()}
    nodes = {id: Node(label_of(each.get("parentId")), each.get("timestamp")) for id, each in messages.items()}
    kept = [messages.pop(id) for id in kept_branch(nodes, object_of(chat.get("history")).get("currentId"))]
    for message in kept or objects_in(chat.get("messages")):
        identity = about(id=message.get("id"), at=message.get("timestamp"))
        for part in _answer(message) if message.get("role") == "assistant" else [_request(message)]:
            yield Row(place, part if isinstance(part, LeftOut) else {**identity, **part}, shared)
    yield from (Row(place, LeftOut.ABANDONED, shared) for _ in messages)


def _chat(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    return object_of(fields.get("chat")) or fields


def _tree(chat: Mapping[str, Any]) -> Mapping[str, Any]:
    return object_of(object_of(chat.get("history")).get("messages"))


def _request(message: Mapping[str, Any]) -> Mapping[str, Any]:
    files = []
    for file in objects_in(message.get("files")):
        text = object_of(object_of(file.get("file")).get("data")).get("content")
        text = text or (file.get("content") if file.get("type") == "text" else None)
        files.append({"file_name": file.get("name"), "extracted_content": text})
    return {"role": message.get("role"), "content": message.get("content"), "attachments": files}


def _answer(message: Mapping[str, Any]) -> Iterator[Mapping[str, Any] | LeftOut]:
    """Newer versions keep an answer as Responses items, of which `content` is only a rendering."""
    has_sources = bool(message.get("sources") or message.get("citations"))
    for item in objects_in(message.get("output")) or _items_in(text_of(message.get("content"))):
        if item.get("type") == "message":
            text = "".join(text_of(part.get("text")) for part in objects_in(item.get("content")))
            if text.strip():
                yield {"role": "assistant", "content": _CODE_OR_CITATION.sub(r"\1", text) if has_sources else text}
        else:
            yield LeftOut.MACHINERY if text_of(item.get("type")).endswith("code_interpreter") else item


def _items_in(content: str) -> Iterator[Mapping[str, Any]]:
    """Turn a rendered answer back into its items."""
    parts = _FOLDED.split(content)
    for start in range(0, len(parts), 3):
        yield {"type": "message", "content": [{"text": parts[start]}]}
        if folded := parts[start + 1 : start + 3]:
            yield from _unfolded(dict(_ATTRIBUTE.findall(folded[0])), folded[1].rpartition("</summary>")[2].strip())


def _unfolded(attributes: Mapping[str, str], body: str) -> Iterator[Mapping[str, Any]]:
    if attributes["type"] != "tool_calls":
        yield {"type": attributes["type"]}
        return
    call = {"call_id": attributes.get("id") or attributes.get("name"), "name": attributes.get("name")}
    yield {**call, "type": "function_call", "arguments": _decoded(attributes.get("arguments", ""))}
    if attributes.get("done") == "true" and call["call_id"]:
        yield {**call, "type": "function_call_output", "output": _decoded(attributes.get("result") or body)}


def _decoded(escaped: str) -> str:
    """A value is written as JSON and then escaped, even if it was JSON already."""
    text = unescape(escaped, _QUOTES)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, str) else text
