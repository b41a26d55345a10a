"""Chroma as an index of ids and vectors. It holds no text, and the ledger can rebuild it at any time."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from cachetools import TTLCache

from wdma_core.process.deadlines import within
from wdma_core.process.turns import Turns
from wdma_core.records.base import Vectors
from wdma_core.storage import forks

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_RETRY_SECONDS = 15.0
_MOST_PAUSED = 10_000
COLLECTION_SETTINGS = {"configuration": {"hnsw": {"space": "cosine"}}, "embedding_function": None}


class IndexKey(NamedTuple):
    """Names one owner's collection. Removing a vector starts a new generation, since Chroma never erases one."""

    owner: int
    generation: int


class ChromaBackend(Protocol):
    """Where the collections are kept. Any method may raise whatever Chroma raises."""

    turns: Turns
    """The caller holds the owner's."""
    is_remote: bool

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
    """Uses a backend one call at a time for each owner. After a failure the ledger answers for that owner a while."""

    def __init__(self, backend: ChromaBackend, seconds: float) -> None:
        self._backend, self._seconds = backend, seconds
        self._paused: TTLCache[int, bool] = TTLCache(_MOST_PAUSED, _RETRY_SECONDS)
        self._pausing = threading.Lock()
        forks.watch(self)

    def nearest(self, key: IndexKey, vector: Vectors, count: int) -> tuple[int, dict[int, float]]:
        """Return the `seq` that the index covers up to, and the cosines of the nearest records below it."""

        def query() -> tuple[int, dict[int, float]]:
            if not (opened := self._backend.open(key, create=False)):
                return 0, {}
            found = opened[0].query(query_embeddings=[vector], n_results=count, include=["distances"])
            return opened[1], {int(id): 1 - far for id, far in zip(found["ids"][0], found["distances"][0], strict=True)}

        with self._pausing:
            is_paused = key.owner in self._paused
        try:
            return (0, {}) if is_paused else self._use(key, query)
        except IndexUnavailableError as error:
            logger.warning("%s Recall goes on from the ledger.", error)
            return 0, {}

    def covered(self, key: IndexKey) -> int | None:
        """Return the `seq` that the index covers up to, or None when another process keeps it."""
        opened = self._use(key, lambda: self._backend.open(key, create=True))
        return opened[1] if opened else None

    def add(self, key: IndexKey, seqs: Sequence[int], vectors: Vectors, covered: int) -> None:
        """Add the vectors below `covered` that the index lacks."""

        def add() -> None:
            if self._backend.open(key, create=True):
                self._backend.add(key, [str(seq) for seq in seqs], vectors, covered)

        self._use(key, add)

    def drop_before(self, key: IndexKey) -> int:
        """Destroy the owner's earlier generations, and return how many there were."""
        return self._use(key, lambda: self._backend.drop_before(key))

    def close(self) -> None:
        """Release Chroma's files and connections."""
        self._backend.close()

    def before_fork(self) -> None:
        """Do nothing: a fork waits for calls to Chroma to end."""

    def after_fork_in_child(self) -> None:
        """Leave the parent's collections to the parent."""
        self._pausing = threading.Lock()
        self._backend.abandon()

    def _use(self, key: IndexKey, call: Callable[[], Result]) -> Result:
        def in_turn() -> Result:
            with self._backend.turns.of(key.owner, self._seconds):
                try:
                    return call()
                except Exception:
                    self._backend.give_up(key)
                    raise

        try:
            with forks.held_off():
                result = within(self._seconds, in_turn) if self._backend.is_remote else in_turn()
        except Exception as error:  # noqa: BLE001 - Chroma's errors have no common base
            with self._pausing:
                self._paused[key.owner] = True
            # Only the type is named, since an HTTP error can quote a URL with its password.
            raise IndexUnavailableError(f"The Chroma index failed ({type(error).__name__}).") from None
        with self._pausing:
            self._paused.pop(key.owner, None)
        return result
