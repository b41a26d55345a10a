"""Chat history in SQL, as LangChain and LlamaIndex keep it, and Chroma collections. Nothing is written to either."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import sqlalchemy as sql

from wdma_cli.importing.names import field_of
from wdma_cli.importing.rows import Options, Rejected, Row, Source
from wdma_core import InvalidInputError, MissingExtraError

if TYPE_CHECKING:
    from chromadb.api.models.Collection import Collection

CHROMA_FILE = "chroma.sqlite3"
_PAGE = 500
# The columns for the session and the message, by the library that writes them.
_HISTORIES = {"LangChain": ("session_id", "message"), "LlamaIndex": ("key", "data")}


def sql_source(location: Path | str, options: Options, stack: ExitStack) -> Source:
    """Find the table of chat history in a SQLite file or at a database URL."""
    with _readable():
        engine = _engine(location)
        stack.callback(engine.dispose)
        schema = sql.MetaData()
        schema.reflect(engine)
    libraries = {
        name: library
        for name, table in schema.tables.items()
        for library, columns in _HISTORIES.items()
        if {"id", *columns} <= set(table.columns.keys())
    }
    name = _choose("table of LangChain or LlamaIndex chat history", list(libraries), options.table, "--table")
    rows = partial(_history_rows, engine, schema.tables[name], *_HISTORIES[libraries[name]])
    return Source(f"{libraries[name]} chat history in table {name}", rows)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except sql.exc.SQLAlchemyError as error:
        raise InvalidInputError(f"The database cannot be read: {getattr(error, 'orig', error)}") from error


def _engine(location: Path | str) -> sql.Engine:
    url = sql.URL.create("sqlite", database=str(location)) if isinstance(location, Path) else sql.make_url(location)
    if url.get_backend_name() == "sqlite":
        return sql.create_engine("sqlite://", creator=partial(_read_only, Path(url.database or "")))
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise InvalidInputError("Only SQLite and PostgreSQL databases can be read. Export the messages as JSON or CSV.")
    try:
        return sql.create_engine(url.set(drivername="postgresql+psycopg"))
    except ImportError:
        raise MissingExtraError.for_feature("Reading PostgreSQL", "postgres") from None


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def _history_rows(engine: sql.Engine, table: sql.Table, session: str, message: str) -> Iterator[Row | Rejected]:
    times = [column.name for column in table.columns if field_of(column.name) == "at"]
    # As text, since SQLite does not hold a column to its type.
    query = sql.select(*(sql.cast(table.c[name], sql.Text) for name in ("id", session, message, *times[:1])))
    with _readable(), engine.connect().execution_options(yield_per=_PAGE) as connection:
        for key, name, text, *at in connection.execute(query.order_by(table.c[session], table.c.id)):
            try:
                fields = {"message": json.loads(text), "at": at[0] if at else None, "message_id": key}
            except (TypeError, ValueError, RecursionError):
                yield Rejected(f"row {key}", "its message is not JSON")
            else:
                yield Row(f"row {key}", fields, {"session": name})


def chroma_source(folder: Path, options: Options, stack: ExitStack) -> Source:
    """Open a copy of the collection's records: a second client on a live Chroma folder can corrupt it."""
    import chromadb

    scratch = Path(stack.enter_context(TemporaryDirectory()))
    try:
        with closing(_read_only(folder / CHROMA_FILE)) as live, closing(sqlite3.connect(scratch / CHROMA_FILE)) as copy:
            live.backup(copy)
        client = chromadb.PersistentClient(scratch, chromadb.config.Settings(anonymized_telemetry=False))
        stack.callback(client.close)  # type: ignore[attr-defined]
        names = sorted(collection.name for collection in client.list_collections())
    except (sqlite3.Error, chromadb.errors.ChromaError) as error:
        raise InvalidInputError(f"Chroma cannot read it: {error}") from error
    name = _choose("collection", names, options.table, "--table")
    collection = client.get_collection(name, embedding_function=None)
    return Source(f"Chroma collection {name}", partial(_chroma_rows, collection, options.source))


def _chroma_rows(collection: "Collection", source: str | None) -> Iterator[Row]:
    for offset in range(0, collection.count(), _PAGE):
        page = collection.get(limit=_PAGE, offset=offset, include=["documents", "metadatas"])
        for key, text, metadata in zip(page["ids"], page["documents"] or [], page["metadatas"] or [], strict=True):
            yield Row(f"id {key}", {**_chroma_fields(text, dict(metadata or {}), collection.name, source), "id": key})


def _chroma_fields(text: str | None, metadata: dict[str, Any], collection: str, source: str | None) -> dict[str, Any]:
    lifted = {name: value for name, value in metadata.items() if field_of(name) in ("at", "owner", "session")}
    if text is None and "data" in metadata:  # mem0 keeps a memory's text here.
        internal = {"data", "hash", "text_lemmatized", "role", *lifted}
        own = {name: value for name, value in metadata.items() if name not in internal}
        return {**lifted, "content": metadata["data"], "role": metadata.get("role"), "metadata": own}
    own = {name: value for name, value in metadata.items() if not name.startswith("_node_")}
    origin = metadata.get("source") or metadata.get("file_name") or collection
    return {**lifted, "content": text, "source": source or "document", "origin": origin, "metadata": own}


def _choose(what: str, names: Sequence[str], wanted: str | None, flag: str) -> str:
    if wanted is not None and wanted in names:
        return wanted
    if not names:
        raise InvalidInputError(f"It holds no {what}.")
    if wanted is None and len(names) == 1:
        return names[0]
    problem = f"It holds no {what} named {wanted!r}" if wanted else f"It holds more than one {what}"
    raise InvalidInputError(f"{problem}. Choose with {flag}: {', '.join(names)}.")
