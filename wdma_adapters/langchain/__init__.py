"""WDMA for LangChain. Each name loads on first use, so this imports on 0.3 and without langchain-classic."""

from typing import TYPE_CHECKING

from wdma_adapters.exports import load_export

if TYPE_CHECKING:
    from wdma_adapters.langchain.governed import GovernedRetriever, HygieneCompressor
    from wdma_adapters.langchain.memory import WdmaMemory
    from wdma_adapters.langchain.middleware import WdmaMiddleware
    from wdma_adapters.langchain.retriever import WdmaRetriever
    from wdma_adapters.langchain.runnable import with_memory
    from wdma_adapters.langchain.store import WdmaStore
    from wdma_adapters.langchain.tools import memory_tools

__all__ = [
    "GovernedRetriever",
    "HygieneCompressor",
    "WdmaMemory",
    "WdmaMiddleware",
    "WdmaRetriever",
    "WdmaStore",
    "memory_tools",
    "with_memory",
]

_HOMES = {
    "GovernedRetriever": "governed",
    "HygieneCompressor": "governed",
    "WdmaMemory": "memory",
    "WdmaMiddleware": "middleware",
    "WdmaRetriever": "retriever",
    "WdmaStore": "store",
    "memory_tools": "tools",
    "with_memory": "runnable",
}
_EXTRAS = {
    "langchain": "langchain",
    "langchain_classic": "langchain-classic",
    "langchain_core": "langchain",
    "langgraph": "langchain",
}


def __getattr__(name: str) -> object:
    return load_export(__name__, name, _HOMES, _EXTRAS)


def __dir__() -> list[str]:
    return __all__
