"""Collections on a Chroma server, or in a client that the caller made. Any number of processes may use them."""

import threading
import time
from typing import Any

from cachetools import LRUCache

from wdma_core.errors import InvalidInputError
from wdma_core.process.batches import Batches
from wdma_core.process.turns import Turns
from wdma_core.records.base import Vectors
from wdma_core.storage.chroma_address import EXPECTED, address_in, connect, disconnect
from wdma_core.storage.index import COLLECTION_SETTINGS, IndexKey

_MOST_REMEMBERED = 1000
_FRESH_SECONDS = 10.0
_LARGEST_WRITE = 256  # Chroma Cloud takes 300


class SharedChroma:
    """One collection per owner, whose metadata says its generation and how far it covers."""

    is_remote = True

    def __init__(self, chroma: Any, prefix: str, seconds: float) -> None:
        self._address = address_in(chroma) if isinstance(chroma, str) else None
        if self._address is None and not hasattr(chroma, "get_or_create_collection"):
            raise InvalidInputError(f"{EXPECTED} It cannot be a {type(chroma).__name__}.")
        self._client, self._prefix, self._seconds = chroma, prefix, seconds
        self._batches = Batches(_LARGEST_WRITE)
        self.abandon()

    def open(self, key: IndexKey, *, create: bool) -> tuple[Any, int] | None:
        """Return a collection and the `seq` that it covers up to, or None if there is none of this generation."""
        collection = self._find(key.owner, fresh=create)
        if collection is None and create:
            mark = {"generation": key.generation, "covered": 0}
            self._connected().get_or_create_collection(self._name(key.owner), metadata=mark, **COLLECTION_SETTINGS)
            collection = self._find(key.owner, fresh=True)
        if collection is None or collection.metadata["generation"] != key.generation:
            return None
        return collection, collection.metadata["covered"]

    def add(self, key: IndexKey, ids: list[str], vectors: Vectors, covered: int) -> None:
        """Add to an open collection and move its mark."""
        collection = self._find(key.owner, fresh=False)
        self._batches.map(lambda rows: collection.upsert([ids[n] for n in rows], vectors[list(rows)]), range(len(ids)))
        collection.modify(metadata={"generation": key.generation, "covered": covered})

    def drop_before(self, key: IndexKey) -> int:
        """Delete the owner's collection if it is of an earlier generation."""
        collection = self._find(key.owner, fresh=True)
        if collection is None or collection.metadata["generation"] >= key.generation:
            return 0
        self._connected().delete_collection(collection.name)
        self.give_up(key)
        return 1

    def give_up(self, key: IndexKey) -> None:
        """Look the collection up again next time."""
        with self._noting:
            self._known.pop(key.owner, None)

    def close(self) -> None:
        """Close the client, if it is ours."""
        if self._address and self._client:
            disconnect(self._client)
        self.abandon()

    def abandon(self) -> None:
        """Connect again on the next use."""
        self.turns, self._noting = Turns(), threading.Lock()
        self._known: LRUCache[int, tuple[Any, float]] = LRUCache(_MOST_REMEMBERED)
        if self._address:
            self._client = None

    def _find(self, owner: int, *, fresh: bool) -> Any:
        from chromadb.errors import NotFoundError

        with self._noting:
            collection, found_at = self._known.get(owner, (None, None))
        if fresh or found_at is None or time.monotonic() - found_at > _FRESH_SECONDS:
            try:
                collection = self._connected().get_collection(self._name(owner), embedding_function=None)
            except NotFoundError:
                collection = None
            with self._noting:
                self._known[owner] = collection, time.monotonic()
        return collection

    def _name(self, owner: int) -> str:
        return f"wdma-{self._prefix}-{owner}"

    def _connected(self) -> Any:
        if self._client is None and self._address:
            self._client = connect(self._address, self._seconds)
        return self._client
