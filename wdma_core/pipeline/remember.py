"""A write from start to end: hear each draft, prepare it, store it, revise what it outdates and trace it."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from wdma_core.advice import waiting
from wdma_core.audit.chain import thousandths
from wdma_core.conversation import forget_requests, replays
from wdma_core.conversation.acts import Acts
from wdma_core.conversation.listener import Listener, Turn
from wdma_core.conversation.replays import Written
from wdma_core.errors import IncompleteWriteError, ModelError, StorageError
from wdma_core.feedback import appraisal, events
from wdma_core.kernel import neighbours, overtaking
from wdma_core.kernel.drafts import fingerprint, form_of, given_keys
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import Access, Work, new_id, new_ids, reading, write
from wdma_core.pipeline.prepare import Prepared, prepare
from wdma_core.process import deferring
from wdma_core.process.sharing import in_short_turns
from wdma_core.records import keys
from wdma_core.records.enums import Feedback, Form, Source, Status
from wdma_core.records.memory import Draft, Entry, Record
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Receipt
from wdma_core.records.revision import RevisionState
from wdma_core.records.speech import Voice
from wdma_core.retention import consolidation
from wdma_core.revision import judging, marking
from wdma_core.text import echoes
from wdma_core.text.terms import terms_of

logger = logging.getLogger(__name__)

OnChunk = Callable[[Work, int, list[Written]], None]
"""Runs in a chunk's transaction, with the position of its first draft."""

_CHUNK = 32
_KEPT = (Reason.STORED, Reason.REPEATED, Reason.QUARANTINED, Reason.REPLAYED, Reason.FORGET_REQUEST)
_MOST_EVENTS = 64
_MOST_ECHOED = 4
_LONG = 10_000  # characters
_STILL_HELD: dict[Status | None, Reason] = {Status.QUARANTINED: Reason.QUARANTINED, Status.REVOKED: Reason.REVOKED}


def remember(access: Access, drafts: Sequence[Draft], on_chunk: OnChunk | None = None) -> list[Receipt]:
    """Store drafts, a chunk to a transaction, and return a receipt for each. If one fails, the error has them."""
    outcomes: list[Written] = []
    listener = Listener(access)
    is_long = len(drafts) > _CHUNK or sum(len(draft.text) for draft in drafts) > _LONG
    with observed("remember") as counts, in_short_turns() if is_long else nullcontext():
        counts["texts"] = len(drafts)
        if replaced := [draft.replaces for draft in drafts if draft.replaces]:
            with reading(access) as work:
                for id in replaced:
                    work.get(id)
        for start in range(0, len(drafts), _CHUNK):
            try:
                outcomes += _write_chunk(access, listener, drafts[start : start + _CHUNK], start, on_chunk)
            except (ModelError, StorageError) as error:
                if not outcomes:
                    raise
                missed = [Receipt(id=None, stored=False, reason=f"Not stored: {error}")] * (len(drafts) - start)
                raise IncompleteWriteError(
                    f"Only the first {start} of {len(drafts)} were taken in. {error} Running it again is safe.",
                    [*map(_receipt, outcomes), *missed],
                ) from error
    return [_receipt(outcome) for outcome in outcomes]


def _write_chunk(
    access: Access, listener: Listener, drafts: Sequence[Draft], start: int, on_chunk: OnChunk | None
) -> list[Written]:
    """Prepare some drafts, store them in one transaction, and then act on what they say."""
    embeddings, ready = Embeddings(access.runtime), dict[int, tuple[Draft, Prepared]]()

    def prepared(n: int, draft: Draft) -> Prepared:
        if n in ready:
            return ready[n][1]
        return deferring.ask(n, lambda: prepare(access, [draft], embeddings)[0])  # deleted since it was looked up

    def store(work: Work, turns: Sequence[Turn]) -> tuple[Work, list[Written]] | None:
        if listener.is_outdated(work):
            return None
        outcomes: list[Written] = []
        for n, turn in enumerate(turns):
            after = listener.resolved(turn.after, outcomes)
            outcomes.append(turn.outcome or _write_one(work, turn, after, partial(prepared, n)))
            if outcomes[-1][1] is Reason.OVERTAKEN:
                replays.keep_out(work, turn.given)
        listener.save(work, outcomes)
        if on_chunk and not overtaking.is_erased(work, listener.began):
            on_chunk(work, start, outcomes)
        return work, outcomes

    stored = None
    while stored is None:
        turns = listener.hear(drafts, Acts(embeddings.reading))
        new = _to_prepare(access, turns)
        ready = {n: each for n, each in ready.items() if new.get(n) == each[0]}
        missing = {n: draft for n, draft in new.items() if n not in ready}
        ready |= {
            n: (new[n], p) for n, p in zip(missing, prepare(access, [*missing.values()], embeddings), strict=True)
        }
        stored = write(access, store, turns)
    work, outcomes = stored
    if work.state.wishes:
        forget_requests.grant_pending(access)
    if work.state.unjudged:
        _judge(access)
    return outcomes


