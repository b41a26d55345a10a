"""Every way of giving a framework's real agent or engine a memory, behind one interface."""

from importlib import import_module
from importlib.util import find_spec

import pytest

_WAYS = {
    "middleware": ("langchain_agent", "Middleware", "langgraph"),
    "executor": ("langchain_legacy", "Executor", "langchain"),
    "chain": ("langchain_legacy", "Conversation", "langchain"),
    "function_agent": ("llamaindex", "Function", "llama_index"),
    "react_agent": ("llamaindex", "React", "llama_index"),
    "workflow": ("llamaindex", "Workflow", "llama_index"),
    "block": ("llamaindex", "Block", "llama_index"),
    "simple_engine": ("llamaindex", "SimpleEngine", "llama_index"),
    "context_engine": ("llamaindex", "ContextEngine", "llama_index"),
    "condense_engine": ("llamaindex", "CondenseEngine", "llama_index"),
}
ALL = list(_WAYS)
WITH_TOOLS = ["middleware", "executor", "function_agent", "react_agent", "workflow", "block"]


def way(name, store, tools=(), **settings):
    module, kind, needs = _WAYS[name]
    if find_spec(needs) is None:
        pytest.skip(f"{needs} is not installed")
    return getattr(import_module(f"{__name__}.{module}"), kind)(store, list(tools), settings)
