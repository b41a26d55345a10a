"""List memories a page at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from wdma_core.influence import narrowing
from wdma_core.influence.filters import Filter
from wdma_core.influence.search import Limits
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.enums import Form, Status
from wdma_core.records.memory import Record
from wdma_core.records.results import StoredMemory
from wdma_core.records.retention import Tier
from wdma_core.records.traits import trait_for
from wdma_core.retention import tiers

LISTED_FORMS = (Form.BELIEF, Form.EPISODE, Form.LESSON, Form.PLAYBOOK)
_HELD_AT_ONCE = 2048


def walk(
    work: Work, limits: Limits, status: Status | None, tier: Tier | None, **labels: str | None
) -> Iterator[Record]:
    """Walk the records that may be listed, newest first."""
    if tier in tiers.FOCUS:
        return tiers.focused(work, tier)
    given = {name: value for name, value in labels.items() if value is not None}
    rows = work.tx.memories.newest_first(
        forms=tiers.forms_of(tier) if tier else LISTED_FORMS,
        trait=trait_for(status) or trait_for(tier),
        since=limits.since,
        until=limits.until,
        among=_newest_passing(work, limits.where) if limits.where else None,
        **given,
    )
    records = _with_roots(work, rows)
    return tiers.settled(work, tier, records) if tier else records


def _newest_passing(work: Work, where: Filter) -> list[int]:
    view, at = work.tx.view(), np.flatnonzero(narrowing.passing(work, where))
    seqs: list[int] = (at[np.lexsort((at, view["at"][at]))[::-1]] + view.base).tolist()
    return seqs


def _with_roots(work: Work, rows: Iterable[Record]) -> Iterator[Record]:
    """Yield each passage with its long message, which has the status and tier of its passages."""
    seen: set[str] = set()
    for number, record in enumerate(rows, 1):
        if record.parent:
            yield record
        if record.root not in seen:
            seen |= {record.root} if record.parent or record.parts else set()
            yield work.tx.memories[record.root]
        if not number % _HELD_AT_ONCE:
            work.tx.memories.let_go()


def page(
    work: Work, records: Iterable[Record], limits: Limits, wanted: dict[str, Any], *, limit: int, offset: int
) -> list[StoredMemory]:
    """Return a page of memories whose fields have the wanted values. An outdated sentence is one of its own."""
    chosen = (record for record in records if work.can_read(record) and limits.admit(record))
    memories = (memory for record in chosen for memory in _listed(work, record))
    fitting = (
        memory for memory in memories if all(value in (None, getattr(memory, name)) for name, value in wanted.items())
    )
    return list(islice(fitting, offset, offset + limit))


def _listed(work: Work, record: Record) -> Iterator[StoredMemory]:
    if not record.parent:
        yield resolve.presented(record, resolve.whole(work, record))
    if record.parent if record.hold else (record.revision.marks or record.revision.passing or record.speech.muted):
        pieces = resolve.pieces_of(work, [record])[record.id]
        overall = resolve.whole(work, work.tx.memories[record.root]).status
        yield from (resolve.presented(record, p) for p in pieces if p.status not in (overall, Status.CURRENT))
