"""Serve the page on the loopback, to whoever holds the token."""

import contextlib
import inspect
import secrets
import socket
from collections.abc import Callable
from importlib.resources import files

import uvicorn
from pydantic import ValidationError, validate_call
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from wdma_core import InvalidInputError, MemoryStore, NotFoundError, WdmaError
from wdma_inspector.api import Api
from wdma_inspector.changes import Changes

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; "
    "form-action 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def serve(store: MemoryStore, *, port: int = 0, announce: Callable[[str], object] = print) -> None:
    """Serve until interrupted. `announce` is given the page's address, which holds the token."""
    token = secrets.token_urlsafe(24)
    with socket.create_server(("127.0.0.1", port)) as listener:
        port = listener.getsockname()[1]
        announce(f"http://127.0.0.1:{port}/#token={token}")  # a fragment is never sent, so it reaches no log
        config = uvicorn.Config(_application(store, token, port), log_level="warning", ws="none")
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _application(store: MemoryStore, token: str, port: int) -> Starlette:
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    pages = {page.name: page.read_bytes() for page in (files(__package__) / "static").iterdir()}
    methods = (each for group in (Api(store), Changes(store)) for each in inspect.getmembers(group, inspect.ismethod))
    calls = {name: validate_call(call) for name, call in methods if name[0] != "_"}

    def is_ours(request: Request) -> bool:
        host = request.headers.get("host")
        return host in hosts and request.headers.get("origin") in (None, f"http://{host}")

    async def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if not is_ours(request) or name not in pages:
            return _error(404 if is_ours(request) else 403, "This address is not served.")
        return Response(pages[name], media_type=_TYPES[name.rpartition(".")[2]], headers=_HEADERS)

    async def call(request: Request) -> Response:
        if not is_ours(request):
            return _error(403, "Only the inspector's own page may call it.")
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
            return _error(401, "Open the link that `wdma inspect` printed. It holds the token.")
        if (function := calls.get(request.path_params["name"])) is None:
            return _error(404, "There is no such call.")
        try:
            arguments = await request.json()
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            return _error(400, "The body must be a JSON object.")
        return await run_in_threadpool(_answer, lambda: function(**arguments))

    return Starlette(routes=[Route("/", page), Route("/{name}", page), Route("/api/{name}", call, methods=["POST"])])


def _answer(call: Callable[[], object]) -> Response:
    try:
        return Response(to_json(call()), media_type="application/json", headers=_HEADERS)
    except ValidationError as error:
        return _error(400, "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors()))
    except WdmaError as error:
        return _error(
            404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InvalidInputError) else 500,
            str(error),
        )


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status, _HEADERS)
