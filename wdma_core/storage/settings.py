"""Values that belong to the whole store. They hold no user's data."""

from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from wdma_core.storage.database import Database
from wdma_core.storage.schema import settings

_GET = sa.select(settings.c.value).where(settings.c.name == sa.bindparam("name"))


def get(connection: sa.Connection, name: str) -> str | None:
    """Return a value, if it is set."""
    value: str | None = connection.scalar(_GET, {"name": name})
    return value


def put(connection: sa.Connection, name: str, value: str) -> None:
    """Set a value."""
    insert = _insert(connection).values(name=name, value=value)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": value}))


def locked(connection: sa.Connection, name: str, default: str) -> str:
    """Return a value, which nobody else can change until this transaction ends."""
    connection.execute(_insert(connection).values(name=name, value=default).on_conflict_do_nothing())
    return str(connection.scalar(_GET.with_for_update(), {"name": name}))


def unset(connection: sa.Connection, name: str, value: str) -> None:
    """Remove a value, unless somebody has changed it."""
    connection.execute(settings.delete().where(settings.c.name == name, settings.c.value == value))


def get_or_set(database: Database, name: str, make: Callable[[], str]) -> str:
    """Return a value, making it outside any transaction if it is missing. The first process to store one wins."""
    with database.reading() as connection:
        if (value := get(connection, name)) is not None:
            return value
    value = make()
    with database.writing() as connection:
        connection.execute(_insert(connection).values(name=name, value=value).on_conflict_do_nothing())
        return get(connection, name) or value


def _insert(connection: sa.Connection) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(settings) if connection.dialect.name == "sqlite" else postgresql.insert(settings)
