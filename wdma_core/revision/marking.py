"""Put marks on records, with all that follows from each, and take them off again."""

from collections.abc import Mapping, Sequence

from wdma_core.feedback import calibration, events
from wdma_core.kernel import neighbours, resolve, standing
from wdma_core.kernel.work import Work
from wdma_core.records import keys
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Form, Source
from wdma_core.records.memory import Record
from wdma_core.records.revision import Effect, Mark
from wdma_core.retention import consolidation
from wdma_core.revision import supersession
from wdma_core.revision.findings import Finding, Relation
from wdma_core.storage.documents import Collection

Change = tuple[str, Mark]
"""A record's id, and the mark that it was given."""

_MOST_WITH_ONE_KEY = 64
_MOST_OF_ONE_CALL = 8
_MOST_REPLACED = 8
_ENOUGH_SUCCESSORS = 5


class UnsurePair(Frozen):
    """A dispute that waits for the optional LLM."""

    marked: str
    mark: Mark
    tries: int = 0


UNSURE = Collection("unsure", UnsurePair)


def unsure_key(id: str, mark: Mark) -> str:
    """Return the key under which a record's dispute waits."""
    return f"{id}:{mark.by}:{mark.span}"


def by_key(work: Work, record: Record, key: str | None) -> list[Change]:
    """Mark what a record, just stored or said again, does to those with the same `key=`, and they to it."""
    most = _MOST_OF_ONE_CALL if record.source is Source.TOOL and record.form is Form.EPISODE else _MOST_WITH_ONE_KEY
    others = {each.id: each for each in (neighbours.holding(work, keys.given(work.digest(key)), most) if key else ())}
    return [
        change
        for other in others.values()
        for old, new in ((other, record), (record, other))
        if old.root != new.root and standing.is_said_after(new, old) and not _is_long_gone(old, others)
        for change in add_marks(work, old.id, [supersession.stated_mark(old, new, work.policy)])
    ]


def apply(work: Work, finding: Finding, old: Record, new: Record) -> list[Change]:
    """Mark two records by what the judge found."""
    mark = supersession.mark_for(finding, work.policy)
    if mark is None or old.form is not Form.BELIEF:
        return []
    if new.form is Form.BELIEF:
        changes = add_marks(work, old.id, [mark])
        _pass_back(work, old, new, mark)
        return changes + turn_back(work, work.tx.memories[old.id])
    if mark.effect not in (Effect.SUPERSEDED, Effect.DISPUTED):
        return []
    # A tool's result that disagrees with a belief is disputed, and leaves the belief as it is.
    doubt = supersession.mirrored(mark, old).but(effect=Effect.DISPUTED)
    work.tx.memories.save(supersession.with_marks(new, [doubt]))
    return [(new.id, doubt)]


def turn_back(work: Work, record: Record) -> list[Change]:
    """Let a statement that was said again outdate whatever the judge had seen outdate it in between."""
    marks = [m for m in record.revision.marks if m.learned and m.effect is Effect.SUPERSEDED and not m.undone]
    makers = work.visible(mark.by for mark in marks if mark.by)
    return [
        change
        for mark in marks
        if mark.by in makers and standing.is_said_after(record, makers[mark.by])
        if supersession.is_trusted_enough(makers[mark.by], record, work.policy)
        for change in add_marks(work, mark.by, [supersession.mirrored(mark, record).but(learned=True)])
    ]


def replace(work: Work, id: str, by: str | None) -> None:
    """End a memory or one of its sentences because the caller says so, in favour of the record `by` if any."""
    record, piece = resolve.piece_named(work, id)
    new = work.tx.memories.get(by) if by else None
    # The caller's word counts from now, even if the new statement is dated before the old.
    when = {"at": max(new.at if new else work.now, record.at), "arrival": work.tx.memories.next_arrival()}
    for old in work.with_parts(record):
        mark = Mark(effect=Effect.SUPERSEDED, relation=supersession.STATED, span=piece.span)
        mark = supersession.stated_mark(old, new, work.policy, piece.span) if new else mark
        add_marks(work, old.id, [mark.but(**when)])
    work.trace("replace", memory=id, by=by)