def _to_prepare(access: Access, turns: Sequence[Turn]) -> dict[int, Draft]:
    """Return the drafts that have to be embedded, by position. A lone text is seldom known already."""
    new = {n: turn.heard for n, turn in enumerate(turns) if isinstance(turn.heard, Draft)}
    if not new or (len(turns) == 1 and not turns[0].given.message):
        return new
    with reading(access) as work:
        return {n: draft for n, draft in new.items() if _needs_embedding(work, turns[n], draft)}


def _write_one(work: Work, turn: Turn, after: str | None, prepared: Callable[[Draft], Prepared]) -> Written:
    """Store a draft, unless it lacks consent or content, or was fed before."""
    given, heard = turn.given, turn.heard
    if not work.has_consent(given.session, given.category):
        return None, Reason.NO_CONSENT
    if earlier := replays.taken_in(work, given, heard):
        id, reason = earlier
    elif isinstance(heard, Reason):
        id, reason = None, heard
    else:
        at = heard.at if heard.timed else max(heard.at, work.state.latest or heard.at)
        id, reason = _store(work, replace(heard, after=after, at=at), partial(prepared, heard))
    if reason is not Reason.FORGOTTEN:
        replays.note(work, given, heard, turn.previous, id)
    return id, reason


def _store(work: Work, draft: Draft, prepared: Callable[[], Prepared]) -> tuple[str | None, Reason]:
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
    """Store a new text with its passages, and schedule the upkeep that it needs."""
    memories = work.tx.memories
    work.tx.name_owner(work.scope.owner)
    root = _record(work, draft, prepared, sources)
    links = _links(work, draft)
    request, ids = root.id if draft.wish else draft.after, new_ids(len(prepared.parts) + len(prepared.late))
    shared = root.but(parent=root.id, wrapping=("", ""), wish=None)
    if prepared.is_split:
        root = root.but(parts=tuple(ids), revision=RevisionState())
        memories.insert(root, Entry(), identity)
    records = []
    for id, part in zip(ids, prepared.parts, strict=False):
        entry = part.entry._replace(terms=part.entry.terms + links)
        record = _with_request(shared.but(id=id, **part.fields) if prepared.is_split else root, request)
        records.append(memories.insert(record, entry, None if record.parent else identity))
        _take_in(work, records[-1], entry, draft)
    first, late = memories[records[0].id], list(zip(ids[len(records) :], prepared.late, strict=True))
    models = {
        n: _with_request(shared.but(id=id, **_like(first, each.fields)), request)
        for n, (id, each) in enumerate(late)
        if each.model == n
    }
    memories.insert_alike([(id, models[each.model], each.words.with_terms(links)) for id, each in late])
    records += models.values()
    work.state.wishes += (root.id,) * bool(draft.wish)
    if draft.replaces:
        marking.replace(work, draft.replaces, records[0].id)
    judging.queue(work, memories.many(record.id for record in records).values())
    waiting.add(work, (record.id for record in records))
    is_batch_full = (work.state.next_seq - work.state.reviewed) >= work.policy.search.index_batch
    work.schedule_upkeep(work.now if is_batch_full else min(work.now, draft.at) + timedelta(days=1))
    return (
        root.id,
        Reason.QUARANTINED if prepared.quarantine else Reason.FORGET_REQUEST if draft.wish else Reason.STORED,
    )


