"""LlamaIndex's messages to and from the neutral form."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

from wdma_adapters.messages import LOST_ATTACHMENT, Message, is_typed, jsonable, tool_call, unsendable
from wdma_adapters.prompting import ACKNOWLEDGEMENT
from wdma_adapters.window import Sent, is_signed

_ROLES = {"chatbot": "assistant", "model": "assistant", "function": "tool"}
# CodeActAgent writes what its code printed in the user role.
_CODE_RESULT = "Result of executing the code given:"
_TEMPLATE_VARIABLE = re.compile(r"\{(query_str|context_str|context_msg|existing_answer)\}")


def to_neutral(message: ChatMessage) -> Message:
    """Translate what memory needs of a message."""
    neutral: Message = {"role": _ROLES.get(message.role.value, message.role.value), "content": message.content or ""}
    if calls := _tool_calls(message):
        neutral["tool_calls"] = calls
    if neutral["role"] == "user" and isinstance(name := message.additional_kwargs.get("name"), str) and name:
        neutral["name"] = name
    if neutral["role"] == "user" and neutral["content"].startswith(_CODE_RESULT):
        neutral["source"] = "tool"
    if neutral["role"] == "tool":
        neutral["tool_call_id"] = message.additional_kwargs.get("tool_call_id", "")
    return neutral


def to_history(messages: Iterable[ChatMessage]) -> list[Message]:
    """Translate for the chat history, keeping LlamaIndex's own form where text alone would lose something."""
    entries = []
    for message in messages:
        entry = to_neutral(message)
        if message != _rebuilt(entry) or entry["role"] not in ("user", "assistant", "system"):
            native = jsonable(message.model_dump(mode="json", fallback=str))
            entry["native"] = {"llamaindex": native}
            entry["blocks"] = [block for block in native["blocks"] if block["block_type"] not in ("text", "tool_call")]
        entries.append(entry)
    return entries


def from_history(entries: Iterable[Message]) -> list[ChatMessage]:
    """Build fresh messages, since agents edit the ones they are given. Another framework may have written them."""
    messages = []
    for entry in entries:
        native = entry.get("native", {}).get("llamaindex")
        if native:
            lost = {"block_type": "text", "text": LOST_ATTACHMENT}
            native = {**native, "blocks": [lost if unsendable(block) else block for block in native["blocks"]]}
        messages.append(ChatMessage.model_validate(jsonable(native)) if native else _rebuilt(entry))
    return messages


def as_sent(sent: Sequence[Sent], *, apart: bool) -> list[ChatMessage]:
    """Build the messages for the model, with each context in its message or, if `apart`, in an exchange before it."""
    messages = []
    for each, message in zip(sent, from_history(each.entry for each in sent), strict=True):
        if not each.keeps_thinking:
            drop_thinking(message)
        if each.context and not is_typed(each.entry):
            message = with_lessons(message, each.context)
        elif each.context and apart:
            messages += exchange(each.context)
        elif each.context:
            put_context_first(message, each.context)
        messages.append(message)
    return messages


def exchange(context: str) -> list[ChatMessage]:
    """Return a context as messages of its own, for a chat engine that adds the user's message after them."""
    if not context:
        return []
    return [
        ChatMessage(role="user", content=template_safe(context)),
        ChatMessage(role="assistant", content=ACKNOWLEDGEMENT),
    ]


def drop_thinking(message: ChatMessage) -> None:
    """Take the signed thinking out of the model's message."""
    kept = [block for block in message.blocks if not (block.block_type == "thinking" and is_signed(block.model_dump()))]
    message.blocks = kept or [TextBlock(text="…")]


def spoken(message: Message) -> Message:
    """Cut a ReAct trace to its answer. The rest is tool output, which must not get the assistant's trust."""
    text = message["content"]
    if message["role"] != "assistant" or not text.startswith("Thought: "):
        return message
    _, found, answer = text.rpartition("\nAnswer: ")
    return {**message, "content": answer if found else ""}


def put_context_first(message: ChatMessage, context: str) -> None:
    """Put recalled text in front of the user's own, in the same block if it can, as some models take only one."""
    if message.blocks and isinstance(first := message.blocks[0], TextBlock):
        first.text = f"{context}\n\n{first.text}"
    else:
        message.blocks.insert(0, TextBlock(text=context))


def with_lessons(message: ChatMessage, context: str) -> ChatMessage:
    """Return a copy of a tool's result with recalled text behind it."""
    return message.model_copy(update={"blocks": [*message.blocks, TextBlock(text=context)]})


def without_lessons(message: ChatMessage, contexts: Sequence[str]) -> ChatMessage:
    """Return a copy of a result, or of a ReAct trace, as it would be had these texts not been added."""
    blocks = [block for block in message.blocks if not (isinstance(block, TextBlock) and block.text in contexts)]
    for context in contexts:
        blocks = [
            block.model_copy(update={"text": block.text.replace(f"\n{context}", "")})
            if isinstance(block, TextBlock)
            else block
            for block in blocks
        ]
    return message.model_copy(update={"blocks": blocks})


def template_safe(context: str) -> str:
    """The context chat engines use the history as a template, and would fill in these names."""
    return _TEMPLATE_VARIABLE.sub(r"{ \1 }", context)


def _tool_calls(message: ChatMessage) -> list[dict[str, Any]]:
    blocks = [block for block in message.blocks if isinstance(block, ToolCallBlock)]
    if blocks:
        return [tool_call(block.tool_call_id, block.tool_name, block.tool_kwargs) for block in blocks]
    calls = jsonable(message.additional_kwargs.get("tool_calls") or [])
    return [_provider_call(call) for call in calls if isinstance(call, dict)]


def _provider_call(call: dict[str, Any]) -> dict[str, Any]:
    """Older model classes leave the calls in `additional_kwargs`, each in its provider's shape."""
    function = call.get("function") or call
    name = function.get("name") or function.get("tool_name")
    arguments = next((function[key] for key in ("arguments", "tool_kwargs", "input", "args") if key in function), call)
    return tool_call(call.get("id") or call.get("tool_id"), name, arguments)


def _rebuilt(entry: Message) -> ChatMessage:
    blocks: list[Any] = [TextBlock(text=entry["content"])] if entry["content"] else []
    for call in entry.get("tool_calls", ()):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        blocks.append(ToolCallBlock(tool_call_id=call["id"], tool_name=name, tool_kwargs=arguments))
    extras = {"tool_call_id": entry["tool_call_id"]} if "tool_call_id" in entry else {}
    return ChatMessage(role=entry["role"], blocks=blocks, additional_kwargs=extras)
