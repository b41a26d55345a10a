"""The path under which `Memory` was first released."""

from wdma_core.api.memory import Memory

__all__ = ["Memory"]
