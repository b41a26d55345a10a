"""Read a transcript: OpenAI-style dicts, or either framework's messages by their shape, as the core imports neither."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from wdma_core.conversation.answers import answer_in, without_widgets
from wdma_core.conversation.packaging import without_binary
from wdma_core.conversation.responses import UNSAID, from_item
from wdma_core.errors import InvalidInputError
from wdma_core.feedback.tool_results import classify
from wdma_core.kernel import checks
from wdma_core.kernel.drafts import as_turn, draft_of
from wdma_core.kernel.safety import storable, storable_json
from wdma_core.policy import Policy
from wdma_core.records.enums import Source
from wdma_core.records.memory import Draft
from wdma_core.records.tools import Outcome, ToolResult

_ROLES: dict[str, Literal["user", "assistant", "tool", "system"]] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
    "system": "system",
    "developer": "system",
}
_STATUSES = (None, "success", "error", "refused")
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_PASSED_ON = ("at", "metadata", "origin", "speaker", "category")
_LLAMAINDEX_ROLES = {"chatbot": "assistant", "model": "assistant"}
_CODE_RESULT = "Result of executing the code given:"
# LangChain delivers the model's structured answer as a tool's result, and tells of a reviewer's edit before one.
_STRUCTURED_ANSWER = "Returning structured response: "
# Its summaries are human messages, and lose their mark when they are turned into OpenAI's shape.
_SUMMARY = "Here is a summary of the conversation to date:\n"
_EDITED = re.compile(r"[^\n]{0,500} Executed instead: (\S+) with arguments (\{.*\})\.(?:\n\nTool response:\n?|\Z)")


class ToolCall(NamedTuple):
    """A call that the assistant asked for."""

    id: str
    name: str
    arguments: Any
    """Parsed JSON, or the raw text where the model wrote none."""

    @property
    def named_arguments(self) -> dict[str, Any]:
        """Its arguments by name. A bare value is called `input`."""
        return self.arguments if isinstance(self.arguments, dict) else {"input": self.arguments}


@dataclass(frozen=True, slots=True)
class Message:
    """One message, with secrets redacted and injected context removed."""

    role: Literal["user", "assistant", "tool", "system"]
    text: str
    at: datetime
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """For a tool result, the call that it answers."""
    status: Literal["success", "error", "refused"] | None = None
    """For a tool result, what the framework knew of the outcome."""
    memory_id: str | None = None
    """The memory that holds its text, if any does."""


class Parsed(NamedTuple):
    """A message, and the request to remember its text."""

    message: Message
    draft: Draft


def parse(messages: Sequence[object], session: str | None, now: datetime, policy: Policy) -> list[Parsed]:
    """Check every message, and pair each tool result with the latest call of its id, since ids repeat."""
    parsed, calls = [], dict[str, ToolCall]()
    raw: Mapping[str, Any] = {}
    for position, given in enumerate(messages):
        try:
            raw = as_dict(given, raw)
            parsed.append(_parse_one(_as_answer(raw, calls), position, calls, session, now, policy))
        except InvalidInputError as error:
            raise InvalidInputError.in_batch("messages", position, error) from error
        calls |= {call.id: call for call in parsed[-1].message.calls}
        if raw.get("continues_turn") and position and parsed[-2].message.role == "assistant":
            parsed[-2] = _as_preamble(parsed[-2])
    return parsed


def _as_preamble(said: Parsed) -> Parsed:
    """What the model says before a call is an item of its own, and must not pass for the answer that ends a task."""
    if said.message.calls:
        return said
    return Parsed(replace(said.message, role="system"), replace(said.draft, is_aside=True))


def as_dict(message: object, previous: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a message or a Responses item as an OpenAI-style dict, given the one before it."""
    if isinstance(message, tuple) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    if isinstance(message, BaseModel) and hasattr(message, "blocks"):
        message = _from_llamaindex(message)
    elif isinstance(message, BaseModel) and hasattr(message, "additional_kwargs"):
        message = _from_langchain(message, previous)
    elif isinstance(message, BaseModel) and (hasattr(message, "role") or hasattr(message, "type")):
        message = message.model_dump(exclude_none=True, warnings=False)  # an object of OpenAI's SDK
    if not isinstance(message, Mapping):
        raise InvalidInputError(
            "It must be a dict with a role and content, or a LangChain or LlamaIndex message, "
            f"not {type(message).__name__}."
        )
    message = from_item(message)
    return _by_its_author(message) if message.get("role") in ("user", "human") else message


