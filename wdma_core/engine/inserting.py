"""The transactional half of a write: one draft becomes a new memory, or one more event on an old one."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from wdma_core.audit.chain import thousandths
from wdma_core.encoding import echoes, intake
from wdma_core.engine import neighbours, outcomes
from wdma_core.engine.learning import appraisal
from wdma_core.engine.preparing import Part, Prepared
from wdma_core.engine.retaining import consolidation
from wdma_core.engine.revising import marking
from wdma_core.engine.work import Work, new_id
from wdma_core.language.terms import terms_of
from wdma_core.records import keys
from wdma_core.records.enums import Feedback, Source, Status
from wdma_core.records.memory import Draft, Entry, Record
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import RevisionState

_MOST_EVENTS = 64
_MOST_ECHOED = 4
_NEAREST = 3
_STILL_HELD: dict[Status | None, Reason] = {Status.QUARANTINED: Reason.QUARANTINED, Status.REVOKED: Reason.REVOKED}


def fingerprint(work: Work, said: Draft | Record, terms: Sequence[str] = ()) -> str:
    """Return what two sayings of the same thing by the same source share. A record's key is among its `terms`."""
    scope = work.scope if isinstance(said, Draft) else said
    given = _given(work, said) if isinstance(said, Draft) else [term for term in terms if keys.is_given(term)]
    labels = (*work.scope.owner, scope.agent, scope.project, said.speaker, said.source, said.origin, given)
    return work.runtime.ledger.digest(*labels, said.text.strip())


def store(work: Work, draft: Draft, prepared: Callable[[], Prepared]) -> tuple[str | None, Reason]:
    """Store an admitted draft. `prepared` is called only if its text is new."""
    if draft.replaces:
        work.get(draft.replaces)
    identity = fingerprint(work, draft)
    known = work.tx.memories.with_fingerprint(identity)
    if known and not work.has_consent(known.session, known.category):
        # Said again where it may be kept, it must not join a memory that may not be used.
        identity = work.runtime.ledger.digest(identity, draft.session, draft.category)
        known = work.tx.memories.with_fingerprint(identity)
    if known:
        return known.id, Reason.REPLAYED if draft.replayed else _repeat(work, known, draft)
    echoed = _echoed(work, draft)
    if echoed and echoes.is_pure_echo(draft.text, (record.text for record in echoed)):
        return None, Reason.ECHO
    return _insert(work, draft, prepared(), identity, tuple(record.id for record in echoed))


def _insert(
    work: Work, draft: Draft, prepared: Prepared, identity: str, sources: tuple[str, ...]
) -> tuple[str, Reason]:
    memories = work.tx.memories
    work.tx.name_owner(work.scope.owner)
    root = _record(work, draft, prepared.parts[0], sources)
    if prepared.quarantine:
        root = root.but(hold=Status.QUARANTINED, hold_reason=prepared.quarantine)
    entries = [part.entry._replace(terms=part.entry.terms + _given(work, draft)) for part in prepared.parts]
    if prepared.is_split:
        records = [root.but(id=new_id(), parent=root.id, **_own_fields(part)) for part in prepared.parts]
        root = root.but(text=draft.text, parts=tuple(record.id for record in records), revision=RevisionState())
        memories.insert(root, Entry(), identity)
    else:
        records = [root]
    for record, entry in zip(records, entries, strict=True):
        record = memories.insert(record, entry, None if record.parent else identity)
        _take_in(work, record, entry, draft)
    if draft.replaces:
        marking.replace(work, draft.replaces, records[0].id)
    if any(record.revision.reread for record in records):
        work.state.reread_due = work.now + timedelta(seconds=work.policy.revision.model_pause_seconds)
        work.schedule_upkeep(work.state.reread_due)
    is_batch_full = (work.state.next_seq - work.state.reviewed) >= work.policy.search.index_batch
    work.schedule_upkeep(work.now if is_batch_full else min(work.now, draft.at) + timedelta(days=1))
    return root.id, Reason.QUARANTINED if prepared.quarantine else Reason.STORED


