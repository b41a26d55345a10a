"""The options that commands share. The core is imported only once a command runs, so that `--help` is instant."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from wdma_core import Memory, MemoryStore

FAILED, BAD_INPUT, NOT_FOUND, PROBLEMS_FOUND = 1, 2, 3, 4
EMBEDDER_HELP = "`multilingual`, the folder of an ONNX model, or `module:name` of an embedder of yours."

Store = Annotated[str | None, typer.Option("--store", help="A folder or a PostgreSQL URL. Or set WDMA_STORE.")]
User = Annotated[str, typer.Option("--user", "-u", envvar="WDMA_USER", help="Whose memory.", show_default=False)]
Agent = Annotated[str | None, typer.Option(help="Act as this agent.")]
Project = Annotated[str | None, typer.Option(help="Act within this project.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Id = Annotated[str, typer.Argument(help="A memory's id, as `wdma list` shows it.", show_default=False)]

shared: dict[str, str | None] = {}
"""The options that were given before the command's name."""


def location(store: str | None) -> str:
    """Return where the store is."""
    if found := store or shared.get("store"):
        return found
    raise typer.BadParameter("Name the store with --store, or set WDMA_STORE.")


def embedder(name: str | None = None) -> Any:
    """Return what `--embedder` names."""
    name = name or shared.get("embedder")
    if name is None or ":" not in name or Path(name).exists():
        return name
    module, _, attribute = name.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise typer.BadParameter(f"The embedder {name} cannot be imported: {error}") from error


def open_store(store: str | None, *, create: bool = False, upkeep: bool = True) -> "MemoryStore":
    """Open the store. Only a command that writes may make one, so that a mistyped path is an error.

    An import goes without upkeep, since Chroma holds an index in memory while it builds it.
    """
    from wdma_core import MemoryStore, Policy

    policy = Policy.from_toml(path) if (path := shared.get("policy")) else Policy()
    policy = policy if upkeep else policy.but(upkeep={"background": False})
    return MemoryStore.open(
        location(store), policy=policy, chroma=shared.get("chroma"), embedder=embedder(), create=create
    )


@contextmanager
def open_memory(
    store: str | None, user: str, agent: str | None = None, project: str | None = None, *, create: bool = False
) -> Iterator["Memory"]:
    """Yield one user's memory."""
    with open_store(store, create=create) as opened:
        yield opened.memory(user, agent=agent, project=project, timezone=shared.get("timezone"))


def confirm(question: str, yes: bool) -> None:
    """Go on only if the person agrees."""
    if not yes:
        typer.confirm(question, abort=True, err=True)
