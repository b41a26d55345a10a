"""Run an import and tell how it went."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

import typer

from wdma_cli import options as shared
from wdma_cli import terminal
from wdma_cli.importing.decoding import TextFile
from wdma_cli.importing.json_files import OurExportError
from wdma_cli.importing.plan import Plan
from wdma_cli.importing.rows import Options, Rejected
from wdma_cli.importing.run import Tally, import_messages
from wdma_cli.importing.sources import open_source, reading
from wdma_core import InvalidInputError, MemoryStore, Policy

Target = tuple[str | None, str, str | None, str | None]
"""The store, user, agent and project."""

_MOST_IN_JSON = 1000
_WORTH_INDEXING = 2000
_INTERRUPTED = 130
_NOBODY = "dry run"


def run_import(file: str, options: Options, target: Target | None, *, as_json: bool) -> int:
    """Import into `target`, or with None only check. Return how many rows were rejected."""
    tally, rejected = Tally(), list[Rejected]()

    def reject(row: Rejected) -> None:
        terminal.say(f"Rejected {row.place}: {row.cause}", style="yellow", stderr=True)
        rejected.extend([row][: _MOST_IN_JSON - len(rejected)])

    with ExitStack() as stack:
        with terminal.working("Reading"):
            plan = surveyed(file, options, stack)
        if isinstance(plan, TextFile):
            _load(file, plan, options, target, as_json=as_json)
            return 0
        if target:
            store = stack.enter_context(shared.open_store(target[0], create=True, upkeep=False))
            zone = shared.shared.get("timezone") if options.timezone.upper() == "UTC" else options.timezone
            memory = store.memory(target[1], agent=target[2], project=target[3], timezone=zone)
        else:
            memory = stack.enter_context(_scratch_store(keeps=False)).memory(_NOBODY)
        try:
            with terminal.progress_bar() as bar:
                task = bar.add_task("Importing" if target else "Checking", total=plan.total)
                for _ in import_messages(plan, memory, tally, reject):
                    bar.update(task, completed=tally.read)
        except KeyboardInterrupt:
            terminal.say(
                f"Stopped after {tally.read:,} of {plan.total:,}. Run the same command to resume.", stderr=True
            )
            raise typer.Exit(_INTERRUPTED) from None
    if not target:
        tally.outcomes.clear()
    if as_json:
        summary = {"format": plan.source.description, "read": tally.read, "outcomes": tally.outcomes}
        summary |= {"left_out": {why.name.lower(): count for why, count in plan.left_out.items()}}
        rejections = [{"place": row.place, "cause": row.cause} for row in rejected]
        terminal.print_json(summary | {"rejected": tally.rejected, "rejections": rejections})
    else:
        _print_summary(plan, tally, is_dry=target is None)
    return tally.rejected


@contextmanager
def _scratch_store(*, keeps: bool) -> Iterator[MemoryStore]:
    """A dry run puts everything through the core's own checks, in a store that needs no model and is thrown away."""
    policy = Policy(privacy={"require_consent": not keeps}, upkeep={"background": False})
    with TemporaryDirectory() as folder, MemoryStore.open(folder, policy=policy, embedder=_no_meaning) as store:
        yield store


def _no_meaning(texts: Sequence[str]) -> list[list[float]]:
    return [[1.0, 0.0]] * len(texts)


def surveyed(file: str, options: Options, stack: ExitStack) -> Plan | TextFile:
    """Read a source once. Return the plan for it or, if it is a WDMA export, its text."""
    with reading("The database" if "://" in file else file):  # a URL may hold a password
        try:
            return Plan.survey(open_source(file, options, stack), options)
        except OurExportError as found:
            return found.file


def _print_summary(plan: Plan, tally: Tally, *, is_dry: bool) -> None:
    terminal.say(f"Read {terminal.counted(tally.read, 'message')} ({plan.source.description}).")
    for reason, count in [*tally.outcomes.most_common(), *[("Rejected.", tally.rejected)] * bool(tally.rejected)]:
        terminal.say(f"{count:>9,}  {reason}")
    if plan.left_out:
        terminal.say("Left out:")
    for why, count in plan.left_out.most_common():
        terminal.say(f"{count:>9,}  {why.value}")
    if is_dry:
        terminal.say("This was a dry run, and nothing was stored.")
    elif tally.read >= _WORTH_INDEXING:
        terminal.say(
            "It can all be recalled now. Upkeep will index it, which `wdma maintain` does at once.", style="dim"
        )


def _load(name: str, file: TextFile, options: Options, target: Target | None, *, as_json: bool) -> None:
    if replace(options, encoding=None) != Options() or (target and any(target[2:])):
        raise InvalidInputError(f"{name} is a WDMA export, which is loaded whole. Pass only --user and --store.")
    with reading(name), file.open() as text:
        content = text.read()
    try:
        export = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{name} is a WDMA export, but it is cut short or damaged: {error}") from error
    opened = shared.open_store(target[0], create=True) if target else _scratch_store(keeps=True)
    with opened as store, terminal.working("Loading" if target else "Checking"):
        count = store.memory(target[1] if target else _NOBODY).load(export)
    if as_json:
        terminal.print_json({"format": "a WDMA export", "loaded": count if target else 0})
    else:
        counted = terminal.counted(count, "new memory", "new memories")
        terminal.say(f"{'Loaded' if target else 'A real run would load up to'} {counted} from a WDMA export.")
