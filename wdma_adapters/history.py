"""The short-term chat that a memory object keeps in place of the stock buffer."""

import threading
from collections.abc import Callable, Iterable
from uuid import uuid4

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.messages import Message, as_text
from wdma_adapters.outage import tolerating
from wdma_adapters.trimming import message_tokens
from wdma_core import Chat

DEFAULT_TOKEN_LIMIT = 30_000


def new_session() -> str:
    """Name a chat that the caller did not name."""
    return uuid4().hex


class History:
    """One durable chat, read afresh each time so that other processes and `forget` are heeded. All calls block.

    Secrets are redacted at rest. This object puts back those that it wrote itself, as the live chat needs them.
    """

    def __init__(self, binding: Binding, user: str, session: str, count: Callable[[str], int]) -> None:
        self._binding, self._user, self._session, self._count = binding, user, session, count
        self._unredacted: dict[str, tuple[Message, Message]] = {}
        # With these two the chat goes on through a skipped outage, and the store catches up afterwards.
        self._saved: list[Message] = []
        self._unsaved: list[Message] = []
        self._must_replace = False
        self._lock = threading.RLock()

    def read(self) -> list[Message]:
        """Return every message, oldest first, each with its `id` and `tokens`."""
        with self._lock:
            with tolerating(self._binding.on_outage, "chat history"):
                self._save()
                self._saved = [self._restored(message) for message in self._chat().messages()]
            return self._saved + self._unsaved

    def append(self, messages: Iterable[Message]) -> list[Message]:
        """Add messages, and return them as `read` will."""
        entries = [self._entry(message) for message in messages]
        with self._lock:
            self._unsaved += entries
            try:
                with tolerating(self._binding.on_outage, "chat history"):
                    self._save()
            except BaseException:
                self._unsaved, self._must_replace = [], False
                raise
        return entries

    def replace(self, messages: Iterable[Message]) -> list[Message]:
        """Make `messages` the whole chat."""
        with self._lock:
            self._saved, self._unsaved, self._unredacted, self._must_replace = [], [], {}, True
            return self.append(messages)

    def _chat(self) -> Chat:
        return open_memory(self._binding, self._user).chat(self._session)

    def _entry(self, message: Message) -> Message:
        entry = {**message, "id": uuid4().hex, "tokens": message_tokens(message, self._count)}
        entry.pop("blocks", None)
        return entry

    def _save(self) -> None:
        if not (self._unsaved or self._must_replace):
            return
        write = self._chat().replace if self._must_replace else self._chat().append
        for stored, live in zip(write(self._unsaved), self._unsaved, strict=True):
            if stored != live:
                self._unredacted[live["id"]] = (stored, live)
        self._saved, self._unsaved, self._must_replace = self._saved + self._unsaved, [], False

    def _restored(self, message: Message) -> Message:
        if "tokens" not in message:  # written through `memory.chat`, not by an adapter
            return self._entry({**message, "content": as_text(message.get("content") or "")})
        stored, live = self._unredacted.get(message["id"], (None, message))
        return live if stored == message else message
