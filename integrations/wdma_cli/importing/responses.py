"""Finds the items of OpenAI's Responses API. The core reads them, so they are passed on as they are."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from wdma_cli.importing.names import known_fields
from wdma_cli.importing.rows import Row, about
from wdma_cli.importing.shapes import object_of, objects_in, text_of

_ITEM = re.compile(
    r"[a-z_]{1,40}_(?:call|output)|program|mcp_[a-z_]{1,40}|item_reference|compaction_trigger"
    r"|reasoning_deadline|current_time_reminder"
)


def is_item(fields: Mapping[str, Any]) -> bool:
    """Tell whether a row is a call, a result or a note of the API's. A note of the type "phone_call" has text."""
    kind = text_of(fields.get("type"))
    is_named = _ITEM.fullmatch(kind) is not None and not {"role", "text"} & known_fields(fields).keys()
    return is_named or kind == "configuration_update"


def is_response(fields: Mapping[str, Any]) -> bool:
    """Tell whether an object is a request, a response or a log of both, which hold lists of items."""
    items = objects_in(fields.get("input")) + objects_in(fields.get("output"))
    has_items = any("role" in item or item.get("type") == "reasoning" or is_item(item) for item in items)
    return has_items and not is_item(fields) and "role" not in fields


def response_rows(place: str, fields: Mapping[str, Any]) -> Iterator[Row]:
    """Yield the items that went in, and then those that came out."""
    known = known_fields(fields)
    session = object_of(known.get("session")).get("id") or known.get("session")
    shared = about(session=session, owner=known.get("owner"))
    when = about(at=known.get("at"))
    for side, role in (("input", "user"), ("output", "assistant")):
        items = fields.get(side) or []
        for item in items if isinstance(items, list) else [{"role": role, "content": items}]:
            yield Row(place, {**when, **item} if isinstance(item, dict) else item, shared)
