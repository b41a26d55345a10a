"""The part of a memory object's chat that the model is sent, each turn with the context that it had."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from wdma_adapters.messages import Message, is_answer, is_typed
from wdma_adapters.prompting import ACKNOWLEDGEMENT, Line, Replay, chained, names_of, step_names
from wdma_adapters.trimming import message_tokens, trim

_NO_QUESTION = {"role": "user", "content": "[not kept]", "tokens": 8}
_NO_ANSWER = {**_NO_QUESTION, "role": "assistant"}
_SIGNED = ("thinking", "redacted_thinking", "reasoning_content")


class Sent(NamedTuple):
    """A message of the chat as it goes to the model."""

    entry: Message
    context: str = ""
    keeps_thinking: bool = True


class Window:
    """Fits a chat and its contexts to a limit. The work follows the limit, and not the length of the chat."""

    def __init__(self, chat: Sequence[Message], replay: Replay, count: Callable[[str], int], limit: int) -> None:
        self._replay, self._count, self._limit = replay, count, limit
        self._chat = [self._with_context(entry) for entry in _bridged(named_steps(_tail(chat, limit)))]

    def lines(self, reserved: int) -> list[Line]:
        """Return what is sure to be sent if a new context takes no more than `reserved` tokens."""
        return [line_of(entry) for entry in trim(self._chat, self._limit - reserved)]

    def fitted(self, context: str, beside: Message | None = None, seals: Iterable[str] = ()) -> list[Sent]:
        """Return what fits with a new context, which stands `beside` a message of the chat or else after them all."""
        chat = [
            {**each, "context": context, "tokens": beside["tokens"]}
            if beside and each.get("id") == beside["id"]
            else each
            for each in self._chat
        ]
        chat += [_NO_ANSWER] if chat and beside is None and _awaits_answer(chat[-1]) else []
        kept = trim(chat, self._limit - self._cost(context))
        contexts = {n: entry["context"] for n, entry in enumerate(kept) if entry.get("context")}
        broken = self._replay.unsealed([line_of(entry) for entry in kept], contexts, set(seals))
        return [Sent(entry, contexts.get(n, ""), n not in broken) for n, entry in enumerate(kept)]

    def _with_context(self, entry: Message) -> Message:
        context = self._replay.context(names_in(entry))
        return {**entry, "context": context, "tokens": entry["tokens"] + self._cost(context)} if context else entry

    def _cost(self, context: str) -> int:
        texts = (context, ACKNOWLEDGEMENT) if context else ()
        return sum(message_tokens({"content": text}, self._count) for text in texts)


def opening(chat: Iterable[Message], asked: str = "") -> str:
    """Return the user's first words in a chat, which may be those that they are asking now."""
    return next((str(entry["content"]) for entry in chat if is_typed(entry)), asked)


def names_in(entry: Message) -> tuple[str, ...]:
    """Return the names under which the context of a user's message, or of a named step, is kept."""
    return names_of(entry.get("id"), entry.get("chain", "")) if is_typed(entry) else entry.get("names", ())


def named_steps(chat: Iterable[Message]) -> list[Message]:
    """Give each tool's result the `names` of its step."""
    named: list[Message] = []
    asked_at = None
    for number, entry in enumerate(chat):
        asked_at = number if is_typed(entry) else asked_at
        if asked_at is not None and "tool" in (entry["role"], entry.get("source")):
            question, call_id = names_in(named[asked_at]), entry.get("tool_call_id", "")
            entry = {**entry, "names": step_names(question, number - asked_at, call_id, entry["content"])}
        named.append(entry)
    return named


def names_after(chat: Sequence[Message], id: str, question: str) -> tuple[str, ...]:
    """Return the names that a user's message will have once it is added to a chat."""
    return names_of(id, chained(chat[-1].get("chain", "") if chat else "", "user", question))


def line_of(entry: Message) -> Line:
    """Describe a message of the chat for sealing."""
    native = entry.get("native", {})
    blocks = native.get("llamaindex", {}).get("blocks") or native.get("langchain", {}).get("data", {}).get("content")
    blocks = blocks if isinstance(blocks, list) else []
    rest = [*(block for block in blocks if not is_signed(block)), *entry.get("tool_calls", ())]
    return Line(entry["role"], entry["content"], names_in(entry), rest, list(filter(is_signed, blocks)))


def is_signed(block: Any) -> bool:
    """Tell whether a block is thinking that its provider binds to what came before. OpenAI's is not, and must stay."""
    if not isinstance(block, dict):
        return False
    if block.get("block_type") == "thinking":
        return not {"signature", "data"}.isdisjoint(block.get("additional_information") or ())
    inner = block.get("value") if block.get("type") == "non_standard" else block
    is_reasoning = block.get("type") == "reasoning" and "signature" in (block.get("extras") or ())
    return is_reasoning or (isinstance(inner, dict) and inner.get("type") in _SIGNED)


def _tail(chat: Sequence[Message], limit: int) -> list[Message]:
    """The leading instructions, and the newest turns with room to spare for steps that are too long to be sent."""
    head = next((n for n, entry in enumerate(chat) if entry["role"] not in ("system", "developer")), len(chat))
    start, tokens = len(chat), 0
    while start > head and not (tokens > limit and is_typed(chat[start])):
        start -= 1
        tokens += chat[start]["tokens"] if is_typed(chat[start]) or is_answer(chat[start]) else 0
    return [*chat[:head], *chat[start:]]


def _bridged(chat: Iterable[Message]) -> list[Message]:
    """Put a placeholder where roles would not alternate, because `forget` took a message out or a run failed."""
    bridged: list[Message] = []
    for entry in chat:
        last = bridged[-1] if bridged else {"role": "system"}
        is_gap = entry.get("before", last.get("chain", "")) != last.get("chain", "")
        is_closed = last["role"] == "system" or is_answer(last)
        if is_typed(entry) and (_awaits_answer(last) or (is_gap and not is_closed)):
            bridged.append(_NO_ANSWER)
        elif is_gap and entry["role"] == "assistant" and is_closed:
            bridged.append(_NO_QUESTION)
        bridged.append(entry)
    return bridged


def _awaits_answer(entry: Message) -> bool:
    """Named speakers may well be talking to each other."""
    return is_typed(entry) and not entry.get("name")
