"""Tells what a path or URL holds, and picks its reader."""

import csv
import gzip
import lzma
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, cast

from wdma_cli.choices import Format
from wdma_cli.importing import claude_code, databases, json_files, prose, tables
from wdma_cli.importing.decoding import TextFile
from wdma_cli.importing.rows import Options, Rejected, Row, Source, not_understood
from wdma_core import InvalidInputError, NotFoundError

_SUFFIXES = {
    Format.JSON: (".json", ".jsonl", ".ndjson"),
    Format.CSV: (".csv", ".tsv", ".tab"),
    Format.TEXT: (".md", ".markdown"),
}
_EXPORTED_CHATS = re.compile(r"conversations(-\d+)?\.json")
_JSON_START = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*[{\[\"\]])")
_MARKUP_START = re.compile(r"\s*<(?:!doctype html|html[ >]|\?xml )", re.IGNORECASE)
_SESSION_LOG = "Claude Code session log"
_BINARY_SHARE = 0.05
_ENCODING_NAMES = {"utf-8-sig": "", "cp1252": ", Windows-1252"}


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading a source into an error that names it."""
    try:
        yield
    except UnicodeError as error:
        raise InvalidInputError(
            f"{name} is cut short or in another encoding. Name it with --encoding. ({error})"
        ) from error
    except (InvalidInputError, csv.Error) as error:
        raise InvalidInputError(f"{name} cannot be imported. {error}") from error
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise InvalidInputError(f"{name} is cut short or damaged. Download or copy it again. ({error})") from error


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
        return _archive(path, options, stack)
    if magic.startswith((b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise not_understood("It is a PDF or an office file. Save it as text or CSV first.")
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


def _archive(path: Path, options: Options, stack: ExitStack) -> Source:
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
        return _data_export({name: partial(archive.open, name) for name in archive.namelist()}, options)
    except InvalidInputError:
        raise
    except (RuntimeError, OSError, ValueError) as error:  # a password, an unknown method, or a damaged index
        raise InvalidInputError(f"The archive cannot be opened. Unpack it first. ({error})") from error


def _folder(path: Path, options: Options, stack: ExitStack) -> Source:
    if (path / databases.CHROMA_FILE).is_file():
        return databases.chroma_source(path, options, stack)
    if any(_EXPORTED_CHATS.fullmatch(file.name) for file in path.iterdir()):
        return _data_export({file.name: partial(_binary, file) for file in path.iterdir()}, options)
    if logs := dict(_session_logs(path, options)):
        return Source(f"{_SESSION_LOG}s", partial(claude_code.session_rows, partial(_joined, logs)))
    raise InvalidInputError(
        "This folder holds no Chroma store, data export or Claude Code logs. Import its files one by one."
    )


def _session_logs(folder: Path, options: Options) -> Iterator[tuple[str, claude_code.Rows]]:
    """Find the logs of one project or of all, oldest first, so that a row stays with the session that began it."""
    for path in sorted([*folder.glob("*.jsonl"), *folder.glob("*/*.jsonl")], key=lambda p: (p.stat().st_mtime, p)):
        name = str(path.relative_to(folder))
        with reading(name):
            file = TextFile.detect(name, partial(_binary, path), options.encoding)
            rows = partial(json_files.json_lines_rows, file)
            if claude_code.is_session_log(file.head(), rows):
                yield name, rows


def _joined(files: Mapping[str, claude_code.Rows]) -> Iterator[Row | Rejected]:
    """Read several files as one. A place then names its file."""
    for name, rows in files.items():
        yield from (replace(row, place=f"{name}, {row.place}") if len(files) > 1 else row for row in rows())


def _data_export(members: dict[str, Callable[[], IO[bytes]]], options: Options) -> Source:
    names = sorted(name for name in members if _EXPORTED_CHATS.fullmatch(PurePath(name).name))
    if not names:
        raise not_understood(
            "This archive has no conversations.json, so it is not a ChatGPT or Claude export. "
            "Unpack an archive first, and save a spreadsheet or document as CSV or text."
        )
    return Source("data export", partial(_joined, {name: _text(name, members[name], options).rows for name in names}))


def _text(name: str, open_bytes: Callable[[], IO[bytes]], options: Options) -> Source:
    file = TextFile.detect(name, open_bytes, options.encoding)
    head = file.head()
    if not head.strip():
        raise InvalidInputError("It is empty.")
    if head.count("\0") > len(head) * _BINARY_SHARE:
        raise not_understood("It is not text. If it is, name its encoding with --encoding.")
    encoding = _ENCODING_NAMES.get(file.encoding, f", {file.encoding.upper()}")
    match options.format or _format_of(name, head, options):
        case Format.JSON:
            return _json(file, head, encoding)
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


def _json(file: TextFile, head: str, encoding: str) -> Source:
    is_lines = json_files.is_json_lines(head)
    rows = partial(json_files.json_lines_rows if is_lines else json_files.json_rows, file)
    if claude_code.is_session_log(head, rows):
        return Source(f"{_SESSION_LOG}{encoding}", partial(claude_code.session_rows, rows))
    return Source(f"{'JSON Lines' if is_lines else 'JSON'}{encoding}", rows)


def _format_of(name: str, head: str, options: Options) -> Format:
    suffix = PurePath(name).suffix.lower()
    if by_suffix := next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None):
        return by_suffix
    if _JSON_START.match(head):
        return Format.JSON
    if _MARKUP_START.match(head):
        raise not_understood("It is HTML or XML. To store it as it is, pass --format text.")
    header = tables.find_header(head, options.text_column)
    is_table = options.text_column or (header and len(header.names) > 1 and header.known > 1)
    return Format.CSV if is_table else Format.TEXT
