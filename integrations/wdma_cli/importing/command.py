"""Run an import and tell how it went."""

import csv
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from wdma_cli import options as shared
from wdma_cli import terminal
from wdma_cli.importing.plan import Plan
from wdma_cli.importing.rows import Options, Rejected
from wdma_cli.importing.run import Tally, import_messages
from wdma_cli.importing.sources import open_source
from wdma_core import InvalidInputError, MemoryStore, Policy

Target = tuple[str | None, str, str | None, str | None]
"""The store, user, agent and project."""

_OUR_EXPORT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"wdma_export"')
_MOST_IN_JSON = 1000
_WORTH_INDEXING = 2000
_INTERRUPTED = 130
_NOBODY = "dry run"


def run_import(file: str, options: Options, target: Target | None, *, as_json: bool) -> int:
    """Import into `target`, or with None only check. Return how many rows were rejected."""
    if _is_our_export(Path(file)):
        _load(Path(file), options, target, as_json=as_json)
        return 0
    tally, rejected = Tally(), list[Rejected]()

    def reject(row: Rejected) -> None:
        terminal.say(f"Rejected {row.place}: {row.cause}", style="yellow", stderr=True)
        rejected.extend([row][: _MOST_IN_JSON - len(rejected)])

    with ExitStack() as stack:
        plan = _surveyed(file, options, stack)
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
        terminal.print_json(summary | {"rejected": tally.rejected, "rejections": list(map(vars, rejected))})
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


def _surveyed(file: str, options: Options, stack: ExitStack) -> Plan:
    name = "The database" if "://" in file else file  # a URL may hold a password
    try:
        with terminal.working("Reading"):
            return Plan.survey(open_source(file, options, stack), options)
    except UnicodeError as error:
        raise InvalidInputError(
            f"{name} is cut short or in another encoding. Name it with --encoding. ({error})"
        ) from error
    except (InvalidInputError, zipfile.BadZipFile, csv.Error, EOFError) as error:
        raise InvalidInputError(f"{name} cannot be imported. {error}") from error


def _print_summary(plan: Plan, tally: Tally, *, is_dry: bool) -> None:
    terminal.say(f"Read {terminal.counted(tally.read, 'message')} ({plan.source.description}).")
    for reason, count in [*tally.outcomes.most_common(), *[("Rejected.", tally.rejected)] * bool(tally.rejected)]:
        terminal.say(f"{count:>9,}  {reason}")
    if is_dry:
        terminal.say("This was a dry run, and nothing was stored.")
    elif tally.read >= _WORTH_INDEXING:
        terminal.say(
            "It can all be recalled now. Upkeep will index it, which `wdma maintain` does at once.", style="dim"
        )


def _is_our_export(path: Path) -> bool:
    if "://" in str(path) or not path.is_file():
        return False
    with path.open("rb") as stream:
        return _OUR_EXPORT.match(stream.read(64)) is not None


def _load(path: Path, options: Options, target: Target | None, *, as_json: bool) -> None:
    if options != Options() or (target and any(target[2:])):
        raise InvalidInputError(f"{path} is a WDMA export, which is loaded whole. Pass only --user and --store.")
    try:
        export = json.loads(path.read_bytes())
    except ValueError as error:
        raise InvalidInputError(f"{path} is a WDMA export, but it is cut short or damaged: {error}") from error
    opened = shared.open_store(target[0], create=True) if target else _scratch_store(keeps=True)
    with opened as store, terminal.working("Loading" if target else "Checking"):
        count = store.memory(target[1] if target else _NOBODY).load(export)
    if as_json:
        terminal.print_json({"format": "a WDMA export", "loaded": count if target else 0})
    else:
        counted = terminal.counted(count, "new memory", "new memories")
        terminal.say(f"{'Loaded' if target else 'A real run would load up to'} {counted} from a WDMA export.")
