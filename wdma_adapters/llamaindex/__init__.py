"""WDMA for LlamaIndex. Each name loads on first use."""

from typing import TYPE_CHECKING

from wdma_adapters.exports import load_export

if TYPE_CHECKING:
    from wdma_adapters.llamaindex.block import WdmaMemoryBlock
    from wdma_adapters.llamaindex.memory import WdmaMemory
    from wdma_adapters.llamaindex.postprocessor import HygienePostprocessor
    from wdma_adapters.llamaindex.retriever import WdmaRetriever
    from wdma_adapters.llamaindex.tools import memory_tools

__all__ = ["HygienePostprocessor", "WdmaMemory", "WdmaMemoryBlock", "WdmaRetriever", "memory_tools"]

_HOMES = {
    "HygienePostprocessor": "postprocessor",
    "WdmaMemory": "memory",
    "WdmaMemoryBlock": "block",
    "WdmaRetriever": "retriever",
    "memory_tools": "tools",
}
_EXTRAS = {"llama_index": "llamaindex", "workflows": "llamaindex"}


def __getattr__(name: str) -> object:
    return load_export(__name__, name, _HOMES, _EXTRAS)


def __dir__() -> list[str]:
    return __all__
