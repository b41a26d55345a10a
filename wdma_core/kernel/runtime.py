"""What all handles of one open store share."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from wdma_core.errors import IncompatibleStoreError, InvalidInputError
from wdma_core.models.embedder import Embedder, checked_vectors, vectors_from
from wdma_core.models.identity import EmbedderIdentity
from wdma_core.models.llm import Llm
from wdma_core.models.minilm import MiniLM
from wdma_core.policy import Policy
from wdma_core.records.base import Vectors
from wdma_core.records.learning import Verifier
from wdma_core.records.tools import Classifier
from wdma_core.records.triggers import Firing
from wdma_core.storage import settings
from wdma_core.storage.chroma_embedded import EmbeddedChroma
from wdma_core.storage.chroma_shared import SharedChroma
from wdma_core.storage.folders import INDEX_FOLDER
from wdma_core.storage.index import VectorIndex
from wdma_core.storage.ledger import Ledger

if TYPE_CHECKING:
    from wdma_core.kernel.feature import Feature

Shared = TypeVar("Shared")

EMBEDDER_SETTING = "embedder"
REINDEX_SETTING = "reindexing"
_COMPACT_SECONDS = 3600


@dataclass(eq=False)
class Runtime:
    """The parts of an open store."""

    ledger: Ledger
    index: VectorIndex | None
    embedder: Embedder
    identity: EmbedderIdentity
    features: Sequence["Feature"]
    policy: Policy
    clock: Callable[[], datetime]
    llm: Llm | None
    verifier: Verifier | None
    classifier: Classifier | None
    handlers: dict[str, Callable[[Firing], object]] = field(default_factory=dict)
    deletion_listeners: list[Callable[[str], object]] = field(default_factory=list)
    _shared: dict[type, Any] = field(default_factory=dict)
    _compact_after: float = field(default_factory=lambda: time.monotonic() + _COMPACT_SECONDS)

    def now(self) -> datetime:
        """Read the clock."""
        now = self.clock()
        if not isinstance(now, datetime) or now.utcoffset() is None:
            raise InvalidInputError("clock= must return an aware datetime, such as datetime.now(UTC).")
        return now

    def embed(self, texts: list[str]) -> list[Vectors]:
        """Return the vectors of texts."""
        return list(vectors_from(self.embedder, texts, self.identity.dimension)) if texts else []

    def embed_query(self, text: str) -> Vectors:
        """Return the vector of a question."""
        answer = [self.embedder.embed_query(text)]
        vector: Vectors = checked_vectors(self.embedder.name, answer, 1, self.identity.dimension)[0]
        return vector

    def shared(self, kind: type[Shared]) -> Shared:
        """Return this store's one instance of a class, in which a feature keeps what it holds in the process."""
        instance: Shared = self._shared[kind] if kind in self._shared else self._shared.setdefault(kind, kind())
        return instance

    def is_time_to_compact(self) -> bool:
        """Say yes about once an hour, since counting the ledger's blank rows reads all of it."""
        if time.monotonic() < self._compact_after:
            return False
        self._compact_after = time.monotonic() + _COMPACT_SECONDS
        return True

    @property
    def has_default_vectors(self) -> bool:
        """Whether this store's vectors are those that the shipped classifiers were fitted to."""
        return self.identity.is_default

    @property
    def reader(self) -> MiniLM | None:
        """The default model, if this store runs it itself and so has a vector for each token."""
        return self.embedder if self.has_default_vectors and isinstance(self.embedder, MiniLM) else None


def checked_identity(ledger: Ledger, embedder: Embedder) -> EmbedderIdentity:
    """Record the embedder of a new store, and refuse any other for an old one."""
    database = ledger.database
    fix = "MemoryStore.reindex(location, embedder=...) or `wdma reindex`"
    with database.reading() as connection:
        if settings.get(connection, REINDEX_SETTING):
            raise IncompatibleStoreError(f"A reindex of {database.location} is unfinished. Resume it with {fix}.")
    stored = settings.get_or_set(database, EMBEDDER_SETTING, lambda: EmbedderIdentity.of(embedder).model_dump_json())
    identity = EmbedderIdentity.model_validate_json(stored)
    if not identity.matches(embedder):
        raise IncompatibleStoreError(
            f"This store was built by the embedder {identity.name} ({identity.dimension} dimensions), and "
            f"{embedder.name} gives other vectors. Pass the first as embedder=, or reindex with {fix}."
        )
    return identity


def open_index(ledger: Ledger, chroma: object, seconds: float) -> VectorIndex | None:
    """Return the index for `chroma=`. A database server with no Chroma has none, and scans the ledger's vectors."""
    if chroma is not None:
        return VectorIndex(SharedChroma(chroma, ledger.digest("index")[:12], seconds), seconds)
    folder = ledger.database.location.folder
    return VectorIndex(EmbeddedChroma(folder / INDEX_FOLDER, seconds), seconds) if folder else None
