"""Try each part of an installation for real."""

import platform
import sqlite3
from collections.abc import Callable, Iterator
from importlib.metadata import PackageNotFoundError, version
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wdma_cli import options
from wdma_core import MemoryStore, ModelError, StorageError, WdmaError

_EXTRAS = {
    "langchain": "langchain",
    "langchain-classic": "langchain-classic",
    "llamaindex": "llama-index-core",
    "postgres": "psycopg",
    "inspector": "starlette",
    "mcp": "mcp",
}


class Finding(NamedTuple):
    """The result of one check."""

    name: str
    ok: bool
    detail: str


def examine(location: str | None) -> Iterator[Finding]:
    """Check the packages, a scratch store, and the store at `location`."""
    yield Finding(
        "Python", True, f"{platform.python_version()}, SQLite {sqlite3.sqlite_version}, Chroma {version('chromadb')}"
    )
    yield Finding("Extras", True, ", ".join(f"{extra} {_version(package)}" for extra, package in _EXTRAS.items()))
    yield _tried("Embedder and recall", _round_trip)
    if location:
        yield _tried("Store", lambda: _store(location))


def _tried(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, check())
    except WdmaError as error:
        return Finding(name, False, str(error))


def _round_trip() -> str:
    with TemporaryDirectory() as folder, MemoryStore.open(folder, embedder=options.embedder()) as store:
        memory = store.memory("doctor")
        memory.remember("The spare key is under the blue flowerpot.")
        if not memory.recall("Where is the spare key?").items:
            raise ModelError("A memory was stored, and a plain question did not find it. Check the embedder.")
        return f"{store.stats().embedder} stores and finds a memory"


def _store(location: str) -> str:
    with options.open_store(location) as store:
        stats, verification, upkeep = store.stats(), store.verify(), store.maintain()
    if problems := [*map(str, verification.faults), *upkeep.problems]:
        raise StorageError(" ".join(problems))
    return f"{store.location}: format {stats.format}, {stats.memories:,} memories, traces verified, upkeep done"


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"
