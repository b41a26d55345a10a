"""Connections and transactions, and all that differs between SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from wdma_core.errors import MissingExtraError, StorageError
from wdma_core.storage import forks
from wdma_core.storage.location import Location

_LOCK_SECONDS = 60
_CONNECT_SECONDS = 10
_SCHEMA_LOCK = 0x77646D61
_ADVICE = {
    "full": "Free some disk space",
    "disk i/o": "Check that the disk has room and is healthy",
    "readonly": "Make the folder and its files writable",
    "unable to open": "Check that the folder exists and is writable",
    "not a database": "The ledger is damaged or is some other file; restore a backup or pass another folder",
    "malformed": "The ledger is damaged; restore a backup",
    "locked": "Another process held the store for too long; try again",
    "connect": "Check that the server is up and that the URL is right",
}


class Database:
    """A pool of connections to one ledger."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.embedded = location.folder is not None
        self._engine = _sqlite(location.url) if self.embedded else _postgresql(location.url)
        self._writer = threading.RLock()
        self.closed = False
        forks.watch(self)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Yield a connection that writes nothing."""
        with self._connection() as connection:
            if self.embedded:
                connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Yield a transaction, which commits when the block ends well."""
        # Threads queue on a lock of our own, since SQLite's waits by sleeping.
        with forks.held_off(), self._writer if self.embedded else nullcontext(), self._connection() as connection:
            if self.embedded:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def changing_schema(self) -> Iterator[sa.Connection]:
        """Yield a transaction that no other process's migration can overlap."""
        with self.writing() as connection:
            if not self.embedded:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
            yield connection

    def empty_log(self) -> None:
        """Move SQLite's write-ahead log into the ledger and cut it, so that old pages are gone."""
        deadline = time.monotonic() + _LOCK_SECONDS
        with self._connection() as connection:
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                if time.monotonic() > deadline:
                    raise StorageError(
                        "The data is deleted, but a long read keeps its old pages in the write-ahead log. "
                        "They leave at the next upkeep."
                    )
                time.sleep(0.01)

    def vacuum(self) -> None:
        """Rewrite SQLite's file without its free space."""
        with forks.held_off(), self._writer, self._connection() as connection:
            connection.exec_driver_sql("VACUUM")

    def copy_to(self, file: Path) -> None:
        """Write a consistent copy of a SQLite ledger while others go on using it."""
        with self._connection() as connection, closing(sqlite3.connect(file)) as target:
            source: Any = connection.connection.driver_connection
            source.backup(target)

    def close(self) -> None:
        """Close every connection."""
        self.closed = True
        self._engine.dispose()

    def before_fork(self) -> None:
        """Close the idle connections; the barrier has seen to the busy ones."""
        self._engine.dispose()

    def after_fork_in_child(self) -> None:
        """Start with a lock that no vanished thread can hold."""
        self._writer = threading.RLock()

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        if self.closed:
            raise StorageError(f"The store at {self.location} is closed. Open it again with MemoryStore.open().")
        try:
            with forks.held_off(), self._engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            advice = next((advice for sign, advice in _ADVICE.items() if sign in cause.lower()), "Try again")
            raise StorageError(f"The store at {self.location} failed: {cause}. {advice}.") from error


def _sqlite(url: sa.URL) -> sa.Engine:
    arguments = {"isolation_level": None, "timeout": _LOCK_SECONDS, "check_same_thread": False}
    engine = sa.create_engine(url, connect_args=arguments, max_overflow=-1, pool_use_lifo=True, hide_parameters=True)
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # The first switch to WAL ignores the busy timeout when two processes make it together.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA secure_delete=ON")
    connection.execute("PRAGMA cache_size=-16000")


def _postgresql(url: sa.URL) -> sa.Engine:
    arguments = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_SECONDS}
    try:
        return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, max_overflow=25, hide_parameters=True)
    except ImportError as error:
        raise MissingExtraError.for_feature("A PostgreSQL store", "postgres") from error
