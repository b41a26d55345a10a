"""One durable chat history."""

from collections.abc import Iterable, Mapping
from typing import Any

from wdma_core.encoding import checks, intake
from wdma_core.engine import chats
from wdma_core.engine.transactions import reading, writing
from wdma_core.handle.base import Handle, twin


class Chat(Handle):
    """The messages of one session, as JSON data. It is apart from long-term memory, but erased with it."""

    def messages(self) -> list[dict[str, Any]]:
        """Return the chat, oldest first."""
        with reading(self._access) as work:
            return chats.messages(work, self._session)

    def append(self, messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Add messages, and return them as stored, that is, with secrets redacted."""
        return self._write(messages, from_start=False)

    def replace(self, messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Make these the whole chat, and return them as stored."""
        return self._write(messages, from_start=True)

    def clear(self) -> None:
        """Empty this chat. What was learned from it stays."""
        self.replace([])

    @property
    def _session(self) -> str:
        return self._access.scope.session or ""

    def _write(self, messages: Iterable[Mapping[str, Any]], *, from_start: bool) -> list[dict[str, Any]]:
        checked = [checks.json_object(message, "A chat message") for message in checks.batch(messages, "messages")]
        stored = [intake.storable_json(message, self._access.policy) for message in checked]
        with writing(self._access) as work:
            if from_start:
                chats.clear(work, self._session)
            chats.append(work, self._session, stored)
        return stored

    amessages = twin(messages)
    aappend = twin(append)
    areplace = twin(replace)
    aclear = twin(clear)