def _given(work: Work, draft: Draft) -> tuple[str, ...]:
    return (keys.given(work.digest(draft.key)),) if draft.key else ()


def _take_in(work: Work, record: Record, entry: Entry, draft: Draft) -> None:
    nearest = {} if entry.vector is None else neighbours.nearest_recent(work, record, entry.vector, _NEAREST)
    changes = marking.revise(work, record, draft.key, nearest)
    learning = appraisal.encode(work, record.id, max(nearest.values(), default=None), changes)
    terms = ("salience", "surprise", "relevance", "novelty", "correction", "verification", "utility")
    work.trace(
        "remember",
        memory=record.id,
        source=record.source,
        reason=Reason.QUARANTINED if record.hold else Reason.STORED,
        jolt=learning.jolt,
        promoted=learning.promoted,
        terms={name: thousandths(getattr(learning, name)) for name in terms},
        **_traced(changes),
        **({"held_because": record.hold_reason} if record.hold else {}),
    )


def _repeat(work: Work, known: Record, draft: Draft) -> Reason:
    is_new_event = not draft.timed or draft.at not in known.said
    said = sorted({*known.said, draft.at})
    is_spaced = draft.at - known.at >= timedelta(hours=work.policy.retention.spacing_hours)
    update: dict[str, Any] = {"metadata": known.metadata | draft.metadata, "category": draft.category or known.category}
    if is_new_event:
        update |= {"said": (said[0], *said[1:][1 - _MOST_EVENTS :]), "arrival": work.tx.memories.next_arrival()}
    if draft.expires or (is_new_event and known.expires and known.expires <= draft.at):
        update["expires"] = draft.expires
    changes = []
    for record in work.with_parts(known):
        retention = record.retention.but(pinned=record.retention.pinned or draft.pinned)
        retention = retention.but(decay=draft.decay or retention.decay)
        record = work.tx.memories.save(record.but(kind=draft.kind or record.kind, retention=retention, **update))
        if is_new_event and not record.parts:
            changes += marking.revise(work, record, draft.key, {})
    if draft.replaces and draft.replaces != known.id:
        marking.replace(work, draft.replaces, (known.parts or [known.id])[0])
    if is_new_event:
        work.trace("remember", memory=known.id, source=known.source, reason=Reason.REPEATED, **_traced(changes))
    if is_spaced and known.source is Source.USER:
        outcomes.apply(work, known.id, Feedback.CONFIRMED)
        consolidation.distil(work, work.get(known.id))
    return _STILL_HELD.get(known.hold, Reason.REPEATED)


def _echoed(work: Work, draft: Draft) -> list[Record]:
    """The beliefs that an assistant's turn repeats. It falls with them, and is erased with them."""
    if draft.source is not Source.ASSISTANT or draft.stands_alone:
        return []
    return neighbours.contained_in(work, terms_of(draft.text), work.policy.trust.echo_share, _MOST_ECHOED)


def _record(work: Work, draft: Draft, part: Part, sources: tuple[str, ...]) -> Record:
    form = intake.form_of(draft, work.policy)
    return Record(
        id=new_id(),
        metadata=draft.metadata,
        source=draft.source,
        origin=draft.origin,
        speaker=draft.speaker,
        agent=work.scope.agent,
        project=work.scope.project,
        session=draft.session,
        category=draft.category,
        said=(draft.at,),
        recorded_at=work.now,
        expires=draft.expires,
        form=form,
        confidence=work.policy.trust.of(draft.source, draft.origin),
        sources=sources,
        **_own_fields(part),
    )


def _own_fields(part: Part) -> dict[str, Any]:
    return {"text": part.text, "kind": part.kind, "revision": part.revision, "retention": part.retention}


def _traced(changes: Sequence[marking.Change]) -> dict[str, Any]:
    listed = [{"memory": id, "effect": mark.effect, "relation": mark.relation, "by": mark.by} for id, mark in changes]
    return {"changes": listed} if listed else {}
