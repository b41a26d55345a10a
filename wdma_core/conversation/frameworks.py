"""Read LangChain's and LlamaIndex's message objects by their shape, since the core imports neither."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from wdma_core.errors import InvalidInputError

_ROLES = {"chatbot": "assistant", "model": "assistant"}
_CODE_RESULT = "Result of executing the code given:"


def as_dict(message: object, previous: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a message as an OpenAI-style dict, given the one before it."""
    if isinstance(message, tuple) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    if isinstance(message, BaseModel) and hasattr(message, "blocks"):
        message = _from_llamaindex(message)
    elif isinstance(message, BaseModel) and hasattr(message, "additional_kwargs"):
        message = _from_langchain(message, previous)
    if not isinstance(message, Mapping):
        raise InvalidInputError(
            "It must be a dict with a role and content, or a LangChain or LlamaIndex message, "
            f"not {type(message).__name__}."
        )
    content = message.get("content")
    # LlamaIndex's CodeActAgent writes what its code printed in the user role.
    if message.get("role") == "user" and isinstance(content, str) and content.startswith(_CODE_RESULT):
        return {"source": "tool", "origin": "execute", **message}
    return message


def _from_langchain(message: Any, previous: Mapping[str, Any]) -> dict[str, Any]:
    kind = str(message.type).removesuffix("MessageChunk").lower()
    fields = {
        name: getattr(message, name, None) for name in ("id", "name", "content", "tool_calls", "tool_call_id", "status")
    }
    fields["role"] = getattr(message, "role", kind)
    # A graph adds summaries and tools' pages as human messages. A person speaks only once the model has answered.
    made_by = message.additional_kwargs.get("lc_source") or ("tool" if _is_a_tools(previous) else None)
    if kind == "human" and made_by:
        fields["source"] = "tool" if made_by == "tool" else "assistant"
    return fields


def _is_a_tools(message: Mapping[str, Any]) -> bool:
    return "tool" in (message.get("role"), message.get("source"))


def _from_llamaindex(message: Any) -> dict[str, Any]:
    extras, text = message.additional_kwargs, message.content or ""
    role = _ROLES.get(message.role.value, message.role.value)
    if role == "assistant" and text.startswith("Thought: "):  # a ReAct trace, of which only the answer is its own
        text = text.rpartition("\nAnswer: ")[2] if "\nAnswer: " in text else ""
    calls = [
        {"id": block.tool_call_id, "name": block.tool_name, "arguments": block.tool_kwargs}
        for block in message.blocks
        if block.block_type == "tool_call"
    ]
    labels = {name: extras.get(name) for name in ("name", "tool_call_id")}
    return {"role": role, "content": text, "tool_calls": calls, **labels}
