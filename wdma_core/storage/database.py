"""Transactions on either database, each of which ends however its thread is interrupted."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from wdma_core.errors import MissingExtraError, StorageError
from wdma_core.policy.governance import TimeoutPolicy
from wdma_core.process.turns import Turns
from wdma_core.storage import forks, sqlite
from wdma_core.storage.location import Location
from wdma_core.storage.prepared import direct

logger = logging.getLogger(__name__)

_SCHEMA_LOCK = 0x77646D61
_PAUSE_SECONDS = 0.02
_ADVICE = {
    "full": "Free some disk space",
    "disk i/o": "Check that the disk has room and is healthy",
    "readonly": "Make the folder and its files writable",
    "read-only transaction": "This server is a standby; name the primary in the URL",
    "unable to open": "Check that the folder exists and is writable",
    "not a database": "The ledger is damaged or is some other file; restore a backup or pass another folder",
    "malformed": "The ledger is damaged; restore a backup",
    "no such table": "The ledger was emptied or removed; restore a backup",
    "locked": "Another process held the store for too long; try again",
    "no answer": "Check the server, or raise timeouts.database. A write that was being committed may have been kept",
    "connect": "Check that the server is up and that the URL is right",
}


class _Held(threading.local):
    """What this thread's transaction holds. Transactions never nest."""

    connection: sa.Connection | None = None
    driver: Any = None
    turn: "threading.RLock | None" = None


class Database:
    """A pool of connections to one ledger."""

    def __init__(self, location: Location, timeouts: TimeoutPolicy) -> None:
        self.location = location
        self.embedded = location.folder is not None
        self.closed = False
        self._lock_seconds = timeouts.lock
        if self.embedded:
            self._engine = sqlite.engine(location.url, timeouts.lock)
            self._begin_reading, self._begin_writing = sqlite.BEGIN_READING, sqlite.BEGIN_WRITING
        else:
            try:
                from wdma_core.storage import postgresql
            except ImportError as error:
                raise MissingExtraError.for_feature("A PostgreSQL store", "postgres") from error
            self._engine = postgresql.engine(location.url, timeouts.database)
            self._begin_reading, self._begin_writing = postgresql.BEGIN_READING, postgresql.BEGIN_WRITING
        self.after_fork_in_child()
        forks.watch(self)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Yield one snapshot of the ledger."""
        with self._connection() as connection:
            driver = direct(connection)
            (driver.execute if driver else connection.exec_driver_sql)(self._begin_reading)
            yield connection

    @contextmanager
    def writing(self, owner: str = "") -> Iterator[sa.Connection]:
        """Yield a transaction, which commits when the block ends well."""
        with self._connection(queue="" if self.embedded else owner) as connection:
            connection.exec_driver_sql(self._begin_writing)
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
        deadline = time.monotonic() + self._lock_seconds
        while time.monotonic() < deadline:
            with self._connection(queue="") as connection:
                if sqlite.try_to_empty_log(connection, self._lock_seconds):
                    return
            time.sleep(_PAUSE_SECONDS)
        raise StorageError(
            "The data is deleted, but a long read keeps its old pages in the write-ahead log. "
            "They leave at the next upkeep."
        )

    def vacuum(self) -> None:
        """Rewrite SQLite's file without its free space."""
        with self._connection(queue="") as connection:
            connection.exec_driver_sql("VACUUM")

    def copy_to(self, file: Path) -> None:
        """Write a consistent copy of a SQLite ledger while others go on using it."""
        with self._connection() as connection, closing(sqlite3.connect(file)) as target:
            source: Any = connection.connection.driver_connection
            target.execute("PRAGMA fullfsync=ON")
            source.backup(target)

    def let_go(self) -> None:
        """End this thread's transaction. Ctrl-C can skip any one clean-up, so this may be called again and again."""
        held = self._held
        try:
            # The driver comes first, since an interrupt can leave SQLAlchemy unsure what it has done.
            if held.driver is not None:
                _or_lost(held.driver.rollback)
            held.driver = None
            if held.connection is not None:
                _or_lost(held.connection.close)
            held.connection = None
        finally:
            if held.turn is not None:
                with suppress(RuntimeError):  # its turn had not come
                    held.turn.release()
            held.turn = None

    def close(self) -> None:
        """Close every connection."""
        self.closed = True
        self.let_go()
        self._engine.dispose()

    def before_fork(self) -> None:
        """Close the idle connections; the barrier has seen to the busy ones."""
        self._engine.dispose()

    def after_fork_in_child(self) -> None:
        """Start with locks that no vanished thread can hold."""
        self._held, self._turns = _Held(), Turns()

    @contextmanager
    def _connection(self, queue: str | None = None) -> Iterator[sa.Connection]:
        if self.closed:
            raise StorageError(f"The store at {self.location} is closed. Open it again with MemoryStore.open().")
        self.let_go()
        held, connection = self._held, None
        with forks.held_off():
            try:
                if queue is not None:
                    self._wait_in(queue)
                connection = held.connection = self._engine.connect()
                held.driver = connection.connection.driver_connection
                yield connection
            except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
                cause = str(getattr(error, "orig", error)).partition("\n")[0]
                advice = next((advice for sign, advice in _ADVICE.items() if sign in cause.lower()), "Try again")
                raise StorageError(f"The store at {self.location} failed: {cause}. {advice}.") from error
            finally:
                if held.connection is connection:  # or else this block was abandoned, and is only now collected
                    self.let_go()

    def _wait_in(self, queue: str) -> None:
        """Writers queue here, since SQLite's lock waits by sleeping and PostgreSQL's takes up a connection."""
        turn = self._held.turn = self._turns.lock(queue)
        if not turn.acquire(timeout=self._lock_seconds):
            raise StorageError(
                f"The store at {self.location} was locked for {self._lock_seconds:g} seconds. Try again."
            )


def _or_lost(end: Callable[[], object]) -> None:
    try:
        end()
    except Exception as error:  # noqa: BLE001 - each driver has its own errors
        logger.debug("A connection was lost (%s), and its transaction with it.", type(error).__name__)
