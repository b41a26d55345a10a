"""Long-term memory as a block of LlamaIndex's stock `Memory`."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemoryBlock
from pydantic import Field, PrivateAttr

from wdma_adapters.binding import Binding, LearningBinding, checked_user
from wdma_adapters.history import linked
from wdma_adapters.llamaindex.agent_run import AgentTurn, ToolResults, running_tool_results, running_tools
from wdma_adapters.llamaindex.convert import (
    drop_thinking,
    put_context_first,
    spoken,
    template_safe,
    to_history,
    to_neutral,
)
from wdma_adapters.messages import Message, is_answer, is_typed, last_answer, question_position
from wdma_adapters.prompting import Line, Replay
from wdma_adapters.recent import Recent
from wdma_adapters.turn import Turn, learn_earlier
from wdma_adapters.window import line_of, opening
from wdma_core import InvalidInputError

_INVENTED = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


# Stock `Memory` keeps 30% of its limit for blocks, which by default is room for this many full contexts.
_CONTEXTS_KEPT = 8
_CHARACTERS_PER_TOKEN = 3


@dataclass
class _Progress:
    """How far one chat has come. Stock messages have no ids, so a turn is known by its number and its text."""

    flushed: int = 0
    number: int = 0
    running: AgentTurn | None = None
    answered: bool = False
    replay: Replay | None = None
    """Of the latest read, which the model's next messages follow."""
    sealed: int = 0
    """How many messages after the question that read had."""
    sent: dict[int, str] | None = None
    """The contexts of that read, by position."""

    def drop_text(self) -> None:
        if self.answered:
            self.running = self.replay = self.sent = None


