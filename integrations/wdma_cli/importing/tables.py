"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from wdma_cli.importing.decoding import TextFile
from wdma_cli.importing.names import exchange_among, field_of, known_fields, plain
from wdma_cli.importing.rows import Rejected, Row, UnreadableRowError
from wdma_core import InvalidInputError

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEADER_WITHIN = 30
_LONGEST_CELL = 1 << 26
_LONGEST_NAME = 1000  # Each row repeats it in its metadata.
_GUARDED_FORMULA = re.compile(r"^'(?=\s*[=+\-@])")


@dataclass(frozen=True)
class Header:
    """The row that names the columns."""

    delimiter: str
    line: int
    names: tuple[str, ...]

    @property
    def known(self) -> int:
        """How many of its columns mean something."""
        return sum(field_of(name) is not None for name in self.names) or 2


def find_header(head: str, text_column: str | None) -> Header | None:
    """Find the delimiter and the row that, together, name the most columns, a text column among them."""
    csv.field_size_limit(_LONGEST_CELL)
    found = []
    for delimiter in DELIMITERS:
        # Line by line, so that a stray quote in a title cannot swallow the header.
        for number, line in enumerate(islice(io.StringIO(head), _HEADER_WITHIN), 1):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = tuple(cell.strip()[:_LONGEST_NAME] for cell in cells)
            if _has_text(names, text_column):
                found.append(Header(delimiter, number, names))
    return max(found, key=lambda header: (header.known, -header.line, len(header.names)), default=None)


def _has_text(names: tuple[str, ...], text_column: str | None) -> bool:
    spelled = {plain(name) for name in names}
    if text_column:
        return plain(text_column) in spelled
    return "text" in map(field_of, names) or exchange_among(names) is not None


def no_header(head: str, text_column: str | None) -> InvalidInputError:
    """Build the error for a table whose text column cannot be found."""
    wanted = repr(text_column) if text_column else "text, content or message"
    first = head.lstrip().partition("\n")[0][:80]
    return InvalidInputError(
        f"No column is named {wanted}; the first line is {first!r}. "
        "Add a header row, or name the column that holds the text with --text-column."
    )


def table_rows(file: TextFile, header: Header, text_column: str | None) -> Iterator[Row | Rejected]:
    """Read the rows under the header. Columns that mean nothing to WDMA become metadata."""
    columns = _columns(header.names, text_column)
    with file.open() as text:
        lines = _Lines(islice(text, header.line, None))
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
        start = header.line + 1
        for cells in reader:
            place, start = f"line {start}", header.line + reader.line_num + 1
            cells = [_GUARDED_FORMULA.sub("", cell.strip()) for cell in cells]
            if lines.ended:
                yield Rejected(place, "a quote opens here and never closes; nothing after it could be read")
            elif any(cells) and tuple(cells) != header.names and cells != ["```"]:
                try:
                    yield Row(place, _fields(columns, cells, header))
                except UnreadableRowError as error:
                    yield Rejected(place, str(error))


class _Lines:
    """Notices when the reader runs off the end inside a quoted cell, which it would not report."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.ended = False

    def __iter__(self) -> Iterator[str]:
        yield from self._lines
        self.ended = True


def _columns(names: tuple[str, ...], text_column: str | None) -> list[tuple[str, bool]]:
    """Give each column its name, and say whether it is a field. The others are metadata."""
    spelled = [plain(name) for name in names]
    if text_column:
        chosen = spelled.index(plain(text_column))
        texts = {chosen: "content"}
    elif pair := exchange_among(names):
        texts = {spelled.index(name): name for name in (*pair, "input") if name in spelled}
    else:
        texts = {known_fields({name: index for index, name in enumerate(names)})["text"]: "content"}
    return [
        (texts[index], True) if index in texts else (name, field_of(name) not in (None, "text") or key == "type")
        for index, (name, key) in enumerate(zip(names, spelled, strict=True))
    ]


def _fields(columns: list[tuple[str, bool]], cells: list[str], header: Header) -> dict[str, Any]:
    if any(cells[len(columns) :]):
        raise UnreadableRowError(
            f"it has {len(cells)} cells under {len(columns)} headers; "
            f"put quotes round text that holds {DELIMITERS[header.delimiter]}"
        )
    fields: dict[str, Any] = {"content": ""}
    metadata: dict[str, Any] = {}
    for (name, is_field), cell in zip(columns, cells, strict=False):
        if field_of(name) == "metadata":
            metadata |= _json_object(name, cell)
        elif is_field:
            fields[name] = cell or fields.get(name, "")
        elif name and cell:
            metadata[name] = cell
    by_name = {plain(name): cell for name, cell in fields.items()}
    if by_name.get("date") and by_name.get("time"):
        fields["at"] = f"{by_name['date']} {by_name['time']}"
    return {**fields, "metadata": metadata}


def _json_object(name: str, cell: str) -> dict[str, Any]:
    try:
        value = json.loads(cell or "{}")
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {name: cell}
