"""The transactional half of a write: one draft becomes a new memory, or one more event on an old one."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from wdma_core.audit.chain import thousandths
from wdma_core.feedback import appraisal, events
from wdma_core.kernel import drafts, neighbours
from wdma_core.kernel.work import Work, new_id
from wdma_core.pipeline.prepare import Prepared
from wdma_core.records import keys
from wdma_core.records.enums import Feedback, Form, Source, Status
from wdma_core.records.memory import Draft, Entry, Record
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import RevisionState
from wdma_core.records.speech import Voice
from wdma_core.retention import consolidation
from wdma_core.revision import marking
from wdma_core.text import echoes
from wdma_core.text.terms import terms_of

_MOST_EVENTS = 64
_MOST_ECHOED = 4
_NEAREST = 3
_STILL_HELD: dict[Status | None, Reason] = {Status.QUARANTINED: Reason.QUARANTINED, Status.REVOKED: Reason.REVOKED}


def fingerprint(work: Work, said: Draft | Record, terms: Sequence[str] = ()) -> str:
    """Return what two sayings of the same thing by the same source share. A record's key is among its `terms`."""
    scope = work.scope if isinstance(said, Draft) else said
    given = _given(work, said) if isinstance(said, Draft) else [term for term in terms if keys.is_given(term)]
    labels = (*work.scope.owner, scope.agent, scope.project, said.speaker, said.source, said.origin, given)
    setting = [said.reply.question] if said.reply else []
    setting += [said.speech.voice] if said.speech.voice is not Voice.OWN else []
    return work.runtime.ledger.digest(*labels, said.text.strip(), *setting)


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
    if echoed and echoes.is_pure_echo(draft.text, (record.statement() for record in echoed)):
        return None, Reason.ECHO
    return _insert(work, draft, prepared(), identity, tuple(record.id for record in echoed))


def _insert(
    work: Work, draft: Draft, prepared: Prepared, identity: str, sources: tuple[str, ...]
) -> tuple[str, Reason]:
    memories = work.tx.memories
    work.tx.name_owner(work.scope.owner)
    root = _record(work, draft, prepared, sources)
    links = _links(work, draft)
    entries = [part.entry._replace(terms=part.entry.terms + links) for part in prepared.parts]
    if prepared.is_split:
        shared = root.but(parent=root.id, wrapping=("", ""), wish=None)
        records = [shared.but(id=new_id(), **part.fields) for part in prepared.parts]
        root = root.but(parts=tuple(record.id for record in records), revision=RevisionState())
        memories.insert(root, Entry(), identity)
    else:
        records = [root]
    for record, entry in zip(records, entries, strict=True):
        record = _with_request(record, root.id if draft.wish else draft.after)
        record = memories.insert(record, entry, None if record.parent else identity)
        _take_in(work, record, entry, draft)
    work.state.wishes += (root.id,) * bool(draft.wish)
    if draft.replaces:
        marking.replace(work, draft.replaces, records[0].id)
    if any(record.revision.reread for record in records):
        work.state.reread_due = work.now + timedelta(seconds=work.policy.revision.model_pause_seconds)
        work.schedule_upkeep(work.state.reread_due)
    is_batch_full = (work.state.next_seq - work.state.reviewed) >= work.policy.search.index_batch
    work.schedule_upkeep(work.now if is_batch_full else min(work.now, draft.at) + timedelta(days=1))
    return (
        root.id,
        Reason.QUARANTINED if prepared.quarantine else Reason.FORGET_REQUEST if draft.wish else Reason.STORED,
    )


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
    if is_new_event and draft.wish:
        known = work.tx.memories.save(known.but(wish=draft.wish.but(after=draft.after)))
        work.state.wishes += (known.id,)
    for record in work.with_parts(known):
        if is_new_event and known.source is Source.USER and not draft.wish:  # to say it again is to want it known
            muted = tuple(each for each in record.speech.muted if each.reason is not Reason.FORGET_ASKED)
            record = record.but(speech=record.speech.but(muted=muted))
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
        events.apply(work, known.id, Feedback.CONFIRMED)
        consolidation.distil(work, work.get(known.id))
    return _STILL_HELD.get(known.hold, Reason.FORGET_REQUEST if draft.wish else Reason.REPEATED)


def _echoed(work: Work, draft: Draft) -> list[Record]:
    """The beliefs that an assistant's turn repeats. It falls with them, and is erased with them."""
    if draft.source is not Source.ASSISTANT or draft.stands_alone:
        return []
    return neighbours.contained_in(work, terms_of(draft.text), work.policy.trust.echo_share, _MOST_ECHOED)


def _record(work: Work, draft: Draft, prepared: Prepared, sources: tuple[str, ...]) -> Record:
    """The whole message, which is of the kind of its first passage."""
    first = prepared.parts[0].fields
    is_own = not draft.segments or any(each.voice is Voice.OWN for each in draft.segments)
    return Record(
        id=new_id(),
        text=draft.text,
        metadata=draft.metadata,
        reply=draft.reply,
        wrapping=draft.wrapping,
        wish=draft.wish and draft.wish.but(after=draft.after),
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
        form=drafts.form_of(draft, work.policy) if is_own else Form.EPISODE,
        confidence=work.policy.trust.of(draft.source, draft.origin),
        hold=Status.QUARANTINED if prepared.quarantine else None,
        hold_reason=prepared.quarantine,
        sources=sources,
        speech=draft.speech.but(muted=()) if prepared.is_split else draft.speech,
        **{name: first[name] for name in ("kind", "revision", "retention")},
    )


def _links(work: Work, draft: Draft) -> tuple[str, ...]:
    answers = [keys.answers(draft.after)] if draft.speech.is_turn and draft.after else []
    return *_given(work, draft), *answers, *[keys.WISH] * bool(draft.wish)


def _with_request(record: Record, request: str | None) -> Record:
    """Name the request to forget that a record is, or answers. It had no id until now."""
    muted = tuple(m.but(request=request) if m.reason is Reason.FORGET_ASKED else m for m in record.speech.muted)
    return record.but(speech=record.speech.but(muted=muted)) if muted else record


def _traced(changes: Sequence[marking.Change]) -> dict[str, Any]:
    listed = [{"memory": id, "effect": mark.effect, "relation": mark.relation, "by": mark.by} for id, mark in changes]
    return {"changes": listed} if listed else {}
