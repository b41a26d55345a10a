"""One durable chat history."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wdma_core.api.handle import Handle, checked_limits, twin
from wdma_core.chats import shown
from wdma_core.chats.history import append, clear, since
from wdma_core.chats.logs import Note
from wdma_core.kernel import checks, safety
from wdma_core.kernel.work import Access, Work, reading, write
from wdma_core.pipeline import recall
from wdma_core.records.results import ChatUpdate, Context, Shown


class Chat(Handle):
    """The messages of one session as JSON data, and what its model was shown. Both are erased with the memory."""

    def __init__(self, access: Access, session: str) -> None:
        super().__init__(access)
        self._session = session

    def __repr__(self) -> str:
        return f"Chat({self._session!r} of {self._access.scope.owner.name!r})"

    def messages(self) -> list[dict[str, Any]]:
        """Return the chat, oldest first."""
        return self.since().messages

    def since(self, mark: str = "") -> ChatUpdate:
        """Return the messages added after the `mark` of an earlier result, or all if any has changed."""
        with reading(self._access) as work:
            return since(work, self._session, checks.text(mark, "mark", checks.MAX_LABEL))

    def append(self, messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Add messages, and return them as stored, that is, with secrets redacted."""
        return self._write(messages, from_start=False)

    def replace(self, messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Make these the whole chat, and return them as stored."""
        return self._write(messages, from_start=True)

    def clear(self) -> None:
        """Empty this chat. What was learned from it stays."""
        self.replace([])

    def recall(
        self,
        query: str,
        *,
        turn: Sequence[str],
        earlier: Sequence[str] = (),
        history: str = "",
        budget: int = 1000,
        exclude: Sequence[str] = (),
        tools: Sequence[str] | None = None,
    ) -> Context:
        """Recall what the chat's prompt does not hold yet, and keep the text for `shown` under the names in `turn`.

        The prompt holds the contexts of the `earlier` turns and the words in `history`. A memory that one of those
        contexts gave as true, and that has been outdated since, comes again with its new label. Given the names of
        the agent's `tools`, it offers lessons about no others.
        """
        place = shown.ChatTurn(
            self._session,
            checks.ids(turn, "turn"),
            checks.batch(earlier, "earlier"),
            checks.text(history, "history", checks.MAX_JSON),
        )
        limits, budget = checked_limits(None, None, None, exclude), checks.count(budget, "budget")
        limits = limits._replace(tools=_checked_tools(tools))
        return recall.recall(
            self._access, checks.text(query, "query", checks.MAX_QUERY), limits, budget=budget, turn=place
        )

    def recall_lessons(
        self,
        *,
        step: Sequence[str],
        earlier: Sequence[str] = (),
        budget: int = 1000,
        tools: Sequence[str] | None = None,
    ) -> Context:
        """Between a turn's calls, recall the lessons for the error just met and for the tools likely to come next.

        It goes by the tool results last stored in this handle's session. The text, if any, is kept under the names
        in `step`, and the rest is as in `recall`.
        """
        place = shown.ChatTurn(self._session, checks.ids(step, "step"), checks.batch(earlier, "earlier"), "")
        limits = checked_limits(None, None, None, ())._replace(tools=_checked_tools(tools))
        return recall.recall_lessons(self._access, limits, checks.count(budget, "budget"), place)

    def shown(self) -> Mapping[str, Shown]:
        """Return the context of each turn by name, to be sent again. One that held a forgotten memory is gone."""
        with reading(self._access) as work:
            return shown.shown(work, self._session)

    def note(self, names: Sequence[str]) -> None:
        """Record some names of the caller's own beside this chat's contexts, for `shown` to return later."""
        write(self._access, shown.keep, self._session, Note(names=tuple(checks.ids(names, "names"))))

    def _write(self, messages: Iterable[Mapping[str, Any]], *, from_start: bool) -> list[dict[str, Any]]:
        checked = [checks.json_object(message, "A chat message") for message in checks.batch(messages, "messages")]
        stored = [safety.storable_json(message, self._access.policy) for message in checked]

        def step(work: Work) -> list[dict[str, Any]]:
            if from_start:
                clear(work, self._session)
            return append(work, self._session, stored)

        return write(self._access, step)

    amessages = twin(messages)
    asince = twin(since)
    arecall = twin(recall)
    arecall_lessons = twin(recall_lessons)
    ashown = twin(shown)
    anote = twin(note)
    aappend = twin(append)
    areplace = twin(replace)
    aclear = twin(clear)


def _checked_tools(tools: Sequence[str] | None) -> frozenset[str] | None:
    return None if tools is None else frozenset(map(str, checks.batch(tools, "tools")))
