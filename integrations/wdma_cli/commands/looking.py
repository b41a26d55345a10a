"""Commands that read."""

import json
from typing import Annotated, Any

import typer

from wdma_cli import terminal, views
from wdma_cli.options import Agent, Id, Json, Project, Store, User, open_memory

Where = Annotated[str | None, typer.Option(help='A metadata filter in JSON, such as {"topic": "travel"}.')]
Since = Annotated[str | None, typer.Option(help="Only what was said from this ISO date on.")]
Until = Annotated[str | None, typer.Option(help="Only what was said up to this ISO date.")]


def recall(
    query: Annotated[str, typer.Argument(help="The question.", show_default=False)],
    user: User,
    store: Store = None,
    budget: Annotated[int, typer.Option(help="The most tokens.")] = 1000,
    as_of: Annotated[str | None, typer.Option(help="What was true at this ISO date.")] = None,
    where: Where = None,
    since: Since = None,
    until: Until = None,
    agent: Agent = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Print what an agent would be told for a question, and what would be withheld."""
    with open_memory(store, user, agent, project) as memory:
        context = memory.recall(
            query, budget=budget, as_of=as_of, where=parsed(where, "--where"), since=since, until=until
        )
    if as_json:
        return terminal.print_json(context)
    terminal.say(context.text or f"Nothing that is remembered of {user} qualifies for this question.")
    views.print_withheld(context)
    return terminal.say(f"Trace {context.trace_id}", style="dim")


def profile(
    user: User,
    store: Store = None,
    budget: Annotated[int, typer.Option(help="The most tokens.")] = 1000,
    agent: Agent = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Print who a user is now: identity, standing instructions, critical facts and lasting preferences."""
    with open_memory(store, user, agent, project) as memory:
        context = memory.profile(budget=budget)
    if as_json:
        return terminal.print_json(context)
    terminal.say(context.text or f"Nothing lasting is remembered of {user}.")
    return terminal.say(f"Trace {context.trace_id}", style="dim")


def list_(
    user: User,
    store: Store = None,
    status: Annotated[str | None, typer.Option(help="Such as current, disputed or superseded.")] = None,
    kind: Annotated[str | None, typer.Option(help="episodic, semantic, preference or procedural.")] = None,
    tier: Annotated[str | None, typer.Option(help="sensory, working, short_term, episodic or long_term.")] = None,
    where: Where = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, typer.Option(help="The most to show.")] = 50,
    offset: Annotated[int, typer.Option(help="How many to skip.")] = 0,
    as_json: Json = False,
) -> None:
    """List memories, newest first."""
    with open_memory(store, user) as memory:
        filters = {"status": status, "kind": kind, "tier": tier, "since": since, "until": until}
        found = memory.list(where=parsed(where, "--where"), limit=limit + 1, offset=offset, **filters)
    views.print_memories(found[:limit], as_json=as_json)
    if len(found) > limit:
        terminal.say(f"There are more. Go on with --offset {offset + limit}.", style="dim", stderr=True)


def show(id: Id, user: User, store: Store = None, as_json: Json = False) -> None:
    """Show one memory in full, with its heat."""
    with open_memory(store, user) as memory:
        found, heat = memory.get(id), memory.heat(id)
    if as_json:
        return terminal.print_json(found.model_dump(mode="json") | {"heat": heat})
    fields = dict(found) | {"status": views.status(found), "sources": ", ".join(found.sources)}
    fields["metadata"] = terminal.to_json(found.metadata) if found.metadata else None
    fields |= {
        "heat": heat.value,
        "tier": heat.tier,
        "critical": heat.critical,
        "half-life (days)": heat.half_life_days,
    }
    return terminal.print_fields(fields.items())


def sentences(id: Id, user: User, store: Store = None, as_json: Json = False) -> None:
    """List the facts of one message, each with an id for `forget` and `correct`."""
    with open_memory(store, user) as memory:
        views.print_memories(memory.sentences(id), as_json=as_json)


def history(id: Id, user: User, store: Store = None, as_json: Json = False) -> None:
    """Show how a belief changed, oldest first."""
    with open_memory(store, user) as memory:
        views.print_memories(memory.history(id), as_json=as_json)


def explain(
    user: User,
    trace: Annotated[str | None, typer.Argument(help="A trace's id. By default, the latest.")] = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Explain a recorded decision in plain words, and for a recall print the text that the model got."""
    with open_memory(store, user) as memory:
        found = memory.explain(trace) if trace else next(iter(memory.traces(limit=1)), None)
    if as_json:
        return terminal.print_json(found)
    return terminal.say(str(found or "Nothing has been decided for this user yet."))


def lessons(user: User, store: Store = None, project: Project = None, as_json: Json = False) -> None:
    """List what has been learned about tools: lessons, then playbooks."""
    with open_memory(store, user, project=project) as memory:
        learned, playbooks = memory.lessons(), [playbook for playbook in memory.playbooks() if playbook.offered]
    if as_json:
        return terminal.print_json({"lessons": learned, "playbooks": playbooks})
    if learned:
        rows = ((each.seen, each.helped, "retired" if each.retired else each.confidence, each.text) for each in learned)
        terminal.print_table(("Seen", "Helped", "Confidence", "Lesson"), rows, wrap=("Lesson",))
    if playbooks:
        steps = ((each.successes, each.failures, "\n".join(each.steps)) for each in playbooks)
        terminal.print_table(("Worked", "Failed", "Playbook"), steps, wrap=("Playbook",))
    return None if learned or playbooks else terminal.say("Nothing has been learned about any tool yet.")


def triggers(
    user: User,
    store: Store = None,
    remove: Annotated[str | None, typer.Option(help="Delete the trigger with this id.")] = None,
    as_json: Json = False,
) -> None:
    """List the waiting triggers, and any firing that went wrong."""
    with open_memory(store, user) as memory:
        if remove:
            memory.remove_trigger(remove)
        waiting, firings = memory.triggers(), memory.firings()
    if as_json:
        return terminal.print_json({"triggers": waiting, "firings": firings})
    rows = [
        (
            each.id,
            each.when,
            each.at or each.memory_id or each.where,
            "; ".join(f"{a.do} {a.value or ''}" for a in each.actions),
        )
        for each in waiting
    ]
    for firing in (firing for firing in firings if firing.error):
        terminal.say(f"{firing.trigger_id} on {terminal.day(firing.at)}: {firing.error}", style="red")
    if not rows:
        return terminal.say("No triggers are waiting.")
    return terminal.print_table(("Id", "When", "Watches", "Does"), rows, wrap=("Watches", "Does"))


def parsed(text: str | None, option: str) -> Any:
    """Read an option that is JSON."""
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise typer.BadParameter(f"{option} must be JSON: {error}") from error
