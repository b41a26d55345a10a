"""Memory for LlamaIndex's agents and chat engines."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.llms import LLM
from llama_index.core.memory import BaseMemory
from llama_index.core.utils import get_tokenizer
from pydantic import Field, PrivateAttr

from wdma_adapters.binding import LearningBinding, checked_user
from wdma_adapters.history import DEFAULT_TOKEN_LIMIT, History, new_session
from wdma_adapters.llamaindex.agent_run import (
    AgentTurn,
    ToolResults,
    add_to_last_result,
    memory_passed_to_run,
    running_tool_results,
    running_tools,
)
from wdma_adapters.llamaindex.convert import as_sent, exchange, from_history, spoken, to_history, without_lessons
from wdma_adapters.messages import Message, is_answer, is_typed, last_answer, question_position
from wdma_adapters.prompting import Replay
from wdma_adapters.recent import Recent
from wdma_adapters.stores import StoreLike
from wdma_adapters.trimming import trim
from wdma_adapters.turn import Turn, learn_earlier
from wdma_adapters.window import Sent, Window, line_of, named_steps, names_after, names_in, opening
from wdma_core import InvalidInputError, Memory

# As much of the model's window as the stock buffer takes.
_SHARE_OF_WINDOW = 0.75


def _tokenize(text: str) -> list[Any]:
    """Load LlamaIndex's tokenizer on first use, which is in a worker thread."""
    return get_tokenizer()(text)


@dataclass
class _Progress:
    """Shared with the copies that a workflow makes of its memory."""

    history: History
    running: AgentTurn | None = None
    replies: list[Message] = field(default_factory=list)
    """What has followed the running turn's question."""
    announced: Turn | None = None
    """The turn that a chat engine has asked about, and will put once it has the answer."""
    replay: Replay | None = None
    """Of the latest read, which the model's next messages follow."""
    sent: list[Sent] | None = None
    """What the running turn's model was given."""

    @property
    def is_answered(self) -> bool:
        return bool(self.replies) and is_answer(self.replies[-1])

    @property
    def open_turn(self) -> Memory | None:
        return self.running.turn.memory if self.running and not self.is_answered else None

    def drop_text(self) -> None:
        self.history.drop_text()
        if self.is_answered:
            self.running, self.replies, self.replay = None, [], self.replay if self.announced else None


