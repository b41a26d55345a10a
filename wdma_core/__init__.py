"""Governed long-term memory for agents. Start with `MemoryStore.open`."""

from wdma_core.api.chat import Chat
from wdma_core.api.corpus import Corpus
from wdma_core.api.memory import Memory
from wdma_core.api.store import MemoryStore
from wdma_core.errors import (
    IncompatibleStoreError,
    IncompleteWriteError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    StorageError,
    WdmaError,
)
from wdma_core.policy import Policy
from wdma_core.records.audit import Trace
from wdma_core.records.enums import Decision, Feedback, Kind, Source, Status
from wdma_core.records.learning import Experience
from wdma_core.records.results import Context, ForgetRequest, Item, Receipt, StoredMemory
from wdma_core.records.tools import ToolResult
from wdma_core.records.triggers import Firing, Trigger

__all__ = [
    "Chat",
    "Context",
    "Corpus",
    "Decision",
    "Experience",
    "Feedback",
    "Firing",
    "ForgetRequest",
    "IncompatibleStoreError",
    "IncompleteWriteError",
    "InvalidInputError",
    "Item",
    "Kind",
    "Memory",
    "MemoryStore",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Policy",
    "Receipt",
    "Source",
    "Status",
    "StorageError",
    "StoredMemory",
    "ToolResult",
    "Trace",
    "Trigger",
    "WdmaError",
]
