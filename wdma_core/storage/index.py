"""Chroma as an index of ids and vectors. It holds no text, and the ledger can rebuild it at any time."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from wdma_core.records.base import Vectors
from wdma_core.storage import forks

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 5.0
COLLECTION_SETTINGS = {"configuration": {"hnsw": {"space": "cosine"}}, "embedding_function": None}


class IndexKey(NamedTuple):
    """Names one owner's collection. Removing a vector starts a new generation, since Chroma never erases one."""

    owner: int
    generation: int


class ChromaBackend(Protocol):
    """Where the collections are kept. Any method may raise whatever Chroma raises."""

    def open(self, key: IndexKey, *, create: bool) -> tuple[Any, int] | None:
        """Return a collection and the `seq` that it covers up to, or None if this process cannot use one."""

    def add(self, key: IndexKey, ids: list[str], vectors: Vectors, covered: int) -> None:
        """Add to an open collection and move its mark."""

    def drop_before(self, key: IndexKey) -> int:
        """Destroy the owner's earlier generations, and return how many there were."""

    def give_up(self, key: IndexKey) -> None:
        """React to a collection that failed."""

    def close(self) -> None:
        """Release every collection."""

    def abandon(self) -> None:
        """In a forked child, leave alone all that belongs to the parent."""


class IndexUnavailableError(Exception):
    """Chroma failed. Callers go on from the ledger."""


class VectorIndex:
    """Serialises the use of a backend, and turns its failures into a pause during which the ledger answers."""

    def __init__(self, backend: ChromaBackend) -> None:
        self._backend = backend
        self._lock = threading.Lock()
        self._paused_until = 0.0
        forks.watch(self)

    def nearest(self, key: IndexKey, vector: Vectors, count: int) -> tuple[int, dict[int, float]]:
        """Return the `seq` that the index covers up to, and the cosines of the nearest records below it."""
        if time.monotonic() < self._paused_until:
            return 0, {}
        try:
            with self._using(key):
                if not (opened := self._backend.open(key, create=False)):
                    return 0, {}
                found = opened[0].query(query_embeddings=[vector], n_results=count, include=["distances"])
        except IndexUnavailableError as error:
            logger.warning("%s Recall goes on from the ledger.", error)
            return 0, {}
        return opened[1], {int(id): 1 - far for id, far in zip(found["ids"][0], found["distances"][0], strict=True)}

    def covered(self, key: IndexKey) -> int | None:
        """Return the `seq` that the index covers up to, or None when another process keeps it."""
        with self._using(key):
            opened = self._backend.open(key, create=True)
        return opened[1] if opened else None

    def add(self, key: IndexKey, seqs: Sequence[int], vectors: Vectors, covered: int) -> None:
        """Add the vectors below `covered` that the index lacks."""
        with self._using(key):
            if self._backend.open(key, create=True):
                self._backend.add(key, [str(seq) for seq in seqs], vectors, covered)

    def drop_before(self, key: IndexKey) -> int:
        """Destroy the owner's earlier generations, and return how many there were."""
        with self._using(key):
            return self._backend.drop_before(key)

    def close(self) -> None:
        """Release Chroma's files and connections."""
        with self._lock:
            self._backend.close()

    def before_fork(self) -> None:
        """Do nothing: a fork waits for calls to Chroma to end."""

    def after_fork_in_child(self) -> None:
        """Leave the parent's collections to the parent."""
        self._lock = threading.Lock()
        self._backend.abandon()

    @contextmanager
    def _using(self, key: IndexKey) -> Iterator[None]:
        with forks.held_off(), self._lock:
            try:
                yield
            except Exception as error:  # noqa: BLE001 - Chroma's errors have no common base
                self._paused_until = time.monotonic() + _RETRY_SECONDS
                self._backend.give_up(key)
                # Only the type is named, since an HTTP error can quote a URL with its password.
                raise IndexUnavailableError(f"The Chroma index failed ({type(error).__name__}).") from None
            self._paused_until = 0.0
