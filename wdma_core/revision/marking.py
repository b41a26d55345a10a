"""Compare a statement with those it may bear on, and mark both sides."""

from collections.abc import Iterable, Sequence

from wdma_core.conversation.statements import reading_of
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
from wdma_core.revision.rules import ellipses
from wdma_core.revision.rules.lookups import lookup_words, needed_words
from wdma_core.revision.rules.model import Relation
from wdma_core.storage.documents import Collection

Change = tuple[str, Mark]
"""A record's id, and the mark that it was given."""

_MOST_WITH_ONE_KEY = 64
_MOST_OF_ONE_CALL = 8
_MOST_REPLACED = 8
_STRAIGHT_AFTER_SECONDS = 3600


class UnsurePair(Frozen):
    """A dispute that waits for the optional LLM."""

    marked: str
    mark: Mark


UNSURE = Collection("unsure", UnsurePair)


def revise(work: Work, record: Record, key: str | None, nearest: Iterable[int]) -> list[Change]:
    """Mark what a record, just stored or said again, does to others and they to it."""
    changes: list[Change] = []
    if key:
        most = _MOST_OF_ONE_CALL if record.source is Source.TOOL and record.form is Form.EPISODE else _MOST_WITH_ONE_KEY
        for other in neighbours.holding(work, keys.given(work.digest(key)), most):
            for old, new in in_either_order(record, other):
                changes += add_marks(work, old.id, [supersession.stated_mark(old, new, work.policy)])
    if record.hold or not work.policy.revision.enabled:
        return changes
    if record.form is Form.BELIEF:
        return (
            changes
            + _revise_beliefs(work, record, nearest)
            + _correct_previous(work, record)
            + _turn_back(work, record)
        )
    return changes + _doubt_payload(work, record) if record.source is Source.TOOL and not record.parent else changes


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


def undo(work: Work, id: str, mark: Mark, *, leaving: Effect | None = None) -> None:
    """Undo a mark on both its sides, for good. One with a weaker effect may take its place."""
    for own, other, span in ((id, mark.by, mark.span), (mark.by, id, mark.by_span)):
        if own and (record := work.tx.memories.get(own)):
            marks = tuple(
                known.but(undone=True) if (known.by, known.span, known.effect) == (other, span, mark.effect) else known
                for known in record.revision.marks
            )
            marks += (mark.but(effect=leaving),) if leaving and own == id else ()
            work.tx.memories.save(record.but(revision=record.revision.but(marks=marks)))
    if leaving:
        _follow_up(work, work.tx.memories[id], mark.but(effect=leaving))


def _revise_beliefs(work: Work, record: Record, nearest: Iterable[int]) -> list[Change]:
    others = candidates(work, record, nearest)
    parents = work.tx.memories.many({each.parent for each in (record, *others) if each.parent})
    messages: dict[str | None, str] = {id: parent.text for id, parent in parents.items()}
    changes: list[Change] = []
    for old, new in (pair for other in others for pair in in_either_order(record, other)):
        marks = supersession.marks_on(old, new, work.policy, messages)
        # A talk full of figures must not all fall into dispute, so only the closest counts.
        if any(mark.relation == Relation.OTHER_FIGURE for _, mark in changes):
            marks = [mark for mark in marks if mark.relation != Relation.OTHER_FIGURE]
        changes += add_marks(work, old.id, marks)
    return changes


def _correct_previous(work: Work, record: Record) -> list[Change]:
    value = ellipses.bare_value(reading_of(record)) if record.source is Source.USER and not record.reply else None
    old = neighbours.just_before(work, record, _STRAIGHT_AFTER_SECONDS) if value else None
    if value is None or old is None or (old.speaker, old.session) != (record.speaker, record.session):
        return []
    findings = filter(None, [ellipses.corrected_by(reading_of(old), value)])
    return add_marks(work, old.id, supersession.marks_from(findings, old, record, work.policy))


def _turn_back(work: Work, record: Record) -> list[Change]:
    """Let a statement that was said again outdate whatever the model had seen outdate it."""
    marks = [m for m in record.revision.marks if m.learned and m.effect is Effect.SUPERSEDED and not m.undone]
    makers = work.visible(mark.by for mark in marks if mark.by)
    return [
        change
        for mark in marks
        if mark.by in makers and standing.is_said_after(record, makers[mark.by])
        for change in add_marks(work, mark.by, [supersession.mirrored(mark, record).but(learned=True)])
    ]


def _doubt_payload(work: Work, payload: Record) -> list[Change]:
    """Dispute a tool's result that disagrees with a belief, and leave the belief as it is."""
    doubts = [
        supersession.mirrored(mark, belief).but(effect=Effect.DISPUTED)
        for belief in candidates(work, payload, ())
        for mark in supersession.marks_on(belief, payload, work.policy, {})
        if mark.effect in (Effect.SUPERSEDED, Effect.DISPUTED)
    ]
    if doubts:
        work.tx.memories.save(supersession.with_marks(work.tx.memories[payload.id], doubts))
    return [(payload.id, mark) for mark in doubts]


def candidates(work: Work, record: Record, nearest: Iterable[int], *, widely: bool = False) -> list[Record]:
    """Return the beliefs that a record may bear on: unless `widely`, only those where a rule could apply."""
    reading = reading_of(record)
    if not (words := lookup_words(reading)):
        return []
    needed = None if widely or record.reply else needed_words(reading)
    # The same attribute tells more than the same value, which the earlier statement will not have.
    weighed = _as_stored(words) + _as_stored({word for word in words if ":" in word.strip(":")})
    found = neighbours.sharing(
        work, record, weighed, work.policy.revision.candidates, None if needed is None else _as_stored(needed)
    )
    nearest = nearest if needed is None else ()
    others = {other.id: other for other in (*found, *work.tx.memories.at(nearest).values())}
    return [
        other
        for other in others.values()
        if other.form is Form.BELIEF and not other.hold and not (other.revision.keyed and record.revision.keyed)
    ]


def _as_stored(words: set[str]) -> list[str]:
    """Return lookup words both as terms and as keys, since a record may hold either."""
    return [*words, *map(keys.word, words)]


def in_either_order(record: Record, other: Record) -> list[tuple[Record, Record]]:
    """Return the (earlier, later) pairs. There are two when each has been said after the other."""
    pairs = ((other, record), (record, other))
    return [(old, new) for old, new in pairs if old.root != new.root and standing.is_said_after(new, old)]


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
    if mark.effect is Effect.DISPUTED and work.runtime.llm and supersession.is_trusted_enough(old, new, work.policy):
        pair = UnsurePair(marked=old.id, mark=mark)
        work.tx.documents.put(UNSURE, f"{old.id}:{new.id}:{mark.span}", pair, sources=[old.id, new.id], due=work.now)
        work.schedule_upkeep()


def _note_replaced(work: Work, old: Record, mark: Mark) -> None:
    if new := work.tx.memories.get(mark.by) if mark.by else None:
        replaced = tuple(dict.fromkeys((*new.revision.replaced, old.id)))[-_MOST_REPLACED:]
        work.tx.memories.save(new.but(revision=new.revision.but(replaced=replaced)))
    # What merely changed was true when it was said.
    if mark.relation == Relation.CORRECTION:
        calibration.judge(work, old.id, held=False)
    consolidation.note_fallen(work, old)
