"""What the page can change. A change is made once however often it is sent, and is kept so that it can be undone."""

import threading
from typing import Any, Literal

from cachetools import LRUCache

from wdma_core import MemoryStore, NotFoundError
from wdma_core.api.inspection import Inspection
from wdma_inspector.api import told

_MOST_KEPT = 256


class Changes:
    """The calls that change one store. `key` is the page's name for one press of a button."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._answers: LRUCache[tuple[str, str], dict[str, Any]] = LRUCache(_MOST_KEPT)
        self._outcomes: LRUCache[tuple[str, str], Any] = LRUCache(_MOST_KEPT)

    def act(
        self,
        user: str,
        key: str,
        action: Literal["add", "correct", "restore", "pin", "unpin", "release", "refuse", "grant", "forget"],
        id: str = "",
        text: str = "",
        rival: str = "",
        source: str = "user",
        at: str = "",
        agent: str = "",
        timezone: str = "",
    ) -> dict[str, Any]:
        """Do one thing, and return what it `touched` or how many it `deleted`."""
        memory = self._store.memory(user, agent=agent or None, timezone=timezone or None)
        with self._lock:
            if (user, key) in self._answers:
                return self._answers[user, key]
            answer: dict[str, Any]
            if action == "grant":
                answer = {"deleted": memory.settle_request(id, delete=True)}
            elif action == "forget":
                answer = {"deleted": Inspection(memory).forget(id)}
            else:
                outcome = Inspection(memory).change(action, id, text, rival=rival, source=source, at=at)
                self._outcomes[user, key], answer = outcome, {"touched": outcome.touched}
            self._answers[user, key] = answer
            return answer

    def undo(self, user: str, key: str) -> None:
        """Take back what `act` did under a key."""
        with self._lock:
            if (user, key) not in self._outcomes:
                raise NotFoundError("There is nothing to undo. It was undone already, or the inspector was restarted.")
            Inspection(self._store.memory(user)).undo(self._outcomes[user, key])
            del self._outcomes[user, key]

    def say(self, user: str, text: str, source: str = "user", at: str = "") -> dict[str, Any]:
        """Store a text, and return the belief's story so far."""
        return told(self._store.memory(user), text, source, at)

    def change(
        self,
        user: str,
        id: str,
        action: Literal["correct", "restore", "pin", "unpin", "release", "forget"],
        text: str = "",
    ) -> object:
        """Do one thing to one memory, with no key and no undo."""
        memory = self._store.memory(user)
        if action == "correct":
            return memory.feedback(id, "corrected", text.strip() or None)
        if action in ("pin", "unpin"):
            return memory.update(id, pinned=action == "pin")
        return {"restore": memory.restore, "release": memory.release, "forget": Inspection(memory).forget}[action](id)