def _take_in(work: Work, record: Record, entry: Entry, draft: Draft) -> None:
    """Apply a new record's key, appraise the record and trace both."""
    nearest = None if entry.vector is None else neighbours.nearest_cosine(work, record, entry.vector)
    changes = marking.by_key(work, record, draft.key)
    learning = appraisal.encode(work, record.id, nearest, changes)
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


def _like(first: Record, own: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a book's late passage, which fares as the first did. To weigh each would take too long."""
    fields: dict[str, Any] = own | {"learning": first.learning}
    if first.retention.regime is not fields["retention"].regime:
        fields["retention"] = fields["retention"].but(regime=first.retention.regime)
    if first.revision.marks:
        fields["revision"] = fields["revision"].but(marks=first.revision.marks)
    return fields


def _repeat(work: Work, known: Record, draft: Draft) -> Reason:
    """Note that a stored text was said again."""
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
            changes += marking.by_key(work, record, draft.key) + marking.turn_back(work, record)
    if draft.replaces and draft.replaces != known.id:
        marking.replace(work, draft.replaces, (known.parts or [known.id])[0])
    if is_new_event:
        judging.queue(work, work.with_parts(known))
        work.trace("remember", memory=known.id, source=known.source, reason=Reason.REPEATED, **_traced(changes))
    if is_spaced and known.source is Source.USER:
        events.apply(work, known.id, Feedback.CONFIRMED)
        consolidation.distil(work, work.get(known.id))
    return _STILL_HELD.get(known.hold, Reason.FORGET_REQUEST if draft.wish else Reason.REPEATED)


def _echoed(work: Work, draft: Draft) -> list[Record]:
    """Return the beliefs that an assistant's turn repeats. It falls with them, and is erased with them."""
    if draft.source is not Source.ASSISTANT or draft.stands_alone:
        return []
    return neighbours.contained_in(work, terms_of(draft.text), work.policy.trust.echo_share, _MOST_ECHOED)


def _record(work: Work, draft: Draft, prepared: Prepared, sources: tuple[str, ...]) -> Record:
    """Build the record of the whole message, which is of the kind of its first passage."""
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
        form=form_of(draft, work.policy) if is_own else Form.EPISODE,
        confidence=work.policy.trust.of(draft.source, draft.origin),
        hold=Status.QUARANTINED if prepared.quarantine else None,
        hold_reason=prepared.quarantine,
        sources=sources,
        sentences=() if prepared.is_split else first["sentences"],
        speech=draft.speech.but(muted=()) if prepared.is_split else draft.speech,
        **{name: first[name] for name in ("kind", "revision", "retention")},
    )


def _links(work: Work, draft: Draft) -> tuple[str, ...]:
    answers = [keys.answers(draft.after)] if draft.speech.is_turn and draft.after else []
    return *given_keys(work, draft), *answers, *[keys.WISH] * bool(draft.wish)


def _with_request(record: Record, request: str | None) -> Record:
    """Name the request to forget that a record is, or answers. It had no id until now."""
    muted = tuple(m.but(request=request) if m.reason is Reason.FORGET_ASKED else m for m in record.speech.muted)
    return record.but(speech=record.speech.but(muted=muted)) if muted else record


def _traced(changes: Sequence[marking.Change]) -> dict[str, Any]:
    listed = [{"memory": id, "effect": mark.effect, "relation": mark.relation, "by": mark.by} for id, mark in changes]
    return {"changes": listed} if listed else {}


def _judge(access: Access) -> None:
    """Revise by what was just stored. The write has committed, so a failure here must not seem to undo it."""
    try:
        judging.judge_waiting(access)
    except StorageError as error:
        logger.warning("A write is stored, and the next recall will revise by it: %s", error)


def _needs_embedding(work: Work, turn: Turn, draft: Draft) -> bool:
    is_known = work.tx.memories.with_fingerprint(fingerprint(work, draft)) is not None
    return not (is_known or replays.taken_in(work, turn.given, draft))


def _receipt(outcome: Written) -> Receipt:
    id, reason = outcome
    return Receipt(id=id, stored=id is not None and reason in _KEPT, reason=reason.words)
