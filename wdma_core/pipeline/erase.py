"""Delete for good: sentences, messages with their echoes, or all of a user. Each is one transaction."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.conversation import forget_requests
from wdma_core.kernel import deletion, drafts, resolve
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.feature import Edit, OnErase
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import Access, Work, read, reading, write
from wdma_core.pipeline import copies, prepare
from wdma_core.pipeline.features import FEATURES, STATE
from wdma_core.process.sharing import in_short_turns
from wdma_core.records.memory import Entry, Record, span_named
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import Span
from wdma_core.records.scope import Scope
from wdma_core.records.speech import Muting
from wdma_core.storage.owners import OwnerState
from wdma_core.text.quotes import Quotes
from wdma_core.values.stored import namespaces_of


class _Cut(NamedTuple):
    """A record, the spans to take out of it, and what is left, if anything."""

    record: Record
    spans: list[Span]
    rest: tuple[Record, Entry] | None


class Plan(NamedTuple):
    """All that one `forget` destroys, worked out from a snapshot so that its transaction is short."""

    whole: list[str]
    cuts: list[_Cut]
    gone: list[copies.Gone]
    copies: set[str]
    quotes: Quotes
    edits: list[Edit]
    seen: OwnerState


def forget(access: Access, ids: Sequence[str]) -> int:
    """Delete memories and sentences, and count them. What is left of a message is embedded before the transaction."""
    count = None
    with in_short_turns():
        while count is None:
            count = write(access, _apply, plan_for(access, ids))
    return count


def plan_for(access: Access, ids: Sequence[str]) -> Plan:
    """Work out what forgetting some memories and sentences destroys. It changes nothing."""
    cuts = _cuts(access, [id for id in ids if span_named(id)])
    return read(access, _planned, [id for id in ids if not span_named(id)], cuts)


def settle_request(access: Access, id: str, *, delete: bool) -> int:
    """Close a request to forget, deleting what it covers or letting that back in. Return how many sentences that is."""
    forget_requests.grant_pending(access)
    with reading(access) as work:
        request = forget_requests.named(work, id)
    deleted = 0
    if delete:
        with observed("forget"):
            deleted = forget(access, [each.id for each in request.memories])
    return deleted + write(access, forget_requests.close, id)


def erase(access: Access, *, namespaces: bool) -> int:
    """Erase a user, and with `namespaces` the LangGraph namespaces labelled with their id. Count the memories."""
    owner = access.scope.owner
    others = namespaces_of(access.runtime, owner.name)
    if others and not namespaces:
        warnings.warn(
            f"{len(others)} LangGraph namespaces, such as {tuple(others[0].split('.'))}, are labelled with this "
            "user's id and were not erased. If they are this person's, call erase(namespaces=True).",
            stacklevel=3,
        )
    count = 0
    for name in (owner.name, *(others if namespaces else ())):
        with observed("erase"):
            count += write(access._replace(scope=Scope(owner._replace(name=name))), _erase_owner)
    return count


def _erase_owner(work: Work) -> int:
    """Destroy everything of the owner but their traces, tombstones and consents. Return how many memories went."""
    count, state = work.tx.delete_everything(), work.state
    for name, fate in STATE.items():
        if fate.on_erase is OnErase.RESET:
            setattr(state, name, OwnerState.model_fields[name].get_default(call_default_factory=True))
        elif fate.on_erase is OnErase.SKIP_AHEAD:
            setattr(state, name, state.next_seq)
    for feature in FEATURES:
        feature.on_erase(work)
    work.trace("erase", memories=count)
    deletion.retire_index(work)
    deletion.finish(work)
    deletion.outlast_work_in_flight(work)
    state.erased_at = state.forgot_at
    return count


def _cuts(access: Access, ids: Sequence[str]) -> list[_Cut]:
    if not ids:
        return []
    spans: defaultdict[str, list[Span]] = defaultdict(list)
    with reading(access) as work:
        for record, piece in (resolve.piece_named(work, id) for id in dict.fromkeys(ids)):
            spans[record.id] += [piece.span] if piece.span else []
        records = work.tx.memories.many(spans)
        entries = work.tx.memories.entries(record.seq for record in records.values())
    embeddings, cuts = Embeddings(access.runtime), []
    for id, record in records.items():
        rest = _blanked(record, spans[id])
        is_left = any(map(str.isalnum, rest.text))
        refiled = prepare.refiled(access, rest, entries[record.seq].terms, embeddings) if is_left else None
        cuts.append(_Cut(record, spans[id], refiled))
    return cuts


def _planned(work: Work, ids: Sequence[str], cuts: Sequence[_Cut]) -> Plan:
    whole = {(root := work.get(id).root): work.get(root) for id in ids}
    emptied = {cut.record.id for cut in cuts if cut.rest is None}
    roots = work.tx.memories.many(cut.record.root for cut in cuts)
    whole |= {id: root for id, root in roots.items() if emptied.issuperset(root.parts or [id])}
    cuts = [cut for cut in cuts if cut.record.root not in whole]
    going = [(part, None) for record in whole.values() for part in work.with_parts(record)]
    gone = copies.described(work, [*going, *((work.get(c.record.id), span) for c in cuts for span in c.spans)])
    quotes = Quotes([each.quoted for each in gone], work.policy.trust.echo_share)
    return Plan([*whole], cuts, gone, copies.among_memories(work, gone), quotes, _edits(work, quotes), work.state)


def _edits(work: Work, quotes: Quotes) -> list[Edit]:
    return [edit for feature in FEATURES for edit in feature.quoting(work, quotes)]


def _apply(work: Work, plan: Plan) -> int | None:
    """Carry out a plan, and catch up with what was added since. Return None if another deletion has outdated it."""
    memories, cuts = work.tx.memories, plan.cuts
    if work.state.forgot_at != plan.seen.forgot_at or any(work.get(c.record.id).text != c.record.text for c in cuts):
        return None
    whole = [work.get(id) for id in plan.whole]
    is_as_planned = work.state.document_edits == plan.seen.document_edits
    _edit_documents(work, plan.edits if is_as_planned else _edits(work, plan.quotes))
    for feature in FEATURES:
        feature.on_forget(work, plan.quotes)
    cut_ids = [id for cut in cuts for id in (cut.record.id, cut.record.root)]
    repeating = plan.copies | copies.among_memories(work, plan.gone, plan.seen.next_seq)
    repeating |= {each.root for each in memories.derived_from(cut_ids).values()}
    work.tx.documents.delete_derived_from(cut_ids)
    for cut in cuts:
        deletion.note_gone(work, [memories[cut.record.root]])
        _cut_out(work, cut)
    doomed = [*whole, *memories.many(sorted(repeating - set(cut_ids))).values()]
    count = sum(len(cut.spans) for cut in cuts) + deletion.destroy(work, doomed, "forget", cut=cut_ids)
    deletion.outlast_work_in_flight(work)
    return count


def _edit_documents(work: Work, edits: Sequence[Edit]) -> None:
    for collection in dict.fromkeys(edit.collection for edit in edits):
        work.tx.documents.delete(collection, *(e.key for e in edits if e.collection == collection and e.rest is None))
    for edit in edits:
        if edit.rest is not None:
            work.tx.documents.put(*edit)


def _cut_out(work: Work, cut: _Cut) -> None:
    memories = work.tx.memories
    record = memories[cut.record.id]
    if record.parent:
        root = memories[record.parent]
        start = _offset(work, root, record)
        root = _blanked(root, [(start + left, start + right) for left, right in cut.spans])
        root = root.but(parts=tuple(id for id in root.parts if cut.rest or id != record.id))
        memories.reinsert(root, Entry(), _free_fingerprint(work, root, ()))
    if cut.rest is None:
        memories.delete([record])
        return
    refiled, entry = cut.rest
    retention = record.retention.but(critical=refiled.retention.critical, bears_on=refiled.retention.bears_on)
    record = _blanked(record, cut.spans).but(retention=retention, sentences=refiled.sentences)
    memories.reinsert(record, entry, None if record.parent else _free_fingerprint(work, record, entry.terms))


def _blanked(record: Record, spans: Sequence[Span]) -> Record:
    text = record.text
    for start, end in spans:
        text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"

    def is_left(span: Span | None) -> bool:
        return span is None or bool(text[slice(*span)].strip())

    muted = [each for each in record.speech.muted if is_left(each.span) or each.reason is Reason.ERASED]
    muted += [Muting(reason=Reason.ERASED, span=span) for span in spans]
    revision = record.revision.but(
        marks=tuple(mark for mark in record.revision.marks if is_left(mark.span)),
        passing=tuple(each for each in record.revision.passing if is_left(each[0])),
        days=tuple(each for each in record.revision.days if is_left(each[0])),
    )
    reply = record.reply if record.reply and is_left((0, record.reply.end)) else None
    return record.but(
        text=text, reply=reply, wish=None, revision=revision, speech=record.speech.but(muted=tuple(muted))
    )


def _offset(work: Work, root: Record, part: Record) -> int:
    position = 0
    for each in work.with_parts(root)[1:]:
        position = root.text.index(each.text, position)
        if each.id == part.id:
            break
        position += len(each.text)
    return position


def _free_fingerprint(work: Work, record: Record, terms: Sequence[str]) -> str | None:
    identity = drafts.fingerprint(work, record, terms)
    return None if work.tx.memories.with_fingerprint(identity) else identity
