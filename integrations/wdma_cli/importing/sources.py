"""Tells what a path or URL holds, and picks its reader."""

import gzip
import re
import shutil
import sys
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, cast

from wdma_cli.choices import Format
from wdma_cli.importing import databases, json_files, prose, tables
from wdma_cli.importing.decoding import TextFile
from wdma_cli.importing.rows import Options, Source
from wdma_core import InvalidInputError, NotFoundError

_SUFFIXES = {
    Format.JSON: (".json", ".jsonl", ".ndjson"),
    Format.CSV: (".csv", ".tsv", ".tab"),
    Format.TEXT: (".md", ".markdown"),
}
_EXPORTED_CHATS = re.compile(r"conversations(-\d+)?\.json")
_JSON_START = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*[{\[\"\]])")
_BINARY_SHARE = 0.05
_ENCODING_NAMES = {"utf-8-sig": "", "cp1252": ", Windows-1252"}


def open_source(location: str, options: Options, stack: ExitStack) -> Source:
    """Open a file, an export's archive or folder, a database, or "-" for standard input."""
    if "://" in location:
        return databases.sql_source(location, options, stack)
    path = Path(location).expanduser()
    if path.is_dir():
        return _folder(path, options, stack)
    if location != "-" and not path.exists():
        raise NotFoundError(f"There is no file {location}. Check the path.")
    if not path.is_file():
        path = _saved_stream(location, stack)
    with path.open("rb") as stream:
        magic = stream.read(16)
    if magic.startswith(b"SQLite format 3"):
        if path.name == databases.CHROMA_FILE:
            return databases.chroma_source(path.parent, options, stack)
        return databases.sql_source(path, options, stack)
    if magic.startswith(b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(path))
        return _data_export({name: partial(archive.open, name) for name in archive.namelist()}, options)
    if magic.startswith((b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise InvalidInputError("PDF and office files cannot be read. Save it as text or CSV first.")
    if magic.startswith(b"\x1f\x8b"):
        return _text(path.stem, lambda: cast("IO[bytes]", gzip.open(path)), options)
    return _text(path.name, partial(_binary, path), options)


def _binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _saved_stream(location: str, stack: ExitStack) -> Path:
    """Keep what a pipe delivers, since a source is read twice."""
    stream = sys.stdin.buffer if location == "-" else stack.enter_context(Path(location).open("rb"))  # noqa: SIM115
    path = Path(stack.enter_context(TemporaryDirectory())) / "stdin"
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def _folder(path: Path, options: Options, stack: ExitStack) -> Source:
    if (path / databases.CHROMA_FILE).is_file():
        return databases.chroma_source(path, options, stack)
    if not any(_EXPORTED_CHATS.fullmatch(file.name) for file in path.iterdir()):
        raise InvalidInputError("This folder is neither a Chroma store nor a data export. Import its files one by one.")
    return _data_export({file.name: partial(_binary, file) for file in path.iterdir()}, options)


def _data_export(members: dict[str, Callable[[], IO[bytes]]], options: Options) -> Source:
    names = sorted(name for name in members if _EXPORTED_CHATS.fullmatch(PurePath(name).name))
    if not names:
        raise InvalidInputError(
            "This archive has no conversations.json, so it is not a ChatGPT or Claude export. "
            "Unpack an archive first, and save a spreadsheet or document as CSV or text."
        )
    parts = [_text(name, members[name], options) for name in names]
    return Source("data export", lambda: chain.from_iterable(part.rows() for part in parts))


def _text(name: str, open_bytes: Callable[[], IO[bytes]], options: Options) -> Source:
    file = TextFile.detect(name, open_bytes, options.encoding)
    head = file.head()
    if not head.strip():
        raise InvalidInputError("It is empty.")
    if head.count("\0") > len(head) * _BINARY_SHARE:
        raise InvalidInputError("It is not text. If it is, name its encoding with --encoding.")
    encoding = _ENCODING_NAMES.get(file.encoding, f", {file.encoding.upper()}")
    match options.format or _format_of(name, head, options):
        case Format.JSON if json_files.is_json_lines(head):
            return Source(f"JSON Lines{encoding}", partial(json_files.json_lines_rows, file))
        case Format.JSON:
            return Source(f"JSON{encoding}", partial(json_files.json_rows, file))
        case Format.CSV:
            if (header := tables.find_header(head, options.text_column)) is None:
                raise tables.no_header(head, options.text_column)
            rows = partial(tables.table_rows, file, header, options.text_column)
            below = f", header on line {header.line}" if header.line > 1 else ""
            return Source(f"table with {tables.DELIMITERS[header.delimiter]}{below}{encoding}", rows)
        case _ if prose.is_chat(head) and options.source in (None, "user"):
            return Source(f"chat as text{encoding}", partial(prose.chat_rows, file))
        case _:
            return Source(f"document{encoding}", partial(prose.document_rows, file, options.source))


def _format_of(name: str, head: str, options: Options) -> Format:
    suffix = PurePath(name).suffix.lower()
    if by_suffix := next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None):
        return by_suffix
    if _JSON_START.match(head):
        return Format.JSON
    header = tables.find_header(head, options.text_column)
    is_table = options.text_column or (header and len(header.names) > 1 and header.known > 1)
    return Format.CSV if is_table else Format.TEXT
