"""Which transcript messages an owner's memory has taken in."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from wdma_core.storage.contents import batches
from wdma_core.storage.schema import messages

_ROWS = sa.select(messages.c.digest, messages.c.memory).where(messages.c.owner == sa.bindparam("owner_id"))
_AMONG = _ROWS.where(messages.c.digest.in_(sa.bindparam("wanted", expanding=True)))
_INSERTS = {
    "sqlite": sqlite.insert(messages).on_conflict_do_nothing(),
    "postgresql": postgresql.insert(messages).on_conflict_do_nothing(),
}


class Messages:
    """Keyed digests of messages. They are never deleted, so a replay cannot restore what was forgotten."""

    def __init__(self, connection: sa.Connection, owner: int) -> None:
        self._connection = connection
        self._owner = owner

    def seen(self, digests: Sequence[str]) -> dict[str, str | None]:
        """Return those that were taken in, each with the id of the memory that it became, if any."""
        return {
            digest: memory
            for batch in batches(digests)
            for digest, memory in self._connection.execute(_AMONG, {"owner_id": self._owner, "wanted": batch})
        }

    def add(self, digest: str, memory_id: str | None) -> None:
        """Note a message as taken in, unless it is already."""
        row = {"owner": self._owner, "digest": digest, "memory": memory_id}
        self._connection.execute(_INSERTS[self._connection.dialect.name], row)
