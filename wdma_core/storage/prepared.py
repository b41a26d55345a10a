"""The few statements that every call runs. On SQLite they go straight to the driver, in a quarter of the time."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.sql.compiler import SQLCompiler

_LIST = "wanted"


class Prepared:
    """A statement whose values need no conversion. Its parameter `wanted` may be a list, which is not empty."""

    def __init__(self, statement: "sa.Select[*tuple[Any, ...]] | sa.Insert | sa.Update") -> None:
        self._statement = statement
        self._by_length: dict[int, str] = {}

    def run(self, connection: sa.Connection, **given: Any) -> Sequence[Any]:
        """Run it, and return any rows. Writes need a transaction that SQLAlchemy began, or it would not commit."""
        if (driver := direct(connection)) is None:
            result = connection.execute(self._statement, given)
            return result.all() if result.returns_rows else ()
        given, values = self._fixed | given, list[Any]()
        for name in self._compiled.positiontup or ():
            values += given[name] if name == _LIST and self._takes_list else [given[name]]
        rows: list[Any] = driver.cursor().execute(self._text(given), values).fetchall()
        return rows

    @cached_property
    def _compiled(self) -> SQLCompiler:
        return self._statement.compile(dialect=sqlite.dialect())

    @cached_property
    def _fixed(self) -> dict[str, Any]:
        return {name: each.value for each, name in self._compiled.bind_names.items() if not each.required}

    @cached_property
    def _takes_list(self) -> bool:
        return _LIST in self._compiled.binds and self._compiled.binds[_LIST].expanding

    def _text(self, given: Mapping[str, Any]) -> str:
        if not self._takes_list:
            return self._compiled.string
        if (length := len(given[_LIST])) not in self._by_length:
            self._by_length[length] = self._compiled.construct_expanded_state(dict(given)).statement
        return self._by_length[length]


def direct(connection: sa.Connection) -> Any:
    """Return SQLite's own connection, unless somebody listens to SQLAlchemy's events and must see every statement."""
    if connection.dialect.name != "sqlite" or connection.dispatch.before_cursor_execute:
        return None
    return connection.connection.driver_connection
