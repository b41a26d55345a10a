"""Which transcript messages an owner's memory has taken in."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from wdma_core.storage.digests import keyed_digest
from wdma_core.storage.owners import OwnerRow
from wdma_core.storage.prepared import Prepared
from wdma_core.storage.schema import messages

_ROWS = sa.select(messages.c.digest, messages.c.memory).where(messages.c.owner == sa.bindparam("owner_id"))
_FIND = Prepared(_ROWS.where(messages.c.digest == sa.bindparam("wanted")))
_INSERTS = {
    "sqlite": sqlite.insert(messages).on_conflict_do_nothing(),
    "postgresql": postgresql.insert(messages).on_conflict_do_nothing(),
}


class Seen(NamedTuple):
    """A message that was taken in."""

    memory_id: str | None
    """The memory that it became, if any."""


class Messages:
    """Keyed digests of messages. They are never deleted, so a replay cannot restore what was forgotten."""

    def __init__(self, connection: sa.Connection, owner: OwnerRow) -> None:
        self._connection = connection
        self._owner = owner

    def seen(self, identity: object) -> Seen | None:
        """Look up a message by the JSON value that identifies it."""
        for key in self._owner.state.message_keys:
            for _, memory in _FIND.run(self._connection, owner_id=self._owner.id, wanted=keyed_digest(key, identity)):
                return Seen(memory)
        return None

    def add(self, identities: Iterable[object], memory_id: str | None) -> None:
        """Note a message as taken in under some identities, but for those that are taken."""
        self.load({keyed_digest(self._owner.state.message_keys[0], identity): memory_id for identity in identities})

    def dump(self) -> dict[str, str | None]:
        """Return every digest, with its memory."""
        return {row.digest: row.memory for row in self._connection.execute(_ROWS, {"owner_id": self._owner.id})}

    def load(self, digests: Mapping[str, str | None]) -> None:
        """Store what `dump` gave, keeping what is here."""
        if rows := [{"owner": self._owner.id, "digest": digest, "memory": id} for digest, id in digests.items()]:
            self._connection.execute(_INSERTS[self._connection.dialect.name], rows)
