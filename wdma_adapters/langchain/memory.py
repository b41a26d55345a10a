"""Memory for `AgentExecutor` and `ConversationChain`."""

import asyncio
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, get_buffer_string
from pydantic import Field, PrivateAttr

from wdma_adapters.binding import LearningBinding
from wdma_adapters.history import DEFAULT_TOKEN_LIMIT, History, linked, new_session
from wdma_adapters.langchain.chat_history import StoredChatHistory
from wdma_adapters.langchain.convert import (
    from_history,
    text_of,
    to_history,
    to_neutral,
    with_context,
    without_thinking,
)
from wdma_adapters.langchain.executor_run import ExecutorRun
from wdma_adapters.langchain.identity import RUN_KEYS, USUAL_INPUTS, current_timezone, current_user, pick
from wdma_adapters.messages import Message, as_text, is_typed, last_answer
from wdma_adapters.outage import tolerating
from wdma_adapters.prompting import ACKNOWLEDGEMENT, Replay
from wdma_adapters.recent import Recent
from wdma_adapters.stores import open_store
from wdma_adapters.turn import Turn, learn_earlier
from wdma_adapters.window import Sent, Window, names_after, opening
from wdma_core import InvalidInputError

if TYPE_CHECKING or not find_spec("langchain_core.memory"):
    from langchain_classic.base_memory import BaseMemory
else:
    from langchain_core.memory import BaseMemory

_USUAL_OUTPUTS = ("output", "response", "answer", "text", "result")


