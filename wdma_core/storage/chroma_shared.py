"""Collections on a Chroma server, or in a client that the caller made. Any number of processes may use them."""

import time
from base64 import b64encode
from typing import Any
from urllib.parse import unquote, urlsplit

from cachetools import LRUCache

from wdma_core.errors import InvalidInputError
from wdma_core.records.base import Vectors
from wdma_core.storage.index import COLLECTION_SETTINGS, IndexKey

_MOST_REMEMBERED = 1000
_FRESH_SECONDS = 10.0
_REQUEST_SECONDS = 10.0
_EXPECTED = "chroma= takes a Chroma client, or a server's URL such as http://localhost:8000."


class SharedChroma:
    """One collection per owner, whose metadata says its generation and how far it covers."""

    def __init__(self, chroma: Any, prefix: str) -> None:
        self._address = _address(chroma) if isinstance(chroma, str) else None
        if self._address is None and not hasattr(chroma, "get_or_create_collection"):
            raise InvalidInputError(f"{_EXPECTED} It cannot be a {type(chroma).__name__}.")
        self._client = None if self._address else chroma
        self._prefix = prefix
        self._known: LRUCache[int, tuple[Any, float]] = LRUCache(_MOST_REMEMBERED)

    def open(self, key: IndexKey, *, create: bool) -> tuple[Any, int] | None:
        """Return a collection and the `seq` that it covers up to, or None if there is none of this generation."""
        collection = self._find(key.owner, fresh=create)
        if collection is None and create:
            mark = {"generation": key.generation, "covered": 0}
            self._connected().get_or_create_collection(self._name(key.owner), metadata=mark, **COLLECTION_SETTINGS)
            collection = self._find(key.owner, fresh=True)
        if collection is None or collection.metadata["generation"] != key.generation:
            return None
        return collection, collection.metadata["covered"]

    def add(self, key: IndexKey, ids: list[str], vectors: Vectors, covered: int) -> None:
        """Add to an open collection and move its mark."""
        collection = self._known[key.owner][0]
        if ids:
            collection.upsert(ids=ids, embeddings=vectors)
        collection.modify(metadata={"generation": key.generation, "covered": covered})

    def drop_before(self, key: IndexKey) -> int:
        """Delete the owner's collection if it is of an earlier generation."""
        collection = self._find(key.owner, fresh=True)
        if collection is None or collection.metadata["generation"] >= key.generation:
            return 0
        self._connected().delete_collection(collection.name)
        del self._known[key.owner]
        return 1

    def give_up(self, key: IndexKey) -> None:
        """Look the collection up again next time."""
        self._known.pop(key.owner, None)

    def close(self) -> None:
        """Close the client, if it is ours."""
        if self._address and self._client:
            self._client.close()
        self.abandon()

    def abandon(self) -> None:
        """Connect again on the next use."""
        self._known.clear()
        if self._address:
            self._client = None

    def _find(self, owner: int, *, fresh: bool) -> Any:
        from chromadb.errors import NotFoundError

        if fresh or owner not in self._known or time.monotonic() - self._known[owner][1] > _FRESH_SECONDS:
            try:
                collection = self._connected().get_collection(self._name(owner), embedding_function=None)
            except NotFoundError:
                collection = None
            self._known[owner] = collection, time.monotonic()
        return self._known[owner][0]

    def _name(self, owner: int) -> str:
        return f"wdma-{self._prefix}-{owner}"

    def _connected(self) -> Any:
        if self._client is None and self._address:
            self._client = _connect(self._address)
        return self._client


def _address(url: str) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        raise InvalidInputError(_EXPECTED) from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InvalidInputError(_EXPECTED)
    login = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
    headers = {"Authorization": f"Basic {login}"} if parts.username else {}
    return {"host": parts.hostname, "port": port, "ssl": parts.scheme == "https", "headers": headers}


def _connect(address: dict[str, Any]) -> Any:
    import httpx
    from chromadb import HttpClient
    from chromadb.config import Settings

    # Chroma's client waits for ever, even while it is being made, so a silent server is ruled out first.
    heartbeat = httpx.URL(
        scheme="https" if address["ssl"] else "http", host=address["host"], port=address["port"]
    ).join("/api/v2/heartbeat")
    httpx.get(heartbeat, headers=address["headers"], timeout=_REQUEST_SECONDS).raise_for_status()
    client: Any = HttpClient(**address, settings=Settings(anonymized_telemetry=False, _env_file=None))
    client._server._session.timeout = _REQUEST_SECONDS
    return client
