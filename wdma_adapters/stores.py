"""From what the caller passed as `store` to an open `MemoryStore`."""

import os
import threading
from pathlib import Path
from typing import TypeAlias
from weakref import WeakValueDictionary

from wdma_adapters.recent import drop_text_of
from wdma_core import InvalidInputError, MemoryStore

StoreLike: TypeAlias = MemoryStore | str | os.PathLike[str]

_by_location: WeakValueDictionary[str, MemoryStore] = WeakValueDictionary()
_kept_open: list[MemoryStore] = []
_opening: dict[str, threading.Lock] = {}


def checked_store(store: object) -> MemoryStore | str:
    """Check a `store` argument without any I/O, and pin a relative folder to the working directory."""
    if isinstance(store, MemoryStore):
        # An adapter restored from JSON has only the location, and needs this store's embedder and password.
        _by_location[store.location] = store
        store.on_deletion(drop_text_of)
        return store
    location = os.fspath(store) if isinstance(store, os.PathLike) else store
    if not isinstance(location, str) or not location.strip():
        raise InvalidInputError(f"store must be a MemoryStore, a folder or a database URL, not {store!r}.")
    return location if "://" in location else str(Path(location).expanduser().absolute())


def open_store(store: StoreLike) -> MemoryStore:
    """Return the open store. A location is opened once, shared by all adapters and closed at exit. May block."""
    if isinstance(store, MemoryStore):
        return store
    location = str(checked_store(store))
    if opened := _already_open(location):
        return opened
    with _opening.setdefault(location, threading.Lock()):
        if opened := _already_open(location):
            return opened
        opened = MemoryStore.open(location)
        opened.on_deletion(drop_text_of)
        _kept_open.append(opened)
        _by_location[location] = _by_location[opened.location] = opened
        return opened


def _already_open(location: str) -> MemoryStore | None:
    store = _by_location.get(location)
    return None if store is None or store.closed else store
