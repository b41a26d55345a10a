"""The short-term chats that memory objects keep in place of a framework's buffer."""

import threading
from collections.abc import Callable, Hashable, Iterator
from datetime import timedelta
from functools import partial
from itertools import pairwise, starmap
from typing import Any

from cachetools import LRUCache

from wdma_core.chats.logs import ChatLogs
from wdma_core.kernel import overtaking
from wdma_core.kernel.feature import Edit
from wdma_core.kernel.work import Work
from wdma_core.records.base import Frozen
from wdma_core.records.results import ChatUpdate
from wdma_core.records.scope import Owner
from wdma_core.storage.documents import Collection
from wdma_core.text.quotes import Quotes

Message = dict[str, Any]
KEPT_IDLE = timedelta(days=30)
"""How long what a conversation needs in order to go on is kept after its last message."""
_MOST_CHATS = 2048
Change = Callable[[Message, Message], Message | None]
"""Given the message before one and that one, returns what is to stand in its place, if anything."""


class StoredMessage(Frozen):
    """One message of a chat, as JSON data."""

    message: Message


CHATS = Collection("chats", StoredMessage)


class UnsavedChats:
    """The chats that may not be stored, of which the process holds those used most recently."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._chats: LRUCache[tuple[Owner, Hashable], list[Message]] = LRUCache(_MOST_CHATS)

    def get(self, owner: Owner, name: Hashable) -> list[dict[str, Any]]:
        """Return a copy of a chat."""
        with self._lock:
            return list(self._chats.get((owner, name), ()))

    def put(self, owner: Owner, name: Hashable, messages: list[dict[str, Any]]) -> None:
        """Replace a chat."""
        with self._lock:
            self._chats.pop((owner, name), None)
            if messages:
                self._chats[owner, name] = messages

    def edit(self, owner: Owner, change: Change) -> None:
        """Replace each message of an owner's chats by what `change` makes of the one before it and itself."""
        with self._lock:
            for key in [key for key in self._chats if key[0] == owner]:
                self._chats[key] = list(filter(None, starmap(change, pairwise([{}, *self._chats[key]]))))


def since(work: Work, session: str, mark: str) -> ChatUpdate:
    """Return what a chat has gained after a mark, or all of it if the mark is out of date."""
    prefix, edits = prefix_of(work, session), f"{work.state.chat_edits} "
    unsaved = work.runtime.shared(UnsavedChats).get(work.scope.owner, _name(work, session))
    last = mark.removeprefix(edits) if mark.startswith(edits + prefix) and not unsaved else ""
    lines = work.tx.documents.after(CHATS, prefix, last)
    messages = [line.message for line in lines.values()] + unsaved
    mark = "" if unsaved else edits + max(lines, default=last or prefix)
    return ChatUpdate.model_construct(messages=messages, is_whole=not last, mark=mark)


def append(work: Work, session: str, added: list[Message]) -> list[Message]:
    """Add to a chat, and return what no deletion has overtaken. Without consent it goes on in this process alone."""
    added = [message for message in added if not overtaking.spoils_message(work, message)]
    unsaved, name = work.runtime.shared(UnsavedChats), _name(work, session)
    if not work.has_consent(session, None):
        unsaved.put(work.scope.owner, name, unsaved.get(work.scope.owner, name) + added)
        return added
    for message in unsaved.get(work.scope.owner, name) + added:
        work.tx.name_owner(work.scope.owner)
        work.tx.documents.append(CHATS, prefix_of(work, session), StoredMessage(message=message))
    work.after_commit.append(lambda: unsaved.put(work.scope.owner, name, []))
    return added


def clear(work: Work, session: str) -> None:
    """Empty one chat."""
    work.tx.documents.clear(CHATS, prefix_of(work, session))
    work.runtime.shared(UnsavedChats).put(work.scope.owner, _name(work, session), [])
    work.state.chat_edits += 1


def quoting(work: Work, quotes: Quotes) -> Iterator[Edit]:
    """Yield the edits that take forgotten words out of all the owner's chats."""
    lines = work.tx.documents.scan(CHATS)
    for before, key in pairwise(["", *lines]):
        message = quotes.taken_from(lines[before].message if before else {}, lines[key].message)
        if message != lines[key].message:
            yield Edit(CHATS, key, message and StoredMessage(message=message))


def edit_unsaved(work: Work, change: Change) -> None:
    """Change or delete messages in the owner's chats that only this process holds."""
    work.after_commit.append(partial(work.runtime.shared(UnsavedChats).edit, work.scope.owner, change))


def note_edit(work: Work) -> None:
    """Retire every process's copies of the owner's chats, and drop this one's at once."""
    work.state.chat_edits += 1
    work.after_commit.append(partial(work.runtime.shared(ChatLogs).discard, work.scope.owner))


def prefix_of(work: Work, session: str) -> str:
    """Return how the keys of one chat's documents start."""
    return f"{work.digest('chat', *_name(work, session))}:"


def _name(work: Work, session: str) -> tuple[str | None, ...]:
    return work.scope.agent, work.scope.project, session