def restore(work: Work, id: str) -> None:
    """Undo what superseded or disputed a memory or one of its sentences."""
    record, piece = resolve.piece_named(work, id)
    for part in work.with_parts(record):
        for mark in part.revision.marks:
            if mark.effect in (Effect.SUPERSEDED, Effect.DISPUTED) and piece.span in (None, mark.span):
                undo(work, part.id, mark)
    work.trace("restore", memory=id)


def undo(work: Work, id: str, mark: Mark) -> None:
    """Undo a mark on both its sides, for good."""
    for own, other, span in ((id, mark.by, mark.span), (mark.by, id, mark.by_span)):
        if own and (record := work.tx.memories.get(own)):
            marks = tuple(
                known.but(undone=True) if (known.by, known.span, known.effect) == (other, span, mark.effect) else known
                for known in record.revision.marks
            )
            work.tx.memories.save(record.but(revision=record.revision.but(marks=marks)))


def add_marks(work: Work, id: str, marks: Sequence[Mark]) -> list[Change]:
    """Give a record the marks that are new to it, with all that follows from them."""
    if not marks:
        return []
    memories = work.tx.memories
    old = memories[id]
    marked = supersession.with_marks(old, marks)
    added = [mark for mark in marks if mark in marked.revision.marks and mark not in old.revision.marks]
    if added:
        memories.save(marked)
    for mark in added:
        _follow_up(work, marked, mark)
    return [(id, mark) for mark in added]


def _is_long_gone(record: Record, others: Mapping[str, Record]) -> bool:
    """Tell whether so many later values supersede a record that forgetting a few would not bring it back."""
    ending = (m.by for m in record.revision.marks if m.effect is Effect.SUPERSEDED and not (m.undone or m.span))
    makers = [others[id] for id in ending if id and id in others and not others[id].hold]
    return sum((each.at, each.arrival) > (record.at, record.arrival) for each in makers) >= _ENOUGH_SUCCESSORS


def _pass_back(work: Work, old: Record, new: Record, mark: Mark) -> None:
    """Supersede what the superseded statement had itself replaced, which must not return if that is forgotten."""
    replaced = work.visible(old.revision.replaced if mark.effect is Effect.SUPERSEDED else ()).values()
    for first in sorted(replaced, key=lambda record: (record.at, record.arrival))[-1:]:
        own = [m for m in first.revision.marks if (m.by, m.by_span, m.effect) == (old.id, mark.span, mark.effect)]
        if first.root != new.root and supersession.is_trusted_enough(first, new, work.policy):
            add_marks(work, first.id, [mark.but(span=m.span, relation=Relation.CHANGE) for m in own if not m.undone])


def _follow_up(work: Work, old: Record, mark: Mark) -> None:
    memories = work.tx.memories
    new = memories.get(mark.by) if mark.by else None
    if mark.effect is Effect.SUPERSEDED:
        _note_replaced(work, old, mark)
    if new is None:
        return
    if mark.effect is Effect.DISPUTED or mark.relation == Relation.RESTATEMENT:
        memories.save(supersession.with_marks(new, [supersession.mirrored(mark, old)]))
    if mark.effect is Effect.RESTATED:
        events.corroborate(work, old.id, new)
    if mark.effect is Effect.DISPUTED and work.llm and supersession.is_trusted_enough(old, new, work.policy):
        pair = UnsurePair(marked=old.id, mark=mark)
        work.tx.documents.put(UNSURE, unsure_key(old.id, mark), pair, sources=[old.id, new.id], due=work.now)
        work.schedule_upkeep()


def _note_replaced(work: Work, old: Record, mark: Mark) -> None:
    if new := work.tx.memories.get(mark.by) if mark.by else None:
        replaced = tuple(dict.fromkeys((*new.revision.replaced, old.id)))[-_MOST_REPLACED:]
        work.tx.memories.save(new.but(revision=new.revision.but(replaced=replaced)))
    # What merely changed was true when it was said.
    if mark.relation == Relation.CORRECTION:
        calibration.judge(work, old.id, held=False)
    consolidation.note_fallen(work, [old])