def _by_its_author(message: Mapping[str, Any]) -> Mapping[str, Any]:
    """Frameworks write summaries, notices and tools' output in the user role."""
    content, extras = message.get("content"), message.get("additional_kwargs")
    opening = content[0] if isinstance(content, list) and content else content
    opening = opening.get("text") if isinstance(opening, Mapping) else opening
    opening = opening if isinstance(opening, str) else ""
    made_by = extras.get("lc_source") if isinstance(extras, Mapping) else None
    if made_by == "summarization" or opening.startswith(_SUMMARY):
        return {**message, **UNSAID}
    if made_by:
        return {**message, "source": "tool" if made_by == "tool" else "assistant"}
    if opening.startswith(_CODE_RESULT):  # what the code of LlamaIndex's CodeActAgent printed
        return {"source": "tool", "origin": "execute", **message}
    return message


def _as_answer(raw: Mapping[str, Any], calls: Mapping[str, ToolCall]) -> Mapping[str, Any]:
    """Make a structured answer the assistant's. A tool can print the same prefix, so only the call's words are kept."""
    content, call = raw.get("content"), calls.get(str(raw.get("tool_call_id")))
    if not (raw.get("role") == "tool" and call and isinstance(content, str) and content.startswith(_STRUCTURED_ANSWER)):
        return raw
    answer = _as_json(call.arguments, "A tool call's arguments")
    said, given = (
        set(re.findall(r"\w+", text.casefold())) - {"none", "null", call.name.casefold()}
        for text in (content.removeprefix(_STRUCTURED_ANSWER), answer)
    )
    return {**raw, "role": "assistant", "name": None, "content": answer} if said and said == given else raw


def _parse_one(
    raw: Mapping[str, Any],
    position: int,
    calls: Mapping[str, ToolCall],
    session: str | None,
    now: datetime,
    policy: Policy,
) -> Parsed:
    role = _ROLES.get(str(raw.get("role")).lower())
    if role is None:
        raise InvalidInputError(f"The role must be user, assistant, tool or system, not {raw.get('role')!r:.40}.")
    status: Any = raw.get("status") if role == "tool" else None
    if status not in _STATUSES:
        raise InvalidInputError(f"A tool message's status must be success, error or refused, not {status!r:.40}.")
    text = checks.text(_text_of(raw.get("content"), role), "content")
    text = answer_in(text) if role == "assistant" else without_widgets(text)
    asked = _calls_of(raw, policy)
    name = raw.get("name") or None
    answers = None
    if role == "tool":
        call_id = str(raw.get("tool_call_id") or name)
        if asked and asked[0].id == call_id:  # a hosted tool's result comes with its call
            calls = {call_id: asked[0]}
        answers = calls.get(call_id) or ToolCall(call_id, str(name or "unknown"), {})
        if edit := _EDITED.match(text):
            # A tool could print such a notice too, so it cannot make the result another tool's.
            text, status = text[edit.end() :], status if edit[1] == answers.name else "refused"
            answers = _calls_of({"function_call": {"name": answers.name, "arguments": edit[2]}}, policy)[0]._replace(
                id=call_id
            )
    options = {"source": raw.get("source") or role} | ({"origin": answers.name} if answers else {"speaker": name})
    options |= {key: raw[key] for key in _PASSED_ON if raw.get(key) is not None}
    draft = as_turn(draft_of(now, text, session=session, **options))
    is_by_name = role == "user" and raw.get("speaker") is None and raw.get("source") is None
    draft = replace(
        draft,
        is_aside=bool(asked) or (role == "user" and draft.source is not Source.USER),
        name=draft.speaker if is_by_name else None,
        key=_call_key(answers, text, status) if answers and answers.id in calls else None,
    )
    identity = (session, position if raw.get("id") is None else str(raw["id"]), role, text, asked)
    message = Message(
        role="system" if role == "user" and draft.source in (Source.TOOL, Source.ASSISTANT) else role,
        text=storable(without_binary(text), policy),
        at=draft.at,
        calls=asked,
        answers=answers,
        status=status,
    )
    return Parsed(message, replace(draft, message=identity, replayed=raw.get("replayed") is True))


