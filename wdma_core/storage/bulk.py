"""Insert many rows in few statements."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

_MOST_PARAMETERS = 8000


def insert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Insert rows that all have the same columns, in the same order."""
    if connection.dialect.name != "sqlite":
        connection.execute(table.insert(), rows)
        return
    # SQLite's driver gives up Python's lock for each row of an `executemany`, and beside a busy thread it then
    # waits five milliseconds to get it back.
    names, row = ", ".join(f'"{name}"' for name in rows[0]), f"({', '.join('?' * len(rows[0]))})"
    for start in range(0, len(rows), size := _MOST_PARAMETERS // len(rows[0])):
        batch = rows[start : start + size]
        statement = f"INSERT INTO {table.name} ({names}) VALUES {', '.join([row] * len(batch))}"
        connection.exec_driver_sql(statement, tuple(value for each in batch for value in each.values()))
