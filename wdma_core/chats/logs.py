"""What each chat's model has been shown, held in the process so that a turn reads only what is new."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime

from cachetools import LRUCache

from wdma_core.records.base import Frozen
from wdma_core.records.enums import Status
from wdma_core.records.results import Shown
from wdma_core.records.scope import Owner

_MOST_CHATS = 512


class Line(Frozen):
    """A piece of a memory, as it stood when a chat was told of it."""

    id: str
    status: Status
    lapses: datetime | None = None
    """When it may expire with nothing else changing."""
    is_shown: bool = True
    """False for an outdated sentence that was left out of the memory shown, and so needs no retraction."""
    left_out: tuple[int, ...] = ()
    """Where the sentences start that were cut as beside the point. A later turn may need them."""


class Note(Frozen):
    """What was put beside one message of a chat."""

    names: tuple[str, ...]
    text: str = ""
    trace_id: str | None = None
    lines: tuple[Line, ...] = ()
    revision: int = 0
    """The owner's revision up to which the chat has been told of every change."""


@dataclass
class ChatLog:
    """The notes of one chat by name. Of two with one name, the later counts."""

    edits: int
    last_key: str = ""
    notes: dict[str, Note] = field(default_factory=dict)
    shown: dict[str, Shown] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def add(self, note: Note) -> None:
        """Take in the next note."""
        self.notes |= dict.fromkeys(note.names, note)
        self.shown |= dict.fromkeys(note.names, Shown(text=note.text, trace_id=note.trace_id))


class ChatLogs:
    """The logs used most recently."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._logs: LRUCache[tuple[Owner, Hashable], ChatLog] = LRUCache(_MOST_CHATS)

    def get(self, owner: Owner, chat: Hashable, edits: int) -> ChatLog:
        """Return a log that may be behind the ledger, but holds nothing that has been deleted there."""
        with self._lock:
            log = self._logs.get((owner, chat))
            if log and log.edits > edits:  # the caller's snapshot is older than a deletion
                return ChatLog(edits)
            log = self._logs[owner, chat] = log if log and log.edits == edits else ChatLog(edits)
            return log

    def discard(self, owner: Owner) -> None:
        """Let go of an owner's logs."""
        with self._lock:
            for key in [key for key in self._logs if key[0] == owner]:
                del self._logs[key]