class WdmaMemoryBlock(LearningBinding, BaseMemoryBlock[str]):
    """Recalls for the latest user message. It learns on every read, as `Memory` writes to a block only on overflow.

    It puts each turn's context into that turn's message itself, since `Memory` would move it on with every turn.
    """

    name: str = "wdma"
    user: str | Callable[[str], str] | None = Field(default=None, union_mode="left_to_right")
    """Whose memory it is, or a function from the `session_id` to the user. Without it, that id is the user."""
    timezone: str | Callable[[str], str | None] | None = Field(default=None, union_mode="left_to_right")  # type: ignore[assignment]
    """The user's IANA time zone, or a function from the `session_id` to it."""

    _chats: Recent[_Progress] = PrivateAttr(default_factory=Recent)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        results = await running_tool_results(self._is_held_by)
        tools = None if results is None else running_tools()
        return await asyncio.to_thread(self._recall, messages or [], block_kwargs.get("session_id"), results, tools)

    async def _aput(self, messages: list[ChatMessage]) -> None:
        if messages:
            await asyncio.to_thread(self._learn_flushed, messages, messages[0].additional_kwargs.get("session_id"))

    def _is_held_by(self, memory: object) -> bool:
        blocks = getattr(memory, "memory_blocks", ())
        return any(isinstance(block, WdmaMemoryBlock) and block._chats is self._chats for block in blocks)

    def _user_of(self, session: str | None) -> str:
        if self.user is None and session and _INVENTED.fullmatch(session):
            raise InvalidInputError(
                "WdmaMemoryBlock has no user, and the session_id looks like one that Memory made up for this chat. "
                "Pass user=..., or user=lambda session_id: session_id if it does name the user."
            )
        user = self.user if self.user is not None else session
        if callable(user):
            user = user(session) if session else None
        return checked_user(user, "Pass user=... to WdmaMemoryBlock, or use it in a Memory with a session_id.")

    def _binding_of(self, session: str | None) -> Binding:
        if not callable(self.timezone):
            return self
        return self.model_copy(update={"timezone": self.timezone(session) if session else None})

    def _learn_flushed(self, messages: Sequence[ChatMessage], session: str | None) -> None:
        user, chat = self._user_of(session), [to_neutral(message) for message in messages]
        self._chats.get_or_make((user, session), _Progress).flushed += len(_questions(chat))
        learn_earlier(self._binding_of(session), user, session, map(spoken, chat))

    def _recall(
        self, messages: Sequence[ChatMessage], session: str | None, results: ToolResults, tools: list[str] | None
    ) -> str:
        user, binding = self._user_of(session), self._binding_of(session)
        chat = linked(_without_repeated_input(to_history(messages), results), None, len)
        position = question_position(chat)
        if position is None:
            return ""
        progress = self._chats.get_or_make((user, session), _Progress)
        running, number = progress.running, progress.flushed + len(_questions(chat))
        asked_again = progress.answered and not is_answer(chat[-1])
        if (
            running is None
            or asked_again
            or (number, chat[position]["content"]) != (progress.number, running.turn.question)
        ):
            if is_answer(chat[-1]):  # the whole turn passed unseen, so nothing was shown for it
                learn_earlier(binding, user, session, map(spoken, chat))
                return ""
            earlier = self._close_previous(progress, chat[:position])
            running = AgentTurn(Turn(binding, user, session, chat[position]), results)
            running.turn.tools = tools
            running.turn.follows(map(spoken, earlier))
            running.turn.begin()
            progress.running, progress.number, progress.replay, progress.sent = running, number, None, None
        _seal(progress, chat[position + 1 :])
        progress.answered = is_answer(chat[-1])
        if not progress.answered:
            progress.replay = Replay(binding, user, session, opening(chat))
            progress.sealed = len(chat) - position - 1
        context = "" if progress.answered else self._show(progress, messages, chat, position, bool(results))
        running.record(chat[position + 1 :], results)
        return context

    def _show(
        self, progress: _Progress, messages: Sequence[ChatMessage], chat: list[Message], position: int, is_midway: bool
    ) -> str:
        """Edit the messages, which `Memory` loads afresh for each read, and return what it has to place itself."""
        assert progress.running and progress.replay
        turn, replay, lines = progress.running.turn, progress.replay, [line_of(entry) for entry in chat]
        # A chat engine's `input` is not among the messages that it gets back, and nothing can be added after them.
        is_stored = "additional_kwargs" in messages[position].model_fields_set
        contexts = self._earlier_contexts(replay, lines[:position]) if is_stored else {}
        held = [line if n in contexts else line._replace(names=()) for n, line in enumerate(lines[:position])]
        if is_midway and progress.sent is not None:
            contexts = progress.sent  # the agent keeps this turn's thinking itself, so nothing before it may change
        elif is_midway or position < len(chat) - 1:
            contexts[position] = turn.resumed(replay, lines[position].names)
        else:
            contexts[position] = turn.context(replay, lines[position].names, held)
        progress.sent = contexts
        for n in replay.unsealed(lines, contexts):
            drop_thinking(messages[n])
        if not is_stored:
            progress.replay = None  # where `Memory` puts it is not known, so no thinking can be sealed
            return template_safe(contexts[position])
        for n, context in contexts.items():
            if context:
                put_context_first(messages[n], context)
        return ""

    def _earlier_contexts(self, replay: Replay, lines: Sequence[Line]) -> dict[int, str]:
        contexts, room = {}, _CONTEXTS_KEPT * self.budget * _CHARACTERS_PER_TOKEN
        for n in reversed(range(len(lines))):
            context = replay.context(lines[n].names)
            if (room := room - len(context)) < 0:
                break
            contexts[n] = context
        return contexts

    @staticmethod
    def _close_previous(progress: _Progress, earlier: Sequence[Message]) -> Sequence[Message]:
        """Record the last turn's answer, which a chat engine puts after its last read. Return what is still unseen."""
        position = question_position(earlier)
        if (
            position is None
            or progress.running is None
            or progress.running.turn.question != earlier[position]["content"]
        ):
            return earlier
        _seal(progress, earlier[position + 1 :])
        progress.running.record(earlier[position + 1 :], None)
        return last_answer(earlier)


def _seal(progress: _Progress, replies: Sequence[Message]) -> None:
    if progress.replay:
        progress.replay.seal(map(line_of, replies[progress.sealed :]))
        progress.sealed = len(replies)


def _questions(chat: Sequence[Message]) -> list[Message]:
    return list(filter(is_typed, chat))


def _without_repeated_input(chat: list[Message], results: ToolResults) -> list[Message]:
    """After a tool round an agent asks with its question as `input`, which `Memory` appends a second time."""
    asked = [question["content"] for question in _questions(chat)[-2:]]
    repeated = results and len(asked) > 1 and is_typed(chat[-1]) and asked[0] == asked[1] and not is_answer(chat[-2])
    return chat[:-1] if repeated else chat