class WdmaMemory(LearningBinding, BaseMemory):
    """A drop-in for `ConversationBufferMemory` that also remembers across chats.

    The one memory variable holds the chat and what was recalled for each turn, so the prompt needs no change.
    """

    user: str | None = None
    """Whose memory it is. Without it, each call's inputs must hold a `user_id`."""
    session: str = Field(default_factory=new_session)
    """Names the chat history. Without it, each object starts a new chat."""
    max_token_limit: int = Field(default=DEFAULT_TOKEN_LIMIT, gt=0)
    """The most tokens that the chat and the recalled text may take together."""
    chat_memory: BaseChatMessageHistory | None = Field(default=None, exclude=True, repr=False)
    """The chat history. It is kept in the store unless you pass your own. Needs a fixed `user`."""
    memory_key: str = "history"
    input_key: str | None = None
    output_key: str | None = None
    return_messages: bool = False
    human_prefix: str = "Human"
    ai_prefix: str = "AI"

    _histories: Recent[History] = PrivateAttr(default_factory=Recent)
    _runs: Recent[ExecutorRun] = PrivateAttr(default_factory=Recent)

    def __init__(self, /, **settings: Any) -> None:
        if settings.get("session") is None:
            settings.pop("session", None)
        if settings.get("user") is not None:
            settings["user"] = current_user(settings["user"])
        elif settings.get("chat_memory") is not None:
            raise InvalidInputError("All users would share this chat_memory. Pass user=... with it, or leave it out.")
        super().__init__(**settings)

    def __getattribute__(self, name: str) -> Any:
        """Find the stored chat by the present user and session, so that a copy for another user never gets this one."""
        value = super().__getattribute__(name)
        if name == "chat_memory" and value is None and self.user is not None:
            return StoredChatHistory(self._history(self.user), partial(learn_earlier, self, self.user, self.session))
        return value

    @property
    def memory_variables(self) -> list[str]:
        """The one prompt variable that this memory fills."""
        return [self.memory_key]

    @property
    def buffer(self) -> str | list[BaseMessage]:
        """The whole chat, without recalled text."""
        return self._rendered([Sent(entry) for entry in self._chat(current_user(self.user))], "")

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Return the trimmed chat, followed by what is recalled for the input. Nothing is stored yet."""
        run = self._load(inputs)
        run.attach()
        return {self.memory_key: run.loaded}

    async def aload_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Async twin of `load_memory_variables`."""
        run = await asyncio.to_thread(self._load, inputs)
        run.attach()  # here, since a worker thread has only a copy of the caller's context
        return {self.memory_key: run.loaded}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """Add the exchange to the chat, and learn from it and from the run's tool calls."""
        user = current_user(self.user, inputs)
        question = _as_message(pick(self._own(inputs), self.input_key, USUAL_INPUTS, "input_key"), HumanMessage)
        answer = _as_message(pick(outputs, self.output_key, _USUAL_OUTPUTS, "output_key"), AIMessage)
        run = self._runs.pop((user, text_of(question)))
        turn = run.turn if run else self._begin(user, question, inputs)[0]
        if (foreign := self._foreign_chat()) is None:
            self._history(user).append(to_history([question, answer]), first_id=turn.key, through=turn.memory)
        else:
            foreign.add_messages([question, answer])
        reply = {"id": f"{turn.key}:answer", "role": "assistant", "content": text_of(answer)}
        turn.record([*(run.tool_messages if run else ()), reply])

    def clear(self) -> None:
        """Empty this chat. Long-term memory stays."""
        if (foreign := self._foreign_chat()) is None:
            self._history(current_user(self.user)).replace([])
        else:
            foreign.clear()

    def _load(self, inputs: Mapping[str, Any]) -> ExecutorRun:
        user, own = current_user(self.user, inputs), self._own(inputs)
        asked = pick(own, self.input_key, USUAL_INPUTS, "input_key") if own else ""
        turn, chat = self._begin(user, _as_message(asked, HumanMessage), inputs)
        replay = Replay(self, user, self.session, opening(chat, turn.question))
        window, room = Window(chat, replay, self._count, self.max_token_limit), self.max_token_limit // 2
        names = names_after(chat, turn.key, turn.question)
        context = turn.context(replay, names, window.lines(min(room, self.budget)), room)
        loaded = self._rendered(window.fitted(context), context)
        return self._runs.put((user, turn.question), ExecutorRun(turn, loaded))

    def _begin(self, user: str, question: BaseMessage, inputs: Mapping[str, Any]) -> tuple[Turn, list[Message]]:
        turn = Turn(self, user, self.session, to_neutral(question), current_timezone(inputs)).start()
        turn.follows(last_answer(chat := self._chat(user)))
        return turn, chat

    def _own(self, inputs: Mapping[str, Any] | None) -> dict[str, Any]:
        """The chain merges our variable into the inputs it saves, and recalled text must never be stored again."""
        others = {self.memory_key, *RUN_KEYS, "stop"} - {self.input_key}
        return {key: value for key, value in (inputs or {}).items() if key not in others}

    def _rendered(self, sent: list[Sent], context: str) -> str | list[BaseMessage]:
        """The prompt puts the input after this, so a context is an exchange of its own, or in text a line."""
        parts: list[BaseMessage | str] = []
        for each, message in zip(sent, from_history(each.entry for each in sent), strict=True):
            message = message if each.keeps_thinking else without_thinking(message)
            is_step = each.context and not is_typed(each.entry)
            parts += [with_context(message, each.context)] if is_step else filter(None, [each.context, message])
        parts += filter(None, [context])
        if self.return_messages:
            return [
                m for p in parts for m in ([HumanMessage(p), AIMessage(ACKNOWLEDGEMENT)] if isinstance(p, str) else [p])
            ]
        return "\n".join(
            p if isinstance(p, str) else get_buffer_string([p], self.human_prefix, self.ai_prefix) for p in parts
        )

    def _foreign_chat(self) -> BaseChatMessageHistory | None:
        return None if isinstance(self.chat_memory, StoredChatHistory) else self.chat_memory

    def _chat(self, user: str) -> list[Message]:
        if (foreign := self._foreign_chat()) is None:
            return self._history(user).read()
        return linked(to_history(foreign.messages), None, self._count)

    def _history(self, user: str) -> History:
        return self._histories.get_or_make((user, self.session), lambda: History(self, user, self.session, self._count))

    def _count(self, text: str) -> int:
        with tolerating(self.on_outage, "token count"):
            return open_store(self.store).count_tokens(text)
        return len(text)


def _as_message(value: object, kind: type[HumanMessage] | type[AIMessage]) -> BaseMessage:
    if isinstance(value, list) and value and isinstance(value[-1], BaseMessage):
        value = value[-1]
    if isinstance(value, BaseMessage):
        return value
    if isinstance(value, list) and all(isinstance(block, str | dict) for block in value):
        return kind(content=value)
    return kind(content=as_text(value))
