"""What reaches the screen. Stored text is shown as text: never as markup, never as an escape code."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import typer
from rich import box
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

# Control codes but tab and newline, the marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def out() -> Console:
    """Return the console for results."""
    return Console(markup=False, emoji=False, highlight=False)


def err() -> Console:
    """Return the console for errors, warnings and progress, which a pipe does not get."""
    return Console(markup=False, emoji=False, highlight=False, stderr=True)


def plain(value: object, style: str = "") -> Text:
    """Wrap text from outside, spelling out any character that a terminal would obey."""
    text = str(value).replace("\r\n", "\n")
    return Text(_UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text), style=style)


def excerpt(text: str, length: int = 240, style: str = "") -> Text:
    """Shorten a text to fit a table's cell."""
    line = " ".join(text[: length * 4].split())
    return plain(line if len(line) <= length else line[: length - 1].rstrip() + "…", style)


def say(*parts: str | Text, style: str = "", stderr: bool = False) -> None:
    """Print one line, unwrapped, so that it can be searched and copied."""
    line = Text.assemble(*(part if isinstance(part, Text) else plain(part) for part in parts), style=style)
    (err() if stderr else out()).print(line, soft_wrap=True)


def to_json(value: object, *, indent: int | None = None) -> str:
    """Write results as JSON that is also safe on a terminal."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=_jsonable)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _jsonable(value: Any) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return value.isoformat() if isinstance(value, datetime) else str(value)


def print_json(value: object) -> None:
    """Print a result for a script, in UTF-8 whatever the locale."""
    typer.echo(to_json(value, indent=2).encode())


def print_table(headers: Iterable[str], rows: Iterable[Iterable[object]], *, wrap: Iterable[str] = ()) -> None:
    """Print rows under headers. Only the columns in `wrap` give way, so ids stay whole."""
    columns = (Column(name, no_wrap=name not in wrap, overflow="fold") for name in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(_cell, row))
    out().print(table)


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    """Print labelled values, leaving out the empty ones."""
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, value in fields:
        if value not in (None, ""):
            grid.add_row(plain(label), _cell(value))
    out().print(grid)


def _cell(value: object) -> RenderableType:
    if isinstance(value, Text):
        return value
    if isinstance(value, datetime):
        return Text(f"{value.astimezone(UTC):%Y-%m-%d %H:%M} UTC")
    if isinstance(value, float):
        return Text(f"{value:.2f}")
    if isinstance(value, bool):
        return Text("yes" if value else "no")
    return plain("" if value is None else f"{value:,}" if isinstance(value, int) else value)


def day(moment: datetime) -> str:
    """Write a date for a table."""
    return f"{moment.astimezone(UTC):%Y-%m-%d}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Write "1 memory" or "2,000 memories"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def progress_bar() -> Progress:
    """Build a bar that clears itself, and shows only where someone is watching."""
    console = err()
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    return Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show a spinner during work whose length is unknown."""
    with err().status(plain(label)):
        yield
