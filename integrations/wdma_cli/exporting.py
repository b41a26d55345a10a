"""Memories as a spreadsheet, and training records as fine-tuning tools read them."""

import csv
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from wdma_cli import terminal
from wdma_cli.choices import TrainingShape

if TYPE_CHECKING:
    from wdma_core import Memory

_COLUMNS = (
    "id",
    "at",
    "source",
    "origin",
    "speaker",
    "session",
    "kind",
    "status",
    "confidence",
    "text",
    "metadata",
    "in_reply_to",
    "voice",
)
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_EVERYTHING = 10_000_000
_SHAPES = {TrainingShape.CHAT: ("messages",), TrainingShape.PAIRS: ("prompt", "chosen", "rejected")}


def write_csv(memory: "Memory", stream: IO[str]) -> None:
    """Write a row for each memory, oldest first, with a byte order mark so that spreadsheets read it as UTF-8."""
    stream.write("\ufeff")
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for each in reversed(memory.list(limit=_EVERYTHING)):
        fields = each.model_dump(mode="json") | {"metadata": terminal.to_json(each.metadata) if each.metadata else None}
        fields["in_reply_to"] = each.question
        writer.writerow(_inert(fields[column]) for column in _COLUMNS)


def training_lines(memory: "Memory", tier: str | None, shape: TrainingShape | None) -> Iterator[dict[str, Any]]:
    """Yield the records that have a shape for training. Rules and outcomes have none, and come only by their tier."""
    for record in memory.training_records(tier.upper() if tier else None):
        fitting = [keys for name, keys in _SHAPES.items() if shape in (None, name) and keys[0] in record.data]
        if fitting:
            yield {key: record.data[key] for key in fitting[0]}
        elif tier and not shape:
            yield {"text": record.text, **record.data}


def _inert(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = terminal.plain("" if value is None else value).plain
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith("\t") else text
