"""Streamable HTTP behind a bearer token."""

import secrets

import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send


def serve_http(server: MCPServer, *, host: str, port: int, token: str) -> None:
    """Serve at /mcp until interrupted."""
    inner = server.streamable_http_app(host=host, stateless_http=True)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "") if scope["type"] == "http" else ""
        if scope["type"] == "lifespan" or secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            await inner(scope, receive, send)
        else:
            await PlainTextResponse("A bearer token is needed.", 401, {"WWW-Authenticate": "Bearer"})(
                scope, receive, send
            )

    uvicorn.run(guarded, host=host, port=port, log_level="warning", ws="none")
