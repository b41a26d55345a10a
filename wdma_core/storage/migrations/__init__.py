"""Bring a ledger to the current format, atomically."""

import threading
from pathlib import Path

import sqlalchemy as sa

from wdma_core.errors import IncompatibleStoreError

FORMAT = 2
"""The format that this release writes. Each migration's revision id is the format that it makes."""

VERSION_TABLE = "wdma_format"
UNREAD_CHATS = "chats to read again"
"""The setting by which a migration leaves work that needs the embedder to the next open."""

_migrating = threading.Lock()  # Alembic keeps the running migration in module globals


def stored_format(connection: sa.Connection) -> int | None:
    """Return the ledger's format, or None for a database that holds no ledger."""
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    found = connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE)))
    if found is None or not found.isdigit() or int(found) > FORMAT:
        raise IncompatibleStoreError(
            f"This store has format {found}, and this release of WDMA reads up to format {FORMAT}. Upgrade WDMA."
        )
    return int(found)


def upgrade(connection: sa.Connection) -> None:
    """Run the missing migrations inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _migrating:
        command.upgrade(config, "head")
