"""Connections to a ledger on a PostgreSQL server. They keep no state between transactions, as PgBouncer needs."""

import math
import time
from typing import Any, TypeVar

import psycopg
import sqlalchemy as sa
from psycopg.abc import PQGen

from wdma_core.errors import InvalidInputError

Result = TypeVar("Result")

BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# A writer must see what the writer before it committed while it waited for the owner's row.
BEGIN_WRITING = "BEGIN ISOLATION LEVEL READ COMMITTED"
_ENCODINGS = ("UTF8", "SQL_ASCII")  # the second stores whatever bytes it is given
_SHORT_SECONDS, _WARY_SECONDS = 2.0, 30.0


class _Patience:
    """How long to wait. After one timeout it is short for a while, so that a turn's calls do not each wait in full."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._wary_until = 0.0

    def seconds(self) -> float:
        return min(self._seconds, _SHORT_SECONDS) if time.monotonic() < self._wary_until else self._seconds

    def ran_out(self) -> None:
        if time.monotonic() >= self._wary_until:
            self._wary_until = time.monotonic() + _WARY_SECONDS


class _Connection(psycopg.Connection[Any]):
    """Gives up on a server that has frozen, which neither keepalives nor `statement_timeout` would notice."""

    patience: _Patience

    def wait(self, gen: PQGen[Result], *args: Any, **kwargs: Any) -> Result:
        return super().wait(self._in_time(gen), *args, **kwargs)

    def _in_time(self, steps: PQGen[Result]) -> PQGen[Result]:
        seconds, start = self.patience.seconds(), time.monotonic()
        try:
            wanted = next(steps)
            while (ready := (yield wanted)) or time.monotonic() - start < seconds:
                start = time.monotonic() if ready else start
                wanted = steps.send(ready)
        except StopIteration as done:
            result: Result = done.value
            return result
        self.patience.ran_out()
        self.close()
        raise psycopg.OperationalError(f"no answer in {seconds:g} seconds")


def engine(url: sa.URL, seconds: float) -> sa.Engine:
    """Return a pool whose connections leave it to the caller to begin a transaction."""
    patience = _Patience(seconds)

    def connect(_dialect: object, _record: object, args: list[Any], options: dict[str, Any]) -> _Connection:
        defaults: dict[str, Any] = {"connect_timeout": math.ceil(patience.seconds())}
        defaults |= {"target_session_attrs": "read-write"} if "," in options.get("host", "") else {}
        options = defaults | options | dict[str, Any](client_encoding="utf8", prepare_threshold=None)
        try:
            connection = _Connection.connect(*args, **options)
        except psycopg.errors.ConnectionTimeout:
            patience.ran_out()
            raise
        connection.patience = patience
        if (encoding := connection.info.parameter_status("server_encoding")) not in _ENCODINGS:
            connection.close()
            raise InvalidInputError(
                f"This database has the encoding {encoding}, which cannot hold every language. "
                "Make one with CREATE DATABASE ... ENCODING 'UTF8' TEMPLATE template0."
            )
        return connection

    made = sa.create_engine(
        url,
        isolation_level="AUTOCOMMIT",
        pool_pre_ping=True,
        max_overflow=25,
        pool_timeout=seconds,
        hide_parameters=True,
    )
    sa.event.listen(made, "do_connect", connect)
    return made
