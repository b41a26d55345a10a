"""The OpenAI-style messages that both frameworks are translated into."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

from pydantic_core import to_jsonable_python

Message: TypeAlias = dict[str, Any]
ToolStatus: TypeAlias = Literal["success", "error", "refused"]

ATTACHMENTS = frozenset({"image", "image_url", "audio", "input_audio", "video", "file", "document"})
LOST_ATTACHMENT = "[An attachment stood here. Its link held a secret, and was not kept.]"
LONGEST_QUERY = 100_000
_LONGEST_TEXT = 1_000_000


def jsonable(value: object) -> Any:
    """Return `value` as JSON data. What JSON cannot hold becomes its `str`."""
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")


def as_text(value: object) -> str:
    """Return text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(jsonable(value), ensure_ascii=False)


def tool_call(call_id: str | None, name: str | None, arguments: object) -> dict[str, Any]:
    """Build one entry of an assistant message's `tool_calls`."""
    return {
        "id": call_id or "",
        "type": "function",
        "function": {"name": name or "unknown", "arguments": as_text(arguments)},
    }


def tool_exchange(key: str, name: str, arguments: object, result: str, status: ToolStatus) -> list[Message]:
    """Build a call and its result. `key` must be unique within the session."""
    return [
        {"id": f"{key}:call", "role": "assistant", "content": "", "tool_calls": [tool_call(key, name, arguments)]},
        {"id": key, "role": "tool", "name": name, "tool_call_id": key, "content": result, "status": status},
    ]


def clipped(text: str, most: int = _LONGEST_TEXT) -> str:
    """Leave out the middle of a text that memory would refuse, since its size must not cost the agent its turn."""
    return text if len(text) <= most else f"{text[: most // 2]}\n{text[1 - most // 2 :]}"


def within_limits(message: Message) -> Message:
    """Clip a message's text and the arguments of its calls."""
    calls = [
        tool_call(call["id"], call["function"]["name"], clipped(call["function"]["arguments"]))
        for call in message.get("tool_calls", ())
    ]
    return {**message, "content": clipped(message["content"])} | ({"tool_calls": calls} if calls else {})


def error_text(error: BaseException) -> str:
    """Describe an exception. Its class often tells more than its text, as a timeout's does."""
    return f"{type(error).__name__}: {error}"


def replayed(messages: Iterable[Message]) -> list[Message]:
    """Mark what was said in earlier turns, so that it is learned once and never counts as said again."""
    return [
        {key: message[key] for key in ("role", "name", "source") if key in message}
        | {"content": clipped(message["content"]), "replayed": True}
        for message in messages
        if message["role"] in ("user", "assistant") and message["content"].strip()
    ]


def is_typed(message: Message) -> bool:
    """Tell whether a message is a person's, and not some output that a framework put in their role."""
    return message["role"] == "user" and "source" not in message


def last_answer(chat: Sequence[Message]) -> list[Message]:
    """Return a chat's last message if it is the assistant's, which the user's next one may reply to."""
    return [message for message in chat[-1:] if is_answer(message)]


def unsendable(block: Any) -> bool:
    """Tell whether a block is an attachment whose address lost its signature to redaction."""
    is_attachment = isinstance(block, dict) and block.get("type", block.get("block_type")) in ATTACHMENTS
    return is_attachment and "[redacted]" in as_text(block)


def question_position(chat: Sequence[Message]) -> int | None:
    """Return where the latest user message stands."""
    return next((n for n in reversed(range(len(chat))) if is_typed(chat[n])), None)


def is_answer(message: Message) -> bool:
    """Tell whether a message ends its turn."""
    return message["role"] == "assistant" and not message.get("tool_calls")
