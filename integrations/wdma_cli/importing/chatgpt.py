"""A conversation of the ChatGPT data export."""

from collections.abc import Iterator, Mapping
from typing import Any

from wdma_cli.importing.branches import Node, kept_branch
from wdma_cli.importing.rows import LeftOut, Row, about
from wdma_cli.importing.shapes import label_of, object_of, text_of

_FILE_IDS = ("file-", "file_")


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
    for id in kept_branch(nodes, conversation.get("current_node")):
        if message := messages.pop(id):
            yield Row(place, _fields(message), shared)
    yield from (Row(place, LeftOut.ABANDONED, shared) for message in messages.values() if message)


def _fields(message: Mapping[str, Any]) -> dict[str, Any] | LeftOut:
    role = object_of(message.get("author")).get("role")
    content, notes = object_of(message.get("content")), object_of(message.get("metadata"))
    kind = content.get("content_type")
    fields = {"id": message.get("id"), "at": message.get("create_time")}
    if kind == "tether_quote" and text_of(content.get("url")).startswith(_FILE_IDS):
        file = {"file_name": content.get("title") or content.get("domain"), "extracted_content": content.get("text")}
        return {**fields, "role": "user", "attachments": [file]}
    if (
        kind in ("thoughts", "reasoning_recap")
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
    return {**fields, "role": role, "content": content["parts"]}
