"""The calls that read."""

import builtins
from collections.abc import Mapping, Sequence
from typing import Any

from wdma_core.api.handle import Handle, checked_limits, twin
from wdma_core.kernel import checks, resolve
from wdma_core.kernel.work import reading
from wdma_core.pipeline import listing, recall
from wdma_core.records.base import Time
from wdma_core.records.enums import Kind, Source, Status
from wdma_core.records.results import Context, StoredMemory
from wdma_core.records.retention import Tier
from wdma_core.revision import history


class Reading(Handle):
    """Recalling and looking."""

    def recall(
        self,
        query: str,
        *,
        budget: int = 1000,
        as_of: Time | None = None,
        where: Mapping[str, Any] | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int | None = None,
        exclude: Sequence[str] = (),
    ) -> Context:
        """Return what may enter a prompt for this query, in at most `budget` tokens and `limit` memories.

        `as_of` asks what was true then. `where` filters on metadata with Chroma's operators, `since` and `until` on
        when things were said, and `exclude` by id.
        """
        return recall.recall(
            self._access,
            checks.query(query),
            checked_limits(where, since, until, exclude),
            budget=checks.count(budget, "budget"),
            limit=None if limit is None else checks.count(limit, "limit", least=1),
            as_of=None if as_of is None else checks.moment(as_of, "as_of", end_of_day=True),
        )

    def get(self, id: str) -> StoredMemory:
        """Return one memory, or raise `NotFoundError`."""
        with reading(self._access) as work:
            return resolve.presented(*resolve.piece_named(work, id))

    def list(
        self,
        *,
        where: Mapping[str, Any] | None = None,
        since: Time | None = None,
        until: Time | None = None,
        status: str | None = None,
        kind: str | None = None,
        source: str | None = None,
        origin: str | None = None,
        session: str | None = None,
        tier: str | None = None,
        limit: int = 1000,
        offset: int = 0,
    ) -> builtins.list[StoredMemory]:
        """Return a page of memories, newest first. Summaries and rules are listed only by their `tier`."""
        limits = checked_limits(where, since, until)
        labels = {
            "source": None if source is None else checks.choice(source, Source, "source"),
            "origin": checks.label(origin, "origin"),
            "session": checks.label(session, "session"),
        }
        standing = None if status is None else checks.choice(status, Status, "status")
        wanted = labels | {"status": standing, "kind": None if kind is None else checks.choice(kind, Kind, "kind")}
        paging = {"limit": checks.count(limit, "limit"), "offset": checks.count(offset, "offset")}
        stage = None if tier is None else checks.choice(tier, Tier, "tier")
        with reading(self._access) as work:
            records = listing.walk(work, limits, standing, stage, **labels)
            return listing.page(work, records, limits, wanted, **paging)

    def history(self, id: str) -> builtins.list[StoredMemory]:
        """Return a belief with all that it replaced, was replaced by or is disputed by, oldest first."""
        with reading(self._access) as work:
            return history.history(work, id)

    arecall = twin(recall)
    aget = twin(get)
    alist = twin(list)
    ahistory = twin(history)
