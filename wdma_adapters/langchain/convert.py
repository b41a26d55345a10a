"""LangChain's messages to and from the neutral form."""

import operator
from collections.abc import Iterable
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
    message_to_dict,
    messages_from_dict,
)

from wdma_adapters.messages import LOST_ATTACHMENT, Message, jsonable, tool_call, unsendable
from wdma_adapters.prompting import Line, chained, names_of, step_names
from wdma_adapters.window import is_signed

_ROLES = {HumanMessage: "user", AIMessage: "assistant", ToolMessage: "tool", SystemMessage: "system"}
_TEXT_BLOCKS = ("text", "input_text", "output_text")
# These repeat the message's `tool_calls`.
_CALL_BLOCKS = ("tool_call", "tool_use", "function_call")


def text_of(message: BaseMessage) -> str:
    """Return the message's text, without its images or reasoning."""
    blocks = [message.content] if isinstance(message.content, str) else message.content
    return "\n".join(
        block if isinstance(block, str) else block.get("text", "")
        for block in blocks
        if isinstance(block, str) or block.get("type") in _TEXT_BLOCKS
    )


def to_neutral(message: BaseMessage) -> Message:
    """Translate what memory needs of a message."""
    role = next((role for kind, role in _ROLES.items() if isinstance(message, kind)), None)
    neutral: Message = {"role": role or getattr(message, "role", message.type), "content": text_of(message)}
    if isinstance(message, AIMessage) and message.tool_calls:
        neutral["tool_calls"] = [tool_call(call["id"], call["name"], call["args"]) for call in message.tool_calls]
    if isinstance(message, HumanMessage) and message.name:
        neutral["name"] = message.name
    if isinstance(message, ToolMessage):
        neutral["tool_call_id"] = message.tool_call_id
    return neutral


def to_history(messages: Iterable[BaseMessage]) -> list[Message]:
    """Translate for the chat history, keeping LangChain's own form where text alone would lose something."""
    entries = []
    for message in messages:
        entry = to_neutral(message)
        if message not in (HumanMessage(entry["content"]), AIMessage(entry["content"])):
            entry["native"] = {"langchain": jsonable(message_to_dict(message))}
            blocks = [block for block in message.content if isinstance(block, dict)]
            entry["blocks"] = [block for block in blocks if block.get("type") not in _TEXT_BLOCKS + _CALL_BLOCKS]
        entries.append(entry)
    return entries


def from_history(entries: Iterable[Message]) -> list[BaseMessage]:
    """Rebuild the messages of a chat, which another framework may have written."""
    messages = []
    for entry in entries:
        if native := entry.get("native", {}).get("langchain"):
            messages += messages_from_dict([{**native, "data": {**native["data"], "content": _sendable(native)}}])
        else:
            keys = ("role", "content", "name", "tool_calls", "tool_call_id")
            messages += convert_to_messages([{key: entry[key] for key in keys if key in entry}])
    return messages


def with_context(message: BaseMessage, context: str) -> BaseMessage:
    """Return a copy of the user's message with the recalled text in front, or of a tool's with it behind."""
    if isinstance(message, ToolMessage):
        behind = f"\n\n{context}" if isinstance(message.content, str) else [{"type": "text", "text": context}]
        return message.model_copy(update={"content": operator.add(message.content, behind)})
    if isinstance(message.content, str):
        return message.model_copy(update={"content": f"{context}\n\n{message.content}" if message.content else context})
    return message.model_copy(update={"content": [{"type": "text", "text": context}, *message.content]})


def without_thinking(message: BaseMessage) -> BaseMessage:
    """Return a copy of the model's message without its signed thinking."""
    return message.model_copy(update={"content": [block for block in message.content if not is_signed(block)] or "…"})


def lines_of(messages: Iterable[BaseMessage]) -> list[Line]:
    """Describe messages for sending them again. The system prompt is the caller's to keep unchanged."""
    lines: list[Line] = []
    chain, asked_at = "", None
    for message in messages:
        text, blocks = (
            (message.content, []) if isinstance(message.content, str) else (text_of(message), message.content)
        )
        role = "ai" if isinstance(message, AIMessage) else message.type
        chain = chain if role == "system" else chained(chain, role, text)
        calls = [(call["id"], call["name"], call["args"]) for call in getattr(message, "tool_calls", ())]
        rest = [block for block in blocks if not is_signed(block)] + calls if blocks or calls else None
        names: tuple[str, ...] = ()
        if isinstance(message, HumanMessage):
            names, asked_at = names_of(message.id, chain), len(lines)
        elif isinstance(message, ToolMessage) and asked_at is not None:
            names = step_names(lines[asked_at].names, len(lines) - asked_at, message.tool_call_id, text)
        lines.append(Line(role, text, names, rest, list(filter(is_signed, blocks)) if blocks else None))
    return lines


def tool_names(tools: Iterable[Any]) -> list[str]:
    """Return the names of tools, as they are given to a model or as its provider's class has rewritten them."""
    names = []
    for tool in tools:
        if not isinstance(tool, dict):
            names.append(str(getattr(tool, "name", None) or getattr(tool, "__name__", "")))
        elif declared := tool.get("function_declarations"):  # Google lists them all in one
            names += tool_names(declared)
        else:
            names.append(
                str((tool.get("function") or tool.get("toolSpec") or tool).get("name") or tool.get("type", ""))
            )
    return names


def _sendable(native: Message) -> Any:
    content = native["data"]["content"]
    if isinstance(content, str):
        return content
    return [{"type": "text", "text": LOST_ATTACHMENT} if unsendable(block) else block for block in content]
