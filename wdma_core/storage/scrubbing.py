"""Finish an erasure in SQLite's files. A database server does this in its own vacuum."""

import secrets

import sqlalchemy as sa

from wdma_core.storage import settings
from wdma_core.storage.database import Database
from wdma_core.storage.schema import contents

_LOG_HOLDS_ERASED = "log holds erased pages"
_NEEDS_REWRITE = "file needs rewriting"
_FEWEST_BLANKS, _FEWEST_BYTES = 1000, 4_000_000
_SIZE = sa.func.sum(
    sa.func.length(contents.c.body) + sa.func.length(contents.c.terms) + sa.func.length(contents.c.vector)
)
_TALLY = sa.select(sa.func.count(), sa.func.count().filter(contents.c.blank), _SIZE, _SIZE.filter(contents.c.blank))


def note_erasure(connection: sa.Connection) -> None:
    """Record, in the erasing transaction, that `scrub` is owed, so that a crash cannot skip it."""
    if connection.dialect.name == "sqlite":
        settings.put(connection, _LOG_HOLDS_ERASED, secrets.token_hex(8))


def scrub(database: Database) -> None:
    """Do whatever is owed."""
    with database.reading() as connection:
        owed = {name: settings.get(connection, name) for name in (_NEEDS_REWRITE, _LOG_HOLDS_ERASED)}
    if owed[_NEEDS_REWRITE]:
        database.vacuum()
    if any(owed.values()):
        database.empty_log()
        with database.writing() as connection:
            for name, token in owed.items():
                settings.unset(connection, name, token or "")


def compact(database: Database) -> int:
    """Take out the blanked rows once they are half of all rows or of their size, and return how many went."""
    if not database.embedded:
        return 0
    with database.reading() as connection:
        total, blanks, size, blank_size = connection.execute(_TALLY).one()
    if blanks < max(_FEWEST_BLANKS, total // 2) and (blank_size or 0) < max(_FEWEST_BYTES, (size or 0) // 2):
        return 0
    with database.writing() as connection:
        connection.execute(contents.delete().where(contents.c.blank))
        settings.put(connection, _NEEDS_REWRITE, secrets.token_hex(8))
    scrub(database)
    return blanks
