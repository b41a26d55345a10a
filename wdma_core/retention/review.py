"""Go over memories as they age, a page of them at a time. The older a page, the less often it is looked at."""

from collections import Counter
from datetime import timedelta

from wdma_core.kernel import deletion, resolve
from wdma_core.kernel.work import Work
from wdma_core.records.base import Frozen
from wdma_core.records.enums import SPOKEN, Form, Kind
from wdma_core.records.memory import Record
from wdma_core.records.retention import Zone
from wdma_core.retention import consolidation, heat, warmth
from wdma_core.storage.documents import Collection


class Page(Frozen):
    """The records from one `seq` on."""

    start: int


PAGES = Collection("pages", Page, exported=False)
_PAGE = 128
_LOOKS_PER_AGE = 4


def take_in_new(work: Work) -> Counter[str]:
    """See a batch of new records for the first time: look for what recurs, and put their pages on the schedule."""
    records = work.tx.memories.after(work.state.reviewed - 1, _PAGE)
    work.state.reviewed = records[-1].seq + 1 if records else work.state.next_seq
    for start in {record.seq - record.seq % _PAGE for record in records}:
        work.tx.documents.put(PAGES, f"{start:015}", Page(start=start), due=work.now)
    rules = sum(consolidation.distil(work, record) for record in records)
    return Counter(reviewed=len(records), rules=rules)


def look_at_page(work: Work) -> Counter[str]:
    """Compact, move and prune the records of one page that is due."""
    done: Counter[str] = Counter()
    for key, page in work.tx.documents.due(PAGES, work.now, 1).items():
        records = list(work.tx.memories.at(range(page.start, page.start + _PAGE)).values())
        done.update(pages=1, **_compact(work, records))
        done.update(moved=_move(work, [work.tx.memories[record.id] for record in records]))
        if records:
            age = work.now - max(record.said[0] for record in records)
            work.tx.documents.put(PAGES, key, page, due=work.now + max(heat.DAY, age / _LOOKS_PER_AGE))
        else:
            work.tx.documents.delete(PAGES, key)
        proposed = _prunable(work, [work.tx.memories[record.id] for record in records])
        done["proposed_for_pruning"] = len(proposed)
        if proposed and work.policy.retention.prune_deletes:
            done["pruned"] = deletion.destroy(work, proposed, "prune")
    return done


def all_prunable(work: Work) -> list[Record]:
    """Return all that this handle may read and that upkeep proposes to delete."""
    old = work.tx.memories.newest_first(until=work.now - heat.DAY * work.policy.retention.prune_after_days)
    return _prunable(work, list(filter(work.can_read, old)))


def _prunable(work: Work, records: list[Record]) -> list[Record]:
    """Return the old, archived episodes that were never used, and that nothing depends on."""
    policy = work.policy.retention
    old = [
        record
        for record in records
        if record.kind is Kind.EPISODIC and record.form in SPOKEN and not record.parent
        if work.now - record.at >= timedelta(days=policy.prune_after_days)
        if not any(
            p.retention.used_at or p.retention.pinned or p.retention.critical or p.revision.replaced
            for p in work.with_parts(record)
        )
    ]
    needed = {
        id
        for each in work.tx.memories.derived_from(r.id for r in old).values()
        if each.form is Form.LESSON
        for id in each.sources
    }
    heats = warmth.heats(work, old)
    return [r for r in old if r.id not in needed and heat.zone_of(heats[r.id], policy) is Zone.ARCHIVE]


def _compact(work: Work, records: list[Record]) -> dict[str, int]:
    cutoff = work.now - timedelta(days=work.policy.retention.short_term_days)
    aged = [r for r in records if not r.retention.compacted and r.said[0] <= cutoff and r.form in SPOKEN]
    if not aged:
        return {}
    aged = [work.tx.memories.save(record.but(retention=record.retention.but(compacted=True))) for record in aged]
    work.trace(
        "compact", memories=[record.id for record in aged], long_term=[r.id for r in aged if r.learning.promoted]
    )
    return {"compacted": len(aged), "summaries": consolidation.summarise(work, aged)}


def _move(work: Work, records: list[Record]) -> int:
    pieces = resolve.pieces_of(work, records)
    heats = warmth.heats(work, records, {id for id, group in pieces.items() if not any(p.status.holds for p in group)})
    moves: dict[str, list[str]] = {}
    for record in records:
        if (zone := heat.zone_of(heats[record.id], work.policy.retention)) is not record.retention.zone:
            work.tx.memories.save(record.but(retention=record.retention.but(zone=zone)))
            moves.setdefault(f"to_{zone}", []).append(record.id)
    if moves:
        work.trace("move", **moves)
    return sum(map(len, moves.values()))
