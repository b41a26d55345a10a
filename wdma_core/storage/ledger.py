"""The ledger: the one true copy of everything, in SQLite or PostgreSQL."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import sqlalchemy as sa

from wdma_core.errors import InvalidInputError, NotFoundError
from wdma_core.policy.governance import TimeoutPolicy
from wdma_core.records.scope import Owner
from wdma_core.storage import folders, migrations, schema, settings
from wdma_core.storage.database import Database
from wdma_core.storage.digests import keyed_digest
from wdma_core.storage.location import Location
from wdma_core.storage.owners import OwnerRow, OwnerState
from wdma_core.storage.transaction import Transaction
from wdma_core.storage.views import Views

_SECRET = "secret"


class Ledger:
    """Opens transactions, each on one owner's data."""

    def __init__(self, location: Location, timeouts: TimeoutPolicy, *, create: bool) -> None:
        was_a_store = folders.prepare(location.folder, create=create) if location.folder else False
        self.database = Database(location, timeouts)
        self._views = Views()
        try:
            self._migrate(create=create, was_a_store=was_a_store)
            self._secret = settings.get_or_set(self.database, _SECRET, lambda: secrets.token_hex(32))
            if location.folder:
                folders.mark_as_store(location.folder)
        except BaseException:
            self.database.close()
            raise

    def digest(self, *parts: object) -> str:
        """Digest JSON values under this store's secret."""
        return keyed_digest(self._secret, *parts)

    @contextmanager
    def reading(self, owner: Owner | str) -> Iterator[Transaction]:
        """Yield the data of an owner, given by name or by digest."""
        digest = owner if isinstance(owner, str) else self.digest(*owner)
        view = self._views.get(digest)
        with self.database.reading() as connection:
            yield Transaction(connection, OwnerRow(connection, digest, lock=False), self._views, view)

    @contextmanager
    def writing(self, owner: Owner | str) -> Iterator[Transaction]:
        """Yield an owner's data, locked against other writers, and commit when the block ends well."""
        digest = owner if isinstance(owner, str) else self.digest(*owner)
        with self.database.writing(digest) as connection:
            view = self._views.get(digest)
            transaction = Transaction(connection, OwnerRow(connection, digest, lock=True), self._views, view)
            yield transaction
            transaction.finish()
            connection.commit()
            transaction.share_view()

    def owners(self, *, due_by: datetime | None = None) -> dict[str, Owner | None]:
        """Return owners by digest. The name is None for one who has nothing stored."""
        table = schema.owners
        query = sa.select(table.c.digest, table.c.state).order_by(table.c.id)
        query = query.where(table.c.upkeep_due <= due_by.timestamp()) if due_by else query
        name = sa.select(schema.contents.c.body).where(schema.contents.c.id == sa.bindparam("row"))
        found: dict[str, Owner | None] = {}
        with self.database.reading() as connection:
            for digest, state in connection.execute(query).all():
                row = OwnerState.model_validate_json(state).name
                body = None if row is None else connection.scalar(name, {"row": row})
                found[digest] = Owner(*json.loads(body)) if body else None
        return found

    def counts(self) -> tuple[int, int]:
        """Return how many memories and traces all owners have."""
        memories = sa.select(sa.func.count()).where(schema.memories.c.parent.is_(None))
        with self.database.reading() as connection:
            return connection.scalar(memories) or 0, connection.scalar(
                sa.select(sa.func.count()).select_from(schema.traces)
            ) or 0

    def close(self) -> None:
        """Close the connections and free the views."""
        self.database.close()
        self._views = Views()

    def _migrate(self, *, create: bool, was_a_store: bool) -> None:
        location = self.database.location
        with self.database.reading() as connection:
            found = migrations.stored_format(connection)
            if found is None and location.folder and sa.inspect(connection).get_table_names():
                raise InvalidInputError(f"{location} holds a database that is not a WDMA store. Pass another folder.")
        if found is None and was_a_store:
            raise folders.lost_ledger(location)
        if found is None and not create:
            raise NotFoundError(f"There is no store at {location}. Check the location.")
        if found != migrations.FORMAT:
            with self.database.changing_schema() as connection:
                migrations.upgrade(connection)
