"""Connections to a ledger in a file."""

import sqlite3
import time
from functools import partial
from typing import Any
from weakref import WeakSet

import sqlalchemy as sa

BEGIN_READING, BEGIN_WRITING = "BEGIN", "BEGIN IMMEDIATE"
_PRAGMAS = (
    "synchronous=FULL",
    "fullfsync=ON",  # on macOS a plain fsync leaves the write in the drive's cache
    "secure_delete=ON",
    "cache_size=-16000",
)


class _Connection(sqlite3.Connection):
    """Ends its half-read statements with its transaction. One that a traceback keeps alive would keep its lock."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def cursor(self, *args: Any) -> Any:
        cursor = super().cursor(*args)
        self._cursors.add(cursor)
        return cursor

    def rollback(self) -> None:
        self._close_cursors()
        super().rollback()

    def close(self) -> None:
        self._close_cursors()
        super().close()

    def _close_cursors(self) -> None:
        while self._cursors:
            self._cursors.pop().close()


def engine(url: sa.URL, lock_seconds: float) -> sa.Engine:
    """Return a pool whose connections leave it to the caller to begin a transaction."""
    arguments = {"isolation_level": None, "timeout": lock_seconds, "check_same_thread": False, "factory": _Connection}
    made = sa.create_engine(url, connect_args=arguments, max_overflow=-1, pool_use_lifo=True, hide_parameters=True)
    sa.event.listen(made, "connect", partial(_configure, lock_seconds))
    return made


def try_to_empty_log(connection: sa.Connection, lock_seconds: float) -> bool:
    """Move the write-ahead log into the ledger and cut it, unless somebody is using it."""
    # A checkpoint that waits for a reader keeps every writer waiting too.
    try:
        connection.exec_driver_sql("PRAGMA busy_timeout=20")
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
    finally:
        if not connection.invalidated:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={int(lock_seconds * 1000)}")


def _configure(lock_seconds: float, connection: sqlite3.Connection, _record: object) -> None:
    deadline = time.monotonic() + lock_seconds
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # The first switch to WAL ignores the busy timeout when two processes make it together.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
