"""Connect to the Chroma server that a URL names."""

from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from wdma_core.errors import InvalidInputError

EXPECTED = "chroma= takes a Chroma client, or a server's URL such as http://localhost:8000."
_PLACES = ("tenant", "database")


@dataclass(frozen=True)
class Address:
    """Where a server is, and how to log in."""

    url: str
    headers: dict[str, str] = field(repr=False)
    place: dict[str, Any]
    """The tenant and the database, if they are not the defaults."""


def address_in(url: str) -> Address:
    """Read a URL, which may have a path, a user and password, and `token`, `tenant` and `database` in its query."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise InvalidInputError(EXPECTED) from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InvalidInputError(EXPECTED)
    query = dict(parse_qsl(parts.query))
    if not query.keys() <= {"token", *_PLACES}:
        raise InvalidInputError("The query of a chroma= URL may hold only token, tenant and database.")
    headers = {}
    if token := query.pop("token", None):  # Chroma Cloud reads the first, and most proxies the second
        headers = {"X-Chroma-Token": token, "Authorization": f"Bearer {token}"}
    if parts.username:
        login = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
        headers["Authorization"] = f"Basic {login}"
    path = unquote(parts.path).rstrip("/").removesuffix("/api/v2")
    return Address(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}", headers, query)


def connect(address: Address, seconds: float) -> Any:
    """Return a client whose requests time out."""
    import httpx
    from chromadb import HttpClient
    from chromadb.config import Settings

    # Chroma's client waits for ever, even while it is being made, so a silent server is ruled out first.
    httpx.get(f"{address.url}/api/v2/heartbeat", headers=address.headers, timeout=seconds).raise_for_status()
    settings = Settings(anonymized_telemetry=False, _env_file=None)
    client: Any = HttpClient(address.url, headers=dict(address.headers), settings=settings, **address.place)
    client._server._session.timeout = seconds
    client._admin_client._server._session.close()  # it has checked the tenant, which is all that it is for
    return client


def disconnect(client: Any) -> None:
    """Close a client that `connect` made, with the sockets that Chroma would leave open."""
    client._server._session.close()
    client.close()
