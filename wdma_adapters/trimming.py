"""Cutting a chat to a token limit so that every provider still accepts it."""

from collections.abc import Callable, Iterable, Sequence

from wdma_adapters.messages import ATTACHMENTS, Message, as_text, is_typed

_TOKENS_PER_MESSAGE = 4
# Providers price media by size or length, not by its bytes. This is about what a large image costs.
_TOKENS_PER_ATTACHMENT = 2000
_INSTRUCTIONS = frozenset({"system", "developer"})


def message_tokens(message: Message, count: Callable[[str], int]) -> int:
    """Count the text, the tool calls and every other block. A block of an unknown kind counts as its whole JSON."""
    tokens = _TOKENS_PER_MESSAGE + count(message["content"])
    for part in [*message.get("tool_calls", ()), *message.get("blocks", ())]:
        attached = part.get("type", part.get("block_type")) in ATTACHMENTS
        tokens += _TOKENS_PER_ATTACHMENT if attached else count(as_text(part))
    return tokens


def trim(messages: Sequence[Message], limit: int) -> list[Message]:
    """Keep the newest messages whose `tokens` fit `limit`.

    Leading system messages and the last question always stay. What is cut starts at a user message, and a tool
    call stays or goes with its results. A turn that is too long keeps its question and its newest steps that fit.
    """
    start = next((n for n, message in enumerate(messages) if message["role"] not in _INSTRUCTIONS), len(messages))
    instructions, steps = list(messages[:start]), _whole_steps(messages[start:])
    room = limit - _tokens(instructions)
    if _tokens(_flat(steps)) <= room:
        return instructions + _flat(steps)
    kept: list[Message] = []
    for question, *replies in reversed(_turns(steps)):
        answer = _newest_that_fit(replies, room - _tokens(question))
        if kept and (_tokens(question) > room or (replies and not answer)):
            break
        kept = question + answer + kept
        room -= _tokens(question + answer)
    return instructions + kept


def _whole_steps(messages: Sequence[Message]) -> list[list[Message]]:
    """Group each call with its results, and drop either half where the other is gone."""
    steps: list[list[Message]] = []
    for message in messages:
        if message["role"] != "tool":
            steps.append([message])
        elif steps and _answers(message, steps[-1][0]):
            steps[-1].append(message)
    # The last call may still be waiting for its results.
    return [step for step in steps[:-1] if len(step) > len(step[0].get("tool_calls", ()))] + steps[-1:]


def _answers(result: Message, caller: Message) -> bool:
    """Some providers keep their calls where we cannot see them, so any assistant message may be the caller."""
    ids = {call["id"] for call in caller.get("tool_calls", ())}
    return caller["role"] == "assistant" and (not ids or "" in ids or result.get("tool_call_id") in ids)


def _turns(steps: Iterable[list[Message]]) -> list[list[list[Message]]]:
    turns: list[list[list[Message]]] = []
    for step in steps:
        if is_typed(step[0]):
            turns.append([step])
        elif turns:
            turns[-1].append(step)
    return turns


def _newest_that_fit(steps: Sequence[list[Message]], room: int) -> list[Message]:
    kept: list[Message] = []
    for step in reversed(steps):
        room -= _tokens(step)
        if room < 0:
            break
        kept = step + kept
    return kept


def _flat(steps: Iterable[list[Message]]) -> list[Message]:
    return [message for step in steps for message in step]


def _tokens(messages: Iterable[Message]) -> int:
    return sum(message["tokens"] for message in messages)
