"""Commands that run something, each of which needs an extra."""

import secrets
from importlib.util import find_spec
from typing import Annotated

import typer

from wdma_cli import terminal
from wdma_cli.choices import SourceName
from wdma_cli.options import Agent, Project, Store, User, open_store, shared

_SHORTEST_TOKEN = 16


def demo() -> None:
    """Watch a LangChain agent and a LlamaIndex agent share one memory across a restart."""
    _require("wdma demo", "langchain,llamaindex", "langchain", "langgraph", "llama_index")
    from wdma_cli.demo import run

    run()


def inspect(
    store: Store = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Look into the store in a web page, served on this machine only."""
    _require("wdma inspect", "inspector", "starlette", "uvicorn")
    from wdma_inspector import serve

    def announce(url: str) -> None:
        terminal.say(f"The inspector is at {url}")
        terminal.say("Keep the link to yourself: it holds the token. Press Ctrl+C to stop.", style="dim")
        if browser:
            import webbrowser

            webbrowser.open(url)

    # Upkeep is the application's, under its own policy.
    with open_store(store, upkeep=False) as opened:
        serve(opened, port=port, announce=announce)


def mcp(
    user: User,
    store: Store = None,
    trust: Annotated[SourceName, typer.Option(help="Whose word the model's writes count as.")] = SourceName.ASSISTANT,
    agent: Agent = None,
    project: Project = None,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP in place of stdio.")] = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8765,
    token: Annotated[
        str | None, typer.Option(envvar="WDMA_MCP_TOKEN", help="The bearer token. By default, a new one.")
    ] = None,
) -> None:
    """Serve one user's memory to an MCP client."""
    _require("wdma mcp", "mcp", "mcp")
    from wdma_mcp import build_server, serve_http

    if token is not None and len(token) < _SHORTEST_TOKEN:
        raise typer.BadParameter(f"The token must have at least {_SHORTEST_TOKEN} characters.")
    with open_store(store, create=True) as opened:
        server = build_server(
            opened.memory(user, agent=agent, project=project, timezone=shared.get("timezone")), trust=trust
        )
        if not http:
            return server.run("stdio")
        secret = token or secrets.token_urlsafe(24)
        terminal.say(
            f"Serving http://{host}:{port}/mcp", "" if token else f" with the bearer token {secret}", stderr=True
        )
        return serve_http(server, host=host, port=port, token=secret)


def _require(feature: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        from wdma_core import MissingExtraError

        raise MissingExtraError.for_feature(feature, extra)
