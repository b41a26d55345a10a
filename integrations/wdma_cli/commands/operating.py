"""Commands for whoever runs the store."""

import json
from pathlib import Path
from typing import Annotated

import typer

from wdma_cli import options, terminal
from wdma_cli.options import PROBLEMS_FOUND, Json, Store, Yes, open_store


def stats(store: Store = None, as_json: Json = False) -> None:
    """Show how much the store holds."""
    with open_store(store) as opened:
        found = opened.stats()
    if as_json:
        return terminal.print_json(found)
    size = found.size_bytes and f"{found.size_bytes / 1e6:,.1f} MB"
    return terminal.print_fields([*((name, value) for name, value in found if name != "size_bytes"), ("size", size)])


def maintain(store: Store = None, as_json: Json = False) -> None:
    """Run all pending upkeep now."""
    with open_store(store) as opened, terminal.working("Running upkeep"):
        report = opened.maintain()
    if as_json:
        terminal.print_json(report)
    else:
        terminal.print_fields(
            (name.replace("_", " "), count) for name, count in {"owners": report.owners, **report.done}.items()
        )
    _end_with(report.problems)


def verify(
    store: Store = None,
    heads: Annotated[Path | None, typer.Option(help="Also check against the heads saved in this file.")] = None,
    save_heads: Annotated[
        Path | None, typer.Option(help="Save the heads, to prove later that no tail was cut.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check that no trace was edited, removed or reordered."""
    try:
        earlier = json.loads(heads.read_bytes()) if heads else None
    except ValueError as error:
        raise typer.BadParameter(f"{heads} is not a file that --save-heads wrote: {error}") from error
    with open_store(store) as opened, terminal.working("Verifying"):
        result = opened.verify(earlier)
    if save_heads and result.ok:
        save_heads.write_text(json.dumps(result.heads))
    if as_json:
        terminal.print_json(result)
    elif result.ok:
        terminal.say(f"Verified {terminal.counted(result.traces, 'trace')}.")
    _end_with([str(fault) for fault in result.faults])


def backup(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], store: Store = None, as_json: Json = False
) -> None:
    """Copy the store while it is in use. The copy is itself a store."""
    with open_store(store) as opened, terminal.working("Copying"):
        written = opened.backup(folder)
    return terminal.print_json({"backup": written}) if as_json else terminal.say(f"Backed up to {written}.")


def reindex(
    store: Store = None,
    embedder: Annotated[str | None, typer.Option(help=f"{options.EMBEDDER_HELP} By default, MiniLM.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Embed everything afresh, with another embedder if one is named. Run it again to resume."""
    from wdma_core import MemoryStore

    options.confirm("Nothing else may use the store until this has finished. Go on?", yes)
    with terminal.progress_bar() as bar:
        task = bar.add_task("Embedding", total=None)
        count = MemoryStore.reindex(
            options.location(store), embedder=options.embedder(embedder), progress=lambda n: bar.advance(task, n)
        )
    return (
        terminal.print_json({"embedded": count})
        if as_json
        else terminal.say(f"Embedded {terminal.counted(count, 'text')}.")
    )


def doctor(store: Store = None, as_json: Json = False) -> None:
    """Check the installation, and the store if one is named."""
    from wdma_cli.doctor import examine

    with terminal.working("Checking"):
        findings = list(examine(store or options.shared.get("store")))
    if as_json:
        terminal.print_json([finding._asdict() for finding in findings])
    else:
        rows = (
            (each.name, terminal.plain("ok", "green") if each.ok else terminal.plain("failed", "red"), each.detail)
            for each in findings
        )
        terminal.print_table(("Check", "Result", "Detail"), rows, wrap=("Detail",))
    if not all(finding.ok for finding in findings):
        raise typer.Exit(PROBLEMS_FOUND)


def _end_with(problems: list[str]) -> None:
    for problem in problems:
        terminal.say(problem, style="red", stderr=True)
    if problems:
        raise typer.Exit(PROBLEMS_FOUND)
