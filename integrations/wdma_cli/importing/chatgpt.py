"""A conversation of the ChatGPT data export, which is a tree of edits and retries."""

from collections.abc import Iterator, Mapping
from typing import Any

from wdma_cli.importing.rows import Row


def chatgpt_rows(place: str, conversation: Mapping[str, Any]) -> Iterator[Row]:
    """Yield what the person saw: the branch they ended on, without hidden notes and tool traffic."""
    about = {
        "session": conversation.get("conversation_id") or conversation.get("id") or conversation.get("title"),
        "at": conversation.get("create_time"),
    }
    for node in _last_branch(conversation):
        message = _object(node.get("message"))
        role = _object(message.get("author")).get("role")
        content = _object(message.get("content"))
        if (
            role in ("user", "assistant")
            and message.get("recipient") in (None, "all")
            and content.get("parts")
            and not _object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        ):
            fields = {"role": role, "content": content["parts"], "id": message.get("id")}
            yield Row(place, {**fields, "at": message.get("create_time")}, about)


def _last_branch(conversation: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    nodes = dict(conversation["mapping"])
    key = str(conversation.get("current_node"))
    if key not in nodes:
        key = next(reversed(nodes), "")
    branch = []
    while key in nodes:
        branch.append(_object(nodes.pop(key)))  # Popping ends a cycle.
        key = str(branch[-1].get("parent"))
    return branch[::-1]


def _object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
