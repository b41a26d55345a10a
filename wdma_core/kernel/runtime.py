"""What all handles of one open store share."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from wdma_core.chats.logs import ChatLogs
from wdma_core.chats.unsaved import UnsavedChats
from wdma_core.critical import classifier as critical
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
from wdma_core.storage.embedded_shelf import EmbeddedShelf
from wdma_core.storage.index import VectorIndex
from wdma_core.storage.ledger import Ledger
from wdma_core.storage.location import INDEX_FOLDER
from wdma_core.storage.shared_shelf import SharedShelf
from wdma_core.text.arguments import name_words

EMBEDDER_SETTING = "embedder"
REINDEX_SETTING = "reindexing"
_REMEMBERED_TOOLS = 2048
_COMPACT_SECONDS = 3600


@dataclass(eq=False)
class Runtime:
    """The parts of an open store."""

    ledger: Ledger
    index: VectorIndex | None
    embedder: Embedder
    identity: EmbedderIdentity
    policy: Policy
    clock: Callable[[], datetime]
    llm: Llm | None
    verifier: Verifier | None
    classifier: Classifier | None
    handlers: dict[str, Callable[[Firing], object]] = field(default_factory=dict)
    unsaved_chats: UnsavedChats = field(default_factory=UnsavedChats)
    chat_logs: ChatLogs = field(default_factory=ChatLogs)
    _tool_vectors: dict[str, Vectors] = field(default_factory=dict)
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

    def tool_vector(self, tool: str) -> Vectors:
        """Return the vector of the words in a tool's name."""
        if (vector := self._tool_vectors.get(tool)) is None:
            if len(self._tool_vectors) >= _REMEMBERED_TOOLS:
                self._tool_vectors.clear()
            vector = self._tool_vectors[tool] = self.embed([" ".join(name_words(tool)) or tool])[0]
        return vector

    def is_time_to_compact(self) -> bool:
        """Say yes about once an hour, since counting the ledger's blank rows reads all of it."""
        if time.monotonic() < self._compact_after:
            return False
        self._compact_after = time.monotonic() + _COMPACT_SECONDS
        return True

    @cached_property
    def critical(self) -> critical.Classifier:
        """The classifier of critical statements that suits this store's vectors."""
        return critical.default_classifier() if self.has_default_vectors else critical.word_classifier()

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
        return VectorIndex(SharedShelf(chroma, prefix=ledger.digest("index")[:12]))
    folder = ledger.database.location.folder
    return VectorIndex(EmbeddedShelf(folder / INDEX_FOLDER)) if folder else None
