"""One owner's stored traces."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from wdma_core.storage.prepared import Prepared
from wdma_core.storage.schema import traces

_OWNED = traces.c.owner == sa.bindparam("owner_id")
_ROWS = sa.select(traces.c.number, traces.c.hash, traces.c.body).where(_OWNED)
_INSERT = Prepared(traces.insert())
_GET = _ROWS.where(traces.c.number == sa.bindparam("wanted"))
_PAGE = 1000
_LOOK_BACK = 200


class TraceRow(NamedTuple):
    """A trace as it is stored."""

    number: int
    hash: str
    body: str


class Traces:
    """Rows only; `wdma_core.audit` knows what they mean."""

    def __init__(self, connection: sa.Connection, owner: int) -> None:
        self._connection = connection
        self._owner = owner

    def append(self, row: TraceRow) -> None:
        """Store a trace."""
        _INSERT.run(self._connection, owner=self._owner, **row._asdict())

    def get(self, number: int) -> TraceRow | None:
        """Return one trace, if it is still kept."""
        return next(iter(self._select(_GET, wanted=number)), None)

    def newest(self, limit: int, offset: int) -> Sequence[TraceRow]:
        """Return a page, newest first."""
        return self._select(_ROWS.order_by(traces.c.number.desc()).limit(limit).offset(offset))

    def newest_of(self, event: str, limit: int) -> Sequence[TraceRow]:
        """Return the traces of one event among the latest few hundred, newest first."""
        latest = _ROWS.order_by(traces.c.number.desc()).limit(_LOOK_BACK).subquery()
        chosen = sa.select(latest).where(latest.c.body.contains(f'"event":"{event}"'))
        return self._select(chosen.order_by(latest.c.number.desc()).limit(limit))

    def oldest_first(self) -> Iterator[TraceRow]:
        """Walk every trace."""
        query = _ROWS.order_by(traces.c.number).limit(_PAGE)
        page = self._select(query)
        while page:
            yield from page
            page = self._select(query.where(traces.c.number > page[-1].number))

    def drop_through(self, number: int) -> None:
        """Delete the traces up to and including `number`."""
        self._connection.execute(traces.delete().where(_OWNED, traces.c.number <= number), {"owner_id": self._owner})

    def _select(self, query: sa.Executable, **parameters: object) -> Sequence[TraceRow]:
        return [TraceRow(*row) for row in self._connection.execute(query, {"owner_id": self._owner} | parameters)]
