"""Read the items of OpenAI's Responses API that are not messages: tool calls, their results and reasoning."""

from collections.abc import Mapping
from typing import Any

UNSAID: Mapping[str, Any] = {"role": "user", "source": "assistant", "content": ""}
"""Stands for what nobody said. It stores nothing, and a question before it stays open."""

_BOOKKEEPING = (
    "reasoning",
    "reasoning_deadline",
    "compaction",
    "compaction_trigger",
    "item_reference",
    "configuration_update",
    "current_time_reminder",
    "mcp_list_tools",
    "mcp_approval_request",
    "mcp_approval_response",
)
# The provider runs these tools itself, and one item holds both the call and its result.
_HOSTED = ("mcp_call", "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call")
_ARGUMENTS = ("action", "actions", "operation", "queries", "code", "revised_prompt")
_KEPT = ("id", "at", "metadata", "category", "replayed")


def from_item(item: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return an item as a chat message. Anything else comes back as it is."""
    kind = item.get("type")
    if item.get("role") is not None or not isinstance(kind, str):
        return item
    kept = {name: item[name] for name in _KEPT if name in item}
    if kind in _BOOKKEEPING:
        return {**kept, **UNSAID}
    call_id = item.get("call_id") or item.get("id")
    if kind.endswith("_output") and call_id:
        return {**kept, **_result(item), "tool_call_id": call_id, "name": item.get("name")}
    if kind in (*_HOSTED, "function_call", "program") or (kind.endswith("_call") and "call_id" in item):
        call = {"id": call_id, "name": item.get("name") or kind.removesuffix("_call"), "arguments": _arguments(item)}
        kept["continues_turn"] = True
        result = _result(item) if kind in _HOSTED else {}
        if result.get("content") or result.get("status"):
            return {**kept, **result, "tool_call_id": call_id or call["name"], "tool_calls": [call]}
        return {**kept, "role": "assistant", "tool_calls": [call]}
    return item


def _arguments(item: Mapping[str, Any]) -> object:
    if "arguments" in item:
        return item["arguments"]
    return {name: item[name] for name in ("input", *_ARGUMENTS) if item.get(name) is not None}


def _result(item: Mapping[str, Any]) -> dict[str, Any]:
    """A status of "completed" says that the item is whole, and not that the tool worked."""
    output = next((item[name] for name in ("error", "output", "outputs", "results") if item.get(name)), None)
    if item["type"] == "program_output":
        output = item.get("result")
    has_failed = bool(item.get("error")) or item.get("status") == "failed"
    if isinstance(output, Mapping) and output.get("type") == "computer_screenshot":
        output = None
    elif isinstance(output, list) and all(isinstance(part, Mapping) for part in output):
        has_failed = has_failed or any(map(_ended_badly, output))
        printed = (part.get(name) for part in output for name in ("text", "logs", "stdout", "stderr"))
        is_data = not any({"type", "text", "stdout"} & part.keys() for part in output)
        output = {"results": output} if is_data else "\n".join(t for t in printed if t and isinstance(t, str))
    return {"role": "tool", "content": output, "status": "error" if has_failed else None}


def _ended_badly(command: Mapping[str, Any]) -> bool:
    outcome = command.get("outcome")
    return isinstance(outcome, Mapping) and (outcome.get("type") == "timeout" or bool(outcome.get("exit_code")))