class WdmaMemory(LearningBinding, BaseMemory):
    """A drop-in for `ChatMemoryBuffer` and `Memory` that also remembers across chats."""

    user: str
    """Whose memory it is."""
    session: str = Field(default_factory=new_session)
    """Names the chat history. Without it, each object starts a new chat."""
    token_limit: int = Field(default=DEFAULT_TOKEN_LIMIT, gt=0)
    """The most tokens that the chat and the recalled text may take together."""
    tokenizer_fn: Callable[[str], list[Any]] = Field(default=_tokenize, exclude=True, repr=False)

    _chats: Recent[_Progress] = PrivateAttr(default_factory=Recent)

    def __init__(self, /, **settings: Any) -> None:
        user = checked_user(settings.get("user"), "Pass user=... to WdmaMemory.")
        super().__init__(**{name: value for name, value in settings.items() if value is not None} | {"user": user})

    @property
    def _progress(self) -> _Progress:
        """Looked up by user, so that a copy made for another user never gets this chat."""
        chat = self.user, self.session
        return self._chats.get_or_make(chat, lambda: _Progress(History(self, *chat, self._count)))

    @classmethod
    def class_name(cls) -> str:
        """The name under which it is serialised."""
        return "WdmaMemory"

    @classmethod
    def from_defaults(
        cls,
        store: StoreLike | None = None,
        user: str | None = None,
        *,
        chat_history: Sequence[ChatMessage] | None = None,
        llm: LLM | None = None,
        **settings: Any,
    ) -> Self:
        """Build a memory. The stock `session_id` and `chat_store_key` set `session`.

        Here `llm` only sets the token limit, and is never called. To have it read, use `WdmaMemory(llm=...)`.
        """
        for alias in ("session_id", "chat_store_key"):
            if alias in settings:
                settings.setdefault("session", settings.pop(alias))
        if llm is not None and settings.get("token_limit") is None:
            settings["token_limit"] = int(llm.metadata.context_window * _SHARE_OF_WINDOW)
        memory = cls(store=store, user=user, **settings)
        if chat_history is not None:
            memory.set(list(chat_history))
        return memory

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        """Return the trimmed chat, with recalled text beside each turn if a question is open or given as `input`."""
        return self._get(input, kwargs.get("initial_token_count", 0), None)

    async def aget(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        """Async twin of `get`."""
        results = await running_tool_results(self._is_same_chat)
        tools = None if results is None else running_tools()
        messages = await asyncio.to_thread(self._get, input, kwargs.get("initial_token_count", 0), results, tools)
        if results:
            await add_to_last_result(lambda steps: asyncio.to_thread(self._lessons, steps))
        return messages

    def get_all(self) -> list[ChatMessage]:
        """Return the whole chat, without recalled text."""
        return from_history(self._progress.history.read())

    def put(self, message: ChatMessage) -> None:
        """Add a message to the chat, and learn from it."""
        self._put([message], None)

    async def aput(self, message: ChatMessage) -> None:
        """Async twin of `put`."""
        await self.aput_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        """Add messages to the chat, and learn from them."""
        self._put(messages, None)

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        """Async twin of `put_messages`."""
        await asyncio.to_thread(self._put, messages, await self._agent_results())

    def set(self, messages: list[ChatMessage]) -> None:
        """Replace the chat. What memory has not heard before is learned, and the rest does not count again."""
        entries = self._progress.history.replace(to_history(messages))
        self._progress.running = self._progress.sent = self._progress.replay = None
        learn_earlier(self, self.user, self.session, map(spoken, entries))

    async def aset(self, messages: list[ChatMessage]) -> None:
        """Async twin of `set`."""
        await self._agent_results()
        await asyncio.to_thread(self.set, messages)

    def reset(self) -> None:
        """Empty this chat. Long-term memory stays."""
        self.set([])

    async def _agent_results(self) -> ToolResults:
        results = await running_tool_results(self._is_same_chat)
        passed = memory_passed_to_run() if results is not None else None
        if isinstance(passed, WdmaMemory):
            # An unnamed session is new in each object, and the Context's chat goes on.
            for name in ("user", "agent", "project", *{"session"} & passed.model_fields_set):
                if getattr(passed, name) != getattr(self, name):
                    raise InvalidInputError(
                        f"This Context already holds another {name}'s memory, and the agent would use that in place "
                        f"of the one you passed. Give each {name} a Context of its own."
                    )
        return results

    def _is_same_chat(self, other: object) -> bool:
        return isinstance(other, WdmaMemory) and other._progress is self._progress

    def _put(self, messages: Sequence[ChatMessage], results: ToolResults) -> None:
        progress = self._progress
        # A run that was resumed here may hold lessons that another process added.
        lessons = [*(progress.running.lessons if progress.running else ())]
        lessons += progress.replay.between_calls() if progress.replay else []
        for run in _runs(to_history(without_lessons(each, lessons) if lessons else each for each in messages)):
            given, messages = messages[: len(run)], messages[len(run) :]
            if is_typed(run[0]):
                self._put_question(run[0], results)
                continue
            entries = progress.history.append(run, through=progress.open_turn)
            if progress.replay:
                _seal(progress.replay, entries, given, lessons)
            chat = progress.history.read()
            if results and progress.running and progress.sent:  # a tool may have had the question itself forgotten
                progress.replies += entries
                progress.running.record(progress.replies, results)
            elif (position := question_position(chat)) is not None:
                progress.replies = chat[position + 1 :]
                self._running(chat, position).record(progress.replies, results)
            progress.sent = None if is_answer(entries[-1]) else progress.sent

    def _put_question(self, question: Message, results: ToolResults) -> None:
        progress = self._progress
        turn, progress.announced = progress.announced, None
        turn = turn if turn and turn.question == question["content"] else None
        earlier = last_answer(progress.history.read())
        [entry] = progress.history.append([question], turn.key if turn else None, turn.memory if turn else None)
        if turn and progress.replay:
            progress.replay.seal([line_of(entry)], turn.shown)
        progress.running, progress.replies, progress.sent = (
            AgentTurn(self._begin(entry, earlier, turn), results),
            [],
            None,
        )

    def _begin(self, question: Message, earlier: Sequence[Message], announced: Turn | None = None) -> Turn:
        turn = announced or Turn(self, self.user, self.session, question)
        turn.follows(map(spoken, earlier), question)
        turn.begin()
        return turn

    def _running(self, chat: Sequence[Message], position: int) -> AgentTurn:
        """Return the turn of this question. After `set`, or in another process, it has to be made again."""
        progress = self._progress
        if progress.running is None or progress.running.turn.key != chat[position]["id"]:
            progress.running = AgentTurn(self._begin(chat[position], last_answer(chat[:position])))
        return progress.running

    def _get(
        self, asked: str | None, reserved: int, results: ToolResults, tools: list[str] | None = None
    ) -> list[ChatMessage]:
        progress = self._progress
        if results and progress.running and progress.sent:
            # The agent keeps this turn's steps itself, thinking and all, so what stands before them must not change.
            progress.running.record(progress.replies, results)
            return as_sent(progress.sent, apart=False)
        chat, room = progress.history.read(), self.token_limit - reserved
        position = question_position(chat)
        is_open = position is not None and not is_answer(chat[-1])
        is_running = (
            is_open and position is not None and (asked in (None, chat[position]["content"]) or results is not None)
        )
        if not (is_running or asked):
            return from_history(trim(chat, room))
        replay = progress.replay = Replay(self, self.user, self.session, opening(chat, asked or ""))
        window = Window(chat, replay, self._count, room)
        if position is None or not is_running:
            turn = progress.announced = Turn(self, self.user, self.session, {"content": asked}).start()
            names = names_after(chat, turn.key, turn.question)
            context = turn.context(replay, names, window.lines(min(room // 2, self.budget)), room // 2)
            return [*as_sent(window.fitted(context), apart=True), *exchange(context)]
        running, question = self._running(chat, position), chat[position]
        running.turn.tools = tools
        if results or position < len(chat) - 1:
            context = running.turn.resumed(replay, names_in(question))
        else:
            room = (room - question["tokens"]) // 2
            context = running.turn.context(replay, names_in(question), window.lines(min(room, self.budget))[:-1], room)
        progress.replies, progress.sent = chat[position + 1 :], window.fitted(context, beside=question)
        running.record(progress.replies, results)
        return as_sent(progress.sent, apart=False)

    def _lessons(self, steps: Sequence[ChatMessage]) -> str:
        """Return the lessons to put behind the last of the steps that the running agent keeps itself."""
        progress = self._progress
        running, replay, sent = progress.running, progress.replay, [each.entry for each in progress.sent or ()]
        if not (running and replay and replay.is_read) or (position := question_position(sent)) is None:
            return ""
        names = names_in(named_steps([sent[position], *progress.replies, *to_history(steps)])[-1])
        earlier = [replay.known(each) or each[0] for each in map(names_in, sent) if each]
        text = running.turn.lessons(replay, names, earlier) if names else ""
        running.lessons += filter(None, [text])
        return text

    def _count(self, text: str) -> int:
        return len(self.tokenizer_fn(text))


def _seal(replay: Replay, entries: Sequence[Message], given: Sequence[ChatMessage], lessons: Sequence[str]) -> None:
    """Seal the agent's messages as they were sent, each with the lessons that stood behind it."""
    for entry, message in zip(entries, given, strict=True):
        replay.seal([line_of(entry)], next((text for text in lessons if (message.content or "").endswith(text)), ""))


def _runs(entries: Sequence[Message]) -> list[list[Message]]:
    """Split into single user messages and the stretches between them."""
    runs: list[list[Message]] = []
    for entry in entries:
        if not runs or is_typed(entry) or is_typed(runs[-1][0]):
            runs.append([])
        runs[-1].append(entry)
    return runs
