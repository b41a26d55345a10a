"""A chat with edits and retries is a tree. What the user kept is the path to the message they ended on."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from wdma_cli.importing.dates import read_time
from wdma_cli.importing.rows import UnreadableRowError
from wdma_cli.importing.shapes import label_of

_NEVER = datetime.min.replace(tzinfo=UTC)


class Node(NamedTuple):
    """A message's place in its tree."""

    parent: str | None
    at: Any


def kept_branch(nodes: Mapping[str, Node], current: object) -> list[str]:
    """Return the ids from the root to the current message or, where the export names none, to the newest leaf."""
    key = label_of(current)
    if key not in nodes:
        parents = {node.parent for node in nodes.values()}
        leaves = [id for id in reversed(list(nodes)) if id not in parents] or list(nodes)
        key = max(leaves, key=lambda id: _moment(nodes[id].at), default=None)
    return list(_ancestry(dict(nodes), key))[::-1]


def _ancestry(nodes: dict[str, Node], key: str | None) -> Iterator[str]:
    while key is not None and key in nodes:
        yield key
        key = nodes.pop(key).parent  # Popping ends a cycle.


def _moment(at: object) -> datetime:
    try:
        return read_time(label_of(at), None, UTC) or _NEVER
    except UnreadableRowError:
        return _NEVER  # The row is rejected for it later, if it is kept.
