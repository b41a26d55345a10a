"""Commands that change a user's memory."""

import warnings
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
    """Say that a memory, or one sentence from `wdma sentences`, is wrong. It is kept as history."""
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


def forget(
    user: User,
    id: Annotated[str | None, typer.Argument(help="A memory's id, or a sentence's from `wdma sentences`.")] = None,
    about: Annotated[str | None, typer.Option(help="A topic. Its sentences are shown before they go.")] = None,
    store: Store = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Delete for good one message, one sentence or a topic, with all that derives from it."""
    if (id is None) == (about is None):
        raise typer.BadParameter("Give either an id or --about.")
    with open_memory(store, user) as memory:
        if id is not None:
            is_sentence = id in [each.id for each in memory.sentences(id)]
            found = memory.get(id if is_sentence else memory.get(id).parent or id)
            confirm(f"Delete {terminal.excerpt(views.statement(found), 80).plain!r} for good?", yes)
            return _report(memory.forget(id), as_json)
        if not (sentences := memory.about(about or "")):
            return _report(0, as_json)
        for each in sentences:
            terminal.say(
                f"{each.id}  {views.author(each)}: ", terminal.excerpt(views.statement(each), 400), stderr=True
            )
        confirm(f"Delete {terminal.counted(len(sentences), 'sentence', 'sentences')} for good?", yes)
        return _report(memory.forget([each.id for each in sentences]), as_json)


def requests(
    user: User,
    store: Store = None,
    delete: Annotated[str | None, typer.Option(help="Delete for good what the request with this id covers.")] = None,
    undo: Annotated[str | None, typer.Option(help="Let what it covers back in.")] = None,
    as_json: Json = False,
) -> None:
    """List what the user has asked in plain words to have forgotten, or settle one request."""
    if delete and undo:
        raise typer.BadParameter("Give --delete or --undo, not both.")
    with open_memory(store, user) as memory:
        if delete:
            return _report(memory.settle_request(delete, delete=True), as_json)
        if undo:
            memory.settle_request(undo, delete=False)
        waiting = memory.forget_requests()
    if as_json:
        return terminal.print_json(waiting)
    for request in waiting:
        terminal.say(f"{request.id}  {terminal.day(request.at)}  ", terminal.excerpt(request.text))
        views.print_memories(request.memories, as_json=False)
    return None if waiting else terminal.say("No request is waiting.")


def erase(
    user: User,
    store: Store = None,
    namespaces: Annotated[
        bool, typer.Option("--namespaces", help="Also LangGraph namespaces with this label.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Delete everything of one user for good."""
    with (
        open_memory(store, user) as memory,
        warnings.catch_warnings(record=True, action="always", category=UserWarning) as left,
    ):
        confirm(f"Delete everything of {user!r} for good?", yes)
        _report(memory.erase(namespaces=namespaces), as_json)
    for warning in (each for each in left if each.category is UserWarning):
        terminal.say(
            "Warning: ", str(warning.message).replace("call erase(namespaces=True)", "add --namespaces"), stderr=True
        )


def _report(count: int, as_json: bool) -> None:
    if as_json:
        terminal.print_json({"deleted": count})
    else:
        terminal.say(f"Deleted {terminal.counted(count, 'memory', 'memories')}.")
