"""A conversation of the ChatGPT data export."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wdma_cli.importing.branches import Node, kept_branch
from wdma_cli.importing.rows import LeftOut, Row, about
from wdma_cli.importing.shapes import label_of, object_of, objects_in, text_of

_FILE_IDS = ("file-", "file_")
_HOW_TO_CITE = "Make sure to include "


def is_chatgpt(fields: Mapping[str, Any]) -> bool:
    """Tell a conversation by its tree of messages."""
    nodes = fields.get("mapping")
    return isinstance(nodes, dict) and (
        "current_node" in fields or any("message" in object_of(n) for n in nodes.values())
    )


def chatgpt_rows(place: str, conversation: Mapping[str, Any]) -> Iterator[Row]:
    """Yield what the person saw on the branch that they ended on, and the text of the files they gave."""
    name = conversation.get("conversation_id") or conversation.get("id") or conversation.get("title")
    shared = about(session=name, at=conversation.get("create_time"))
    messages, nodes = {}, {}
    for id, node in conversation["mapping"].items():
        messages[id] = object_of(object_of(node).get("message"))
        nodes[id] = Node(label_of(object_of(node).get("parent")), messages[id].get("create_time"))
    kept = [messages.pop(id) for id in kept_branch(nodes, conversation.get("current_node"))]
    yield from (Row(place, fields, shared) for fields in _said(filter(None, kept)))
    yield from (Row(place, LeftOut.ABANDONED, shared) for message in messages.values() if message)


def _said(messages: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any] | LeftOut]:
    """A file's text follows its upload as a tool's message, and may come again in later turns."""
    uploads: list[Mapping[str, Any]] = []
    texts: set[str] = set()
    for message in messages:
        uploads = objects_in(object_of(message.get("metadata")).get("attachments")) or uploads
        if (text := _file_text(message)) and text not in texts:
            texts.add(text)
            name = object_of(message.get("content")).get("title") or (
                uploads[0].get("name") if len(uploads) == 1 else None
            )
            file = {"file_name": label_of(name), "extracted_content": text}
            yield {"role": "user", "attachments": [file], "at": message.get("create_time")}
        else:
            yield _fields(message)


def _file_text(message: Mapping[str, Any]) -> str:
    content = object_of(message.get("content"))
    if content.get("content_type") == "tether_quote" and text_of(content.get("url")).startswith(_FILE_IDS):
        return text_of(content.get("text"))
    parts = content.get("parts")
    if object_of(message.get("metadata")).get("command") != "context_stuff" or not isinstance(parts, list):
        return ""
    return "\n\n".join(part for part in map(text_of, parts) if not part.startswith(_HOW_TO_CITE)).strip()


def _fields(message: Mapping[str, Any]) -> dict[str, Any] | LeftOut:
    role = object_of(message.get("author")).get("role")
    content, notes = object_of(message.get("content")), object_of(message.get("metadata"))
    if (
        content.get("content_type") in ("thoughts", "reasoning_recap")
        or message.get("channel") == "analysis"
        or notes.get("is_thinking_preamble_message")
    ):
        return LeftOut.REASONING
    if (
        role not in ("user", "assistant")
        or message.get("recipient") not in (None, "all")
        or notes.get("is_visually_hidden_from_conversation")
        or not content.get("parts")
    ):
        return LeftOut.MACHINERY
    return {"role": role, "content": content["parts"], "id": message.get("id"), "at": message.get("create_time")}
