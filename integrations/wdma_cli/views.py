"""Memories and contexts as people read them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from wdma_cli import terminal

if TYPE_CHECKING:
    from wdma_core import Context, StoredMemory

_COLOURS = {"current": "green", "disputed": "yellow", "quarantined": "red", "revoked": "red"}


def status(memory: "StoredMemory") -> Text:
    """Colour a memory's status."""
    return terminal.plain(memory.status, _COLOURS.get(memory.status, "dim"))


def author(memory: "StoredMemory") -> str:
    """Name who said it."""
    return f"{memory.source} ({name[:24]})" if (name := memory.origin or memory.speaker) else memory.source


def statement(memory: "StoredMemory") -> str:
    """Return a memory's text after the question that it answers, if any."""
    return f"{memory.question} → {memory.text}" if memory.question else memory.text


def print_memories(memories: Sequence["StoredMemory"], *, as_json: bool, if_none: str = "No memories.") -> None:
    """Print a table of memories."""
    if as_json:
        terminal.print_json(memories)
    elif memories:
        rows = (
            (each.id, terminal.day(each.at), author(each), status(each), terminal.excerpt(statement(each)))
            for each in memories
        )
        terminal.print_table(("Id", "Said", "By", "Status", "Text"), rows, wrap=("By", "Text"))
    else:
        terminal.say(if_none)


def print_withheld(context: "Context") -> None:
    """Print what the gate kept out, and why."""
    for item in context.withheld:
        terminal.say(terminal.plain(f"Withheld ({item.decision}): ", "yellow"), terminal.excerpt(statement(item)))
        terminal.say("  ", " ".join(item.reasons), style="dim")
