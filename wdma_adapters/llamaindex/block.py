"""Long-term memory as a block of LlamaIndex's stock `Memory`."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemoryBlock
from pydantic import Field, PrivateAttr

from wdma_adapters.binding import Binding, checked_user
from wdma_adapters.llamaindex.agent_run import AgentTurn, ToolResults, running_tool_results
from wdma_adapters.llamaindex.convert import spoken, template_safe, to_neutral
from wdma_adapters.messages import Message, is_answer, question_position
from wdma_adapters.recent import Recent
from wdma_adapters.turn import Turn, learn_earlier
from wdma_core import InvalidInputError

_INVENTED = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass
class _Progress:
    """How far one chat has come. Stock messages have no ids, so a turn is known by its number and its text."""

    flushed: int = 0
    number: int = 0
    running: AgentTurn | None = None
    answered: bool = False


class WdmaMemoryBlock(Binding, BaseMemoryBlock[str]):
    """Recalls for the latest user message. It learns on every read, as `Memory` writes to a block only on overflow."""

    name: str = "wdma"
    user: str | Callable[[str], str] | None = Field(default=None, union_mode="left_to_right")
    """Whose memory it is, or a function from the `session_id` to the user. Without it, that id is the user."""

    _chats: Recent[_Progress] = PrivateAttr(default_factory=Recent)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        results = await running_tool_results(self._is_held_by)
        return await asyncio.to_thread(self._recall, messages or [], block_kwargs.get("session_id"), results)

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

    def _learn_flushed(self, messages: Sequence[ChatMessage], session: str | None) -> None:
        user, chat = self._user_of(session), [to_neutral(message) for message in messages]
        self._chats.get_or_make((user, session), _Progress).flushed += len(_questions(chat))
        learn_earlier(self, user, session, map(spoken, chat))

    def _recall(self, messages: Sequence[ChatMessage], session: str | None, results: ToolResults) -> str:
        user, chat = self._user_of(session), _without_repeated_input([to_neutral(m) for m in messages], results)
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
                learn_earlier(self, user, session, map(spoken, chat))
                return ""
            earlier = self._close_previous(progress, chat[:position])
            running = AgentTurn(Turn(self, user, session, chat[position]["content"]), results)
            running.turn.begin(map(spoken, earlier))
            progress.running, progress.number = running, number
        progress.answered = is_answer(chat[-1])
        context = "" if progress.answered else running.turn.context()
        running.record(chat[position + 1 :], results)
        return template_safe(context)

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
        progress.running.record(earlier[position + 1 :], None)
        return []


def _questions(chat: Sequence[Message]) -> list[Message]:
    return [message for message in chat if message["role"] == "user"]


def _without_repeated_input(chat: list[Message], results: ToolResults) -> list[Message]:
    """After a tool round an agent asks with its question as `input`, which `Memory` appends a second time."""
    questions = _questions(chat)
    repeated = results and len(questions) > 1 and chat[-1] == questions[-2] and not is_answer(chat[-2])
    return chat[:-1] if repeated else chat
