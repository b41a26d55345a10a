"""One turn: the user's message, the memory shown for it, and what the agent then did."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from uuid import uuid4

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.messages import LONGEST_QUERY, Message, clipped, is_answer, replayed, within_limits
from wdma_adapters.outage import OnOutage, tolerating
from wdma_adapters.toolkit import TOOL_NAMES, tells_of_deletion
from wdma_core import NotFoundError

# A smaller budget could not hold the delimiters and one short memory.
_SMALLEST_BUDGET = 20


class Turn:
    """Recalls once, however often the model is called, and hands the growing turn to the memory. All calls block."""

    def __init__(self, binding: Binding, user: str, session: str | None, question: str, key: str | None = None) -> None:
        self.key = key or uuid4().hex
        """The id of the user's message. A turn made again under the same key stores nothing twice."""
        self.question = question
        self.is_new = True
        self._binding, self._user, self._session = binding, user, session
        self._replies: dict[str, Message] = {}
        self._question_ids: list[str] = []
        self._trace_ids: list[str] = []
        self._context: str | None = None
        self._lock = threading.Lock()

    def begin(self, earlier: Iterable[Message] = (), *, key: str | None = None) -> None:
        """Store the user's message before the recall, so that a correction in it applies to this very turn."""
        self.key, self.is_new = key or self.key, False
        learn_earlier(self._binding, self._user, self._session, earlier)
        with self._lock:
            self._store(self._binding.on_outage, recalled=())

    def context(self, room: int | None = None) -> str:
        """Return the text to show beside the user's message, in at most `room` tokens."""
        if self._context is None:
            self._context = self._recall(self._binding.budget if room is None else min(room, self._binding.budget))
        return self._context

    def record(self, messages: Iterable[Message]) -> None:
        """Add the agent's messages, each with an `id`, and store the turn if any is new."""
        with self._lock:
            if self._add(messages):
                self._store(self._binding.on_outage, self._trace_ids)

    def record_failure(self, messages: Iterable[Message]) -> None:
        """Store a turn that is ending in the caller's exception, which no outage may replace."""
        with self._lock:
            self._add(messages)
            self._store("skip", self._trace_ids)

    def _recall(self, budget: int) -> str:
        if not self.question.strip() or budget < _SMALLEST_BUDGET:
            return ""
        with tolerating(self._binding.on_outage, "recall"):
            memory = open_memory(self._binding, self._user, self._session)
            context = memory.recall(clipped(self.question, LONGEST_QUERY), budget=budget, exclude=self._question_ids)
            self._trace_ids = [context.trace_id]
            return context.text
        return ""

    def _add(self, messages: Iterable[Message]) -> bool:
        """A call keeps its first outcome, however other middleware words it later. Only a recovery is added."""
        known = len(self._replies)
        for message in messages:
            first = self._replies.setdefault(message["id"], message)
            if first.get("status") == "error" and message.get("status") == "success":
                retry = f"{message['id']}:retry"
                self._replies.setdefault(retry, {**message, "id": retry})
        return len(self._replies) > known

    def _store(self, on_outage: OnOutage, recalled: Sequence[str]) -> None:
        question = {"id": self.key, "role": "user", "content": self.question}
        replies = list(self._replies.values())
        messages = [within_limits(message) for message in (question, *_worth_learning(replies))]
        with tolerating(on_outage, "write"):
            memory = open_memory(self._binding, self._user, self._session)
            receipts = memory.remember_messages(messages, session=self._session, recalled=recalled)
            self._question_ids = [receipts[0].id] if receipts[0].id else []
            if any(map(tells_of_deletion, replies)) and is_answer(replies[-1]):
                # "Forget that my cat is Miso" and its answer would keep what was deleted.
                for id in filter(None, (receipts[0].id, receipts[-1].id)):
                    with suppress(NotFoundError):  # the answer may have gone with the question
                        memory.forget(id)


def learn_earlier(binding: Binding, user: str, session: str | None, messages: Iterable[Message]) -> None:
    """Learn from history that the caller brought along, unless memory has heard it before. Blocks."""
    if history := replayed(messages):
        with tolerating(binding.on_outage, "write"):
            open_memory(binding, user, session).remember_messages(history, session=session)


def _worth_learning(messages: Sequence[Message]) -> list[Message]:
    """Leave out the traffic of our own tools, and a tool's output that the agent returns as its answer."""
    results = {message["content"] for message in messages if message["role"] == "tool"}
    kept = []
    for message in messages:
        if message["role"] == "tool" and message["name"] in TOOL_NAMES:
            continue
        if calls := message.get("tool_calls"):
            foreign = [call for call in calls if call["function"]["name"] not in TOOL_NAMES]
            kept += [{**message, "tool_calls": foreign}] if foreign else []
        elif message["role"] != "assistant" or message["content"] not in results:
            kept.append(message)
    return kept
