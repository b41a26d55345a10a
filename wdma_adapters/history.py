"""The short-term chat that a memory object keeps in place of the stock buffer."""

import threading
from collections.abc import Callable, Iterable
from uuid import uuid4

from wdma_adapters.binding import Binding, open_memory
from wdma_adapters.messages import Message, as_text
from wdma_adapters.outage import tolerating
from wdma_adapters.prompting import chained
from wdma_adapters.trimming import message_tokens
from wdma_core import Chat, Memory

DEFAULT_TOKEN_LIMIT = 30_000


def new_session() -> str:
    """Name a chat that the caller did not name."""
    return uuid4().hex


def linked(messages: Iterable[Message], last: Message | None, count: Callable[[str], int]) -> list[Message]:
    """Give messages that follow `last` their `tokens`, their `chain` name and the one of the message `before`."""
    entries, chain = [], last.get("chain", "") if last else ""
    for message in messages:
        entry = {**message, "tokens": message_tokens(message, count), "before": chain}
        entry.pop("blocks", None)
        chain = entry["chain"] = chained(chain, message["role"], message["content"])
        entries.append(entry)
    return entries


class History:
    """One durable chat, caught up on each read so that other processes and `forget` are heeded. All calls block.

    Secrets are redacted at rest. This object puts back those that it wrote itself, as the live chat needs them.
    """

    def __init__(self, binding: Binding, user: str, session: str, count: Callable[[str], int]) -> None:
        self._binding, self._user, self._session, self._count = binding, user, session, count
        self._unredacted: dict[str, tuple[Message, Message]] = {}
        self._read: list[Message] = []
        self._mark = ""
        # With these the chat goes on through a skipped outage, and the store catches up afterwards.
        self._unread: list[Message] = []
        self._unsaved: list[Message] = []
        self._must_replace = False
        self._through: Memory | None = None
        self._lock = threading.RLock()

    def read(self) -> list[Message]:
        """Return every message, oldest first, each with its `id` and what `linked` gives."""
        with self._lock:
            with tolerating(self._binding.on_outage, "chat history"):
                self._save()
                update = self._chat().since(self._mark)
                self._read = [] if update.is_whole else self._read
                self._read += map(self._restored, update.messages)
                self._mark, self._unread = update.mark, []
            return [*self._read, *self._unread, *self._unsaved]

    def append(
        self, messages: Iterable[Message], first_id: str | None = None, through: Memory | None = None
    ) -> list[Message]:
        """Add messages, and return them as `read` will. A deletion since `through` began may keep some out."""
        with self._lock:
            last = [] if self._must_replace and not self._unsaved else self.read()[-1:]
            entries = linked(({**m, "id": uuid4().hex} for m in messages), last[0] if last else None, self._count)
            if entries and first_id:
                entries[0]["id"] = first_id
            self._through = (self._through if self._unsaved else None) or through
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
            self._read, self._unread, self._unsaved, self._unredacted = [], [], [], {}
            self._mark, self._must_replace = "", True
            return self.append(messages)

    def begin(self) -> Memory | None:
        """Return the handle for a turn that begins now, unless the store is down."""
        with tolerating(self._binding.on_outage, "turn's start"):
            return open_memory(self._binding, self._user, self._session).begin()
        return None

    def drop_text(self) -> None:
        """Let go of what was read. Secrets come back redacted from here on."""
        with self._lock:
            self._read, self._unread, self._unredacted, self._mark = [], [], {}, ""

    def _chat(self, through: Memory | None = None) -> Chat:
        return (through or open_memory(self._binding, self._user, self._session)).chat(self._session)

    def _save(self) -> None:
        if not (self._unsaved or self._must_replace):
            return
        chat, live = self._chat(self._through), {message["id"]: message for message in self._unsaved}
        saved = (chat.replace if self._must_replace else chat.append)(self._unsaved)
        self._unredacted |= {each["id"]: (each, live[each["id"]]) for each in saved if each != live[each["id"]]}
        self._unread += [live[each["id"]] for each in saved]
        self._unsaved, self._must_replace, self._through = [], False, None

    def _restored(self, message: Message) -> Message:
        if "tokens" not in message:  # written through `memory.chat`, not by an adapter
            plain = {**message, "content": as_text(message.get("content") or ""), "id": uuid4().hex}
            return linked([plain], self._read[-1] if self._read else None, self._count)[0]
        stored, live = self._unredacted.get(message["id"], (None, message))
        return live if stored == message else message
