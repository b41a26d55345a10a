"""A conversation of the Claude data export, which lists the messages of all its branches together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from wdma_cli.importing.branches import Node, kept_branch
from wdma_cli.importing.rows import LeftOut, Row, about
from wdma_cli.importing.shapes import label_of, object_of

_PARENT = "parent_message_uuid"
_ROOT = "00000000-0000-4000-8000-000000000000"


def claude_rows(rows: Iterator[Row], conversation: Mapping[str, Any]) -> Iterator[Row]:
    """Yield the kept branch of `chat_messages`. Another program's list of that name passes through."""
    if (first := next(rows, None)) is None:
        return
    rows = chain([first], rows)
    if not {"uuid", "sender"} <= object_of(first.fields).keys():
        yield from rows
        return
    owner = about(owner=object_of(conversation.get("account")).get("uuid"))
    by_id: dict[str, Row] = {}
    for number, row in enumerate(rows):
        id = label_of(object_of(row.fields).get("uuid"))
        by_id[id if id and id not in by_id else f"#{number}"] = replace(row, conversation={**row.conversation, **owner})
    for id in kept_branch(_tree(by_id), conversation.get("current_leaf_message_uuid")):
        yield by_id.pop(id)
    yield from (replace(row, fields=LeftOut.ABANDONED) for row in by_id.values())


def _tree(rows: Mapping[str, Row]) -> dict[str, Node]:
    """A message whose parent the export does not give follows the one before it."""
    messages = {id: object_of(row.fields) for id, row in rows.items()}
    is_linked = any(label_of(message.get(_PARENT)) in messages for message in messages.values())
    nodes, previous = {}, None
    for id, message in messages.items():
        parent = label_of(message.get(_PARENT))
        is_root = is_linked and _PARENT in message and parent in (None, _ROOT)
        nodes[id] = Node(parent if is_root or parent in messages else previous, message.get("created_at"))
        previous = id
    return nodes