def _call_key(call: ToolCall, result: str, status: str | None) -> str | None:
    """Return the key under which a call's latest result replaces its earlier ones. A failure has none."""
    if (
        classify(ToolResult(tool=call.name, arguments=call.named_arguments, text=result, status=status))
        is not Outcome.SUCCESS
    ):
        return None
    return json.dumps([call.name, call.arguments], sort_keys=True)


def _text_of(content: object, role: str) -> object:
    """Keep the words of a message, and leave out images, audio and reasoning."""
    if content is None:
        return ""
    blocks: list[Any] = content if isinstance(content, list) else [content]
    if all(isinstance(block, str) or (isinstance(block, Mapping) and "type" in block) for block in blocks):
        texts = [block if isinstance(block, str) else _block_text(block) for block in blocks]
        if any(texts) or role != "tool" or isinstance(content, list):
            return "\n".join(filter(None, texts))
    return _as_json(content, "content") if role == "tool" else content


def _block_text(block: Mapping[str, Any]) -> str:
    return checks.text(block.get("text") or "", "A text block") if block["type"] in _TEXT_BLOCKS else ""


def _calls_of(raw: Mapping[str, Any], policy: Policy) -> tuple[ToolCall, ...]:
    listed = raw.get("tool_calls") or ([raw["function_call"]] if raw.get("function_call") else [])
    if not isinstance(listed, list | tuple):
        raise InvalidInputError("tool_calls must be a list.")
    calls = []
    for call in listed:
        function = call.get("function", call) if isinstance(call, Mapping) else None
        if not isinstance(function, Mapping) or not function.get("name"):
            raise InvalidInputError("Each tool call must be a dict with a function's name.")
        name = str(checks.label(function["name"], "A tool's name"))
        arguments = _arguments(function.get("arguments", function.get("args")))
        calls.append(ToolCall(str(call.get("id") or name), name, storable_json(arguments, policy)))
    return tuple(calls)


def _arguments(given: object) -> Any:
    text = given if isinstance(given, str) else _as_json(given or {}, "A tool call's arguments")
    text = checks.text(text, "A tool call's arguments")
    try:
        arguments = json.loads(text or "{}")
        checks.nesting(arguments, "A tool call's arguments")
    except (ValueError, RecursionError):
        return text
    return arguments


def _as_json(value: object, name: str) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{name} cannot be written as JSON: {error}.") from None


def _from_langchain(message: Any, previous: Mapping[str, Any]) -> dict[str, Any]:
    kind = str(message.type).removesuffix("MessageChunk").lower()
    fields = {
        name: getattr(message, name, None) for name in ("id", "name", "content", "tool_calls", "tool_call_id", "status")
    }
    fields["role"] = getattr(message, "role", kind)
    # A graph adds tools' pages as human messages. A person speaks only once the model has answered.
    made_by = message.additional_kwargs.get("lc_source") or ("tool" if _is_a_tools(previous) else None)
    return fields | {"additional_kwargs": {"lc_source": made_by}} if kind == "human" else fields


def _is_a_tools(message: Mapping[str, Any]) -> bool:
    return "tool" in (message.get("role"), message.get("source"))


def _from_llamaindex(message: Any) -> dict[str, Any]:
    extras, text = message.additional_kwargs, message.content or ""
    role = _LLAMAINDEX_ROLES.get(message.role.value, message.role.value)
    calls = [
        {"id": block.tool_call_id, "name": block.tool_name, "arguments": block.tool_kwargs}
        for block in message.blocks
        if block.block_type == "tool_call"
    ]
    labels = {name: extras.get(name) for name in ("name", "tool_call_id")}
    return {"role": role, "content": text, "tool_calls": calls, **labels}
