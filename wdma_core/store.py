"""The path under which `MemoryStore` was first released."""

from wdma_core.api.store import MemoryStore

__all__ = ["MemoryStore"]
