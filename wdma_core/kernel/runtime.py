"""What all handles of one open store share."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from wdma_core.errors import IncompatibleStoreError, InvalidInputError, ModelError
from wdma_core.models.embedder import Embedder
from wdma_core.models.identity import EmbedderIdentity
from wdma_core.models.llm import Llm
from wdma_core.models.minilm import REPOSITORY
from wdma_core.policy import Policy
from wdma_core.records.base import Vectors
from wdma_core.records.learning import Verifier
from wdma_core.records.tools import Classifier
from wdma_core.records.triggers import Firing
from wdma_core.storage import settings
from wdma_core.storage.chroma_embedded import EmbeddedChroma
from wdma_core.storage.chroma_shared import SharedChroma
from wdma_core.storage.index import VectorIndex
from wdma_core.storage.ledger import Ledger
from wdma_core.storage.location import INDEX_FOLDER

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
        return [self._fitting(vector) for vector in self.embedder.embed(texts)] if texts else []

    def embed_query(self, text: str) -> Vectors:
        """Return the vector of a question."""
        return self._fitting(self.embedder.embed_query(text))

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
        return self.identity.name == REPOSITORY

    def _fitting(self, vector: Vectors) -> Vectors:
        if len(vector) != self.identity.dimension:
            raise ModelError(f"The embedder returned {len(vector)} dimensions, not {self.identity.dimension}.")
        return vector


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
    ledger.dimension = identity.dimension
    return identity


def open_index(ledger: Ledger, chroma: object) -> VectorIndex | None:
    """Return the index for `chroma=`. A database server with no Chroma has none, and scans the ledger's vectors."""
    if chroma is not None:
        return VectorIndex(SharedChroma(chroma, prefix=ledger.digest("index")[:12]))
    folder = ledger.database.location.folder
    return VectorIndex(EmbeddedChroma(folder / INDEX_FOLDER)) if folder else None
