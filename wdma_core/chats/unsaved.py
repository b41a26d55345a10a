"""Chats that may not be stored, held for as long as the process lives."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import pairwise, starmap
from typing import Any

from wdma_core.records.scope import Owner

_MOST_CHATS = 2048


class UnsavedChats:
    """The chats used most recently."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._chats: OrderedDict[tuple[Owner, Hashable], list[dict[str, Any]]] = OrderedDict()

    def get(self, owner: Owner, name: Hashable) -> list[dict[str, Any]]:
        """Return a copy of a chat."""
        return list(self._chats.get((owner, name), ()))

    def put(self, owner: Owner, name: Hashable, messages: list[dict[str, Any]]) -> None:
        """Replace a chat."""
        with self._lock:
            self._chats.pop((owner, name), None)
            if messages:
                self._chats[owner, name] = messages
            if len(self._chats) > _MOST_CHATS:
                self._chats.popitem(last=False)

    def edit(self, owner: Owner, change: Callable[[dict[str, Any], dict[str, Any]], dict[str, Any] | None]) -> None:
        """Replace each message of an owner's chats by what `change` makes of the one before it and itself."""
        with self._lock:
            for key in [key for key in self._chats if key[0] == owner]:
                self._chats[key] = list(filter(None, starmap(change, pairwise([{}, *self._chats[key]]))))
