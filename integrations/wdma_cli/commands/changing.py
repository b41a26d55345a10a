"""Commands that change a user's memory."""

from typing import Annotated

import typer

from wdma_cli import terminal, views
from wdma_cli.choices import SourceName
from wdma_cli.commands.looking import parsed
from wdma_cli.options import Agent, Id, Json, Project, Store, User, Yes, confirm, open_memory


def remember(
    text: Annotated[str, typer.Argument(help="What to remember.", show_default=False)],
    user: User,
    store: Store = None,
    source: Annotated[SourceName, typer.Option(help="Who it comes from.")] = SourceName.USER,
    origin: Annotated[str | None, typer.Option(help="The tool, site or file.")] = None,
    at: Annotated[str | None, typer.Option(help="When it was said, in ISO 8601.")] = None,
    metadata: Annotated[str | None, typer.Option(help="Your own data, in JSON.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Never let it cool.")] = False,
    agent: Agent = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Store one text, and show what it replaced."""
    with open_memory(store, user, agent, project, create=True) as memory:
        receipt = memory.remember(
            text, source=source, origin=origin, at=at, metadata=parsed(metadata, "--metadata"), pinned=pin
        )
        story = memory.history(receipt.id) if receipt.id else []
    if as_json:
        return terminal.print_json(receipt)
    terminal.say(receipt.reason, f" Its id is {receipt.id}." if receipt.id else "")
    return views.print_memories(story, as_json=False) if len(story) > 1 else None


def correct(
    id: Id,
    user: User,
    text: Annotated[str | None, typer.Argument(help="What is true instead. Without it, the belief just ends.")] = None,
    store: Store = None,
    undo: Annotated[bool, typer.Option("--undo", help="Make the memory current again.")] = False,
    as_json: Json = False,
) -> None:
    """Say that a memory is wrong. It is kept as history."""
    with open_memory(store, user) as memory:
        result = memory.restore(id) if undo else memory.feedback(id, "corrected", text)
        views.print_memories(memory.history(result.id), as_json=as_json)


def quarantine(
    user: User,
    store: Store = None,
    review: Annotated[bool, typer.Option("--review", help="Decide on each in turn.")] = False,
    as_json: Json = False,
) -> None:
    """List the text that was held back as a planted instruction."""
    with open_memory(store, user) as memory:
        held = memory.list(status="quarantined")
        if not (review and held):
            return views.print_memories(held, as_json=as_json, if_none="Nothing is in quarantine.")
        for each in held:
            terminal.print_fields([("From", views.author(each)), ("Said", each.at), ("Text", each.text)])
            answer = typer.prompt("Keep it held, release it or forget it? (k/r/f)", default="k", err=True).lower()
            if answer.startswith("r"):
                memory.release(each.id)
            elif answer.startswith("f"):
                memory.forget(each.id)
        return terminal.say(
            f"{terminal.counted(len(memory.list(status='quarantined')), 'memory', 'memories')} still held."
        )


def release(id: Id, user: User, store: Store = None, as_json: Json = False) -> None:
    """Let a quarantined or revoked memory back in."""
    with open_memory(store, user) as memory:
        views.print_memories([memory.release(id)], as_json=as_json)


def forget(id: Id, user: User, store: Store = None, yes: Yes = False, as_json: Json = False) -> None:
    """Delete one message for good, with all that derives from it."""
    with open_memory(store, user) as memory:
        found = memory.get(id)
        confirm(f"Delete {terminal.excerpt(memory.get(found.parent or id).text, 80).plain!r} for good?", yes)
        _report(memory.forget(id), as_json)


def erase(user: User, store: Store = None, yes: Yes = False, as_json: Json = False) -> None:
    """Delete everything of one user for good."""
    with open_memory(store, user) as memory:
        confirm(f"Delete everything of {user!r} for good?", yes)
        _report(memory.erase(), as_json)


def _report(count: int, as_json: bool) -> None:
    if as_json:
        terminal.print_json({"deleted": count})
    else:
        terminal.say(f"Deleted {terminal.counted(count, 'memory', 'memories')}.")
