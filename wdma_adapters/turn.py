"""One turn: the user's message, the memory shown for it, and what the agent then did."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from uuid import uuid4

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.messages import LONGEST_QUERY, Message, clipped, is_answer, replayed, within_limits
from wdma_adapters.outage import OnOutage, tolerating
from wdma_adapters.prompting import Line, Replay
from wdma_adapters.toolkit import TOOL_NAMES, tells_of_deletion
from wdma_core import Memory, NotFoundError, Receipt

# A smaller budget could not hold the delimiters and one short memory.
_SMALLEST_BUDGET = 20
_LONGEST_HISTORY = 5_000_000
_OF_A_QUESTION = ("content", "name", "source")


class Turn:
    """Recalls once, however often the model is called, and hands the memory each new message. All calls block."""

    def __init__(
        self, binding: Binding, user: str, session: str | None, question: Message, timezone: str | None = None
    ) -> None:
        self.key: str = question.get("id") or uuid4().hex
        """The id of the user's message. A turn made again under the same key stores nothing twice."""
        self.question: str = question["content"]
        self.is_new = True
        self.steps = 0
        """How many of the model's replies the caller has handed over."""
        self.seals: set[str] = set()
        """Those of its thinking, which it needs even while the store is out of reach."""
        self.tools: list[str] | None = None
        """The names of the agent's tools, if they are known."""
        self.ran: dict[str, Message] = {}
        """The `name` and `args` that each call was run with, by its id."""
        self._binding, self._user, self._session, self._timezone = binding, user, session, timezone
        self._question = question
        self._earlier: list[Message] = []
        self._replies: dict[str, Message] = {}
        self._unstored: list[Message] = []
        self._callers: dict[str, Message] = {}
        self._results: set[str] = set()
        self._has_deleted = False
        self._question_ids: list[str] = []
        self._trace_ids: list[str] = []
        self._context: str | None = None
        self._step_names: list[str] = []
        self.memory: Memory | None = None
        """The handle from when the turn began, so that it cannot undo a deletion. None while the store is down."""
        self._lock = threading.Lock()

    @property
    def shown(self) -> str:
        """The text that was recalled for it, if any has been."""
        return self._context or ""

    def start(self) -> "Turn":
        """Note that the turn has begun, before anything is read for it."""
        with tolerating(self._binding.on_outage, "turn's start"):
            self._memory()
        return self

    def drop_text(self) -> None:
        """Let go of what was recalled."""
        self._context = None

    def follows(self, earlier: Iterable[Message], question: Message | None = None) -> None:
        """Say what came before the user's message and may be new to memory. It ends with what that may answer."""
        self._earlier, self._question = replayed(earlier), question or self._question

    def begin(self) -> None:
        """Store the user's message before the recall, so that a correction in it applies to this very turn."""
        self.is_new = False
        with self._lock:
            self._store(self._binding.on_outage, recalled=())

    def context(self, replay: Replay, names: Sequence[str], sent: Sequence[Line], room: int | None = None) -> str:
        """Return the text to show beside the user's message after the lines `sent`, in at most `room` tokens."""
        if (context := self._context) is None:
            budget = self._binding.budget if room is None else min(room, self._binding.budget)
            context = self._context = self._recall(replay, names, sent, budget)
        return context

    def resumed(self, replay: Replay, names: Sequence[str]) -> str:
        """Return the text that the model has seen already in this turn, unless some of it was forgotten since."""
        if replay.is_read:
            self._context = replay.context(names)
            self._trace_ids = self._trace_ids or list(filter(None, [replay.trace_id(names)]))
        return self.shown

    def lessons(self, replay: Replay, names: Sequence[str], earlier: Sequence[str]) -> str:
        """Return the text to show after the latest tool result, in a prompt that holds the contexts `earlier`."""
        with tolerating(self._binding.on_outage, "recall"):
            chat = self._memory().chat(replay.chat)
            context = chat.recall_lessons(
                step=names, earlier=[*earlier, *self._step_names], budget=self._binding.budget, tools=self.tools
            )
            if context.text:
                self._trace_ids, self._step_names = [*self._trace_ids, context.trace_id], [*self._step_names, names[0]]
            return context.text
        return ""

    def record(self, messages: Iterable[Message]) -> None:
        """Add the agent's messages, each with an `id`, and store those that are new."""
        with self._lock:
            if self._add(messages):
                self._store(self._binding.on_outage, self._trace_ids)

    def record_failure(self, messages: Iterable[Message]) -> None:
        """Store a turn that is ending in the caller's exception, which no outage may replace."""
        with self._lock:
            self._add(messages)
            self._store("skip", self._trace_ids)

    def _memory(self) -> Memory:
        self.memory = self.memory or open_memory(self._binding, self._user, self._session, self._timezone).begin()
        return self.memory

    def _recall(self, replay: Replay, names: Sequence[str], sent: Sequence[Line], budget: int) -> str:
        if not self.question.strip() or budget < _SMALLEST_BUDGET:
            return ""
        with tolerating(self._binding.on_outage, "recall"):
            chat = self._memory().chat(replay.chat)
            context = chat.recall(
                clipped(self.question, LONGEST_QUERY),
                turn=names,
                earlier=[name for line in sent if line.names and (name := replay.known(line.names))],
                history="\n".join(line.text for line in sent)[-_LONGEST_HISTORY:],
                budget=budget,
                exclude=self._question_ids,
                tools=self.tools,
            )
            self._trace_ids = [context.trace_id]
            return context.text
        return ""

    def _add(self, messages: Iterable[Message]) -> bool:
        """A call keeps its first outcome, however other middleware words it later. Only a recovery is added."""
        known = len(self._replies)
        for message in messages:
            first = self._replies.get(message["id"], {})
            if first.get("status") == "error" and message.get("status") == "success":
                message = {**message, "id": f"{message['id']}:retry"}
            if message["id"] not in self._replies:
                self._replies[message["id"]] = message
                self._queue(message)
        return len(self._replies) > known

    def _queue(self, message: Message) -> None:
        """Leave out the traffic of our own tools, and a tool's output that the agent returns as its answer."""
        if message["role"] == "tool":
            self._results.add(message["content"])
            self._has_deleted |= tells_of_deletion(message)
            if message["name"] not in TOOL_NAMES:
                # Memory pairs a result with its call within one batch, and knows a call that comes again.
                caller = self._callers.get(message.get("tool_call_id", ""))
                self._unstored += [caller, message] if caller and caller not in self._unstored else [message]
        elif calls := message.get("tool_calls"):
            foreign = {**message, "tool_calls": [call for call in calls if call["function"]["name"] not in TOOL_NAMES]}
            self._callers |= {call["id"]: foreign for call in foreign["tool_calls"]}
            self._unstored += [foreign] if foreign["tool_calls"] else []
        elif message["content"] not in self._results:
            self._unstored.append(message)

    def _store(self, on_outage: OnOutage, recalled: Sequence[str]) -> None:
        question = {"id": self.key, "role": "user"} | {
            k: self._question[k] for k in _OF_A_QUESTION if k in self._question
        }
        messages = [*self._earlier, *map(within_limits, (question, *self._unstored))]
        with tolerating(on_outage, "write"):
            memory = self._memory()
            receipts = memory.remember_messages(messages, session=self._session, recalled=recalled)[
                len(self._earlier) :
            ]
            self._earlier, self._unstored = [], []
            self._question_ids = [receipts[0].id] if receipts[0].id else []
            if self._has_deleted and is_answer(next(reversed(self._replies.values()))):
                _forget_the_asking(memory, receipts[0], receipts[1:][-1:])


def learn_earlier(
    binding: Binding, user: str, session: str | None, messages: Iterable[Message], through: Memory | None = None
) -> list[Receipt]:
    """Learn from history that the caller brought along, unless memory has heard it before. Blocks."""
    if history := replayed(messages):
        with tolerating(binding.on_outage, "write"):
            return (through or open_memory(binding, user, session)).remember_messages(history, session=session)
    return []


def _forget_the_asking(memory: Memory, question: Receipt, answer: Sequence[Receipt]) -> None:
    """The words "Forget that my cat is Miso" and their answer would keep what was deleted."""
    for id in filter(None, (each.id for each in (*answer, question))):
        with suppress(NotFoundError):  # it went with what it quoted
            asking = [each.id for each in memory.sentences(id) if each.status == "revoked"]
            memory.forget(asking or id)
