"""Delete for good: sentences, messages with their echoes, or all of a user. Each is one transaction."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from wdma_core.conversation import forget_requests
from wdma_core.kernel import deletion, drafts, neighbours, resolve
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.feature import OnErase
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import Access, Work, reading, writing
from wdma_core.pipeline import prepare
from wdma_core.pipeline.features import FEATURES, STATE
from wdma_core.records.enums import SPOKEN, Form, Source
from wdma_core.records.memory import Entry, Record, span_named
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import Span
from wdma_core.records.scope import Scope
from wdma_core.records.speech import Muting, Voice
from wdma_core.storage.owners import OwnerState
from wdma_core.text import echoes
from wdma_core.text.terms import terms_of
from wdma_core.values.stored import namespaces_of

_FEW = 16


class _Cut(NamedTuple):
    """A record, the spans to take out of it, and what is left, if anything."""

    record: Record
    spans: list[Span]
    rest: tuple[Record, Entry] | None


def forget(access: Access, ids: Sequence[str]) -> int:
    """Delete memories and sentences, and count them. What is left of a message is embedded before the transaction."""
    while True:
        cuts = _planned(access, [id for id in ids if span_named(id)])
        with writing(access) as work:
            whole = {(record := work.get(id)).root: work.get(record.root) for id in ids if not span_named(id)}
            if any(work.get(cut.record.id).text != cut.record.text for cut in cuts):
                continue  # another sentence of it went meanwhile
            return _apply(work, list(whole.values()), [cut for cut in cuts if cut.record.root not in whole])


def settle_request(access: Access, id: str, *, delete: bool) -> int:
    """Close a request to forget, deleting what it covers or letting that back in. Return how many sentences that is."""
    forget_requests.grant_pending(access)
    with reading(access) as work:
        request = forget_requests.named(work, id)
    deleted = 0
    if delete:
        with observed("forget"):
            deleted = forget(access, [each.id for each in request.memories])
    with writing(access) as work:
        return deleted + forget_requests.close(work, id)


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
        with observed("erase"), writing(access._replace(scope=Scope(owner._replace(name=name)))) as work:
            count += _erase_owner(work)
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
    deletion.finish(work)
    return count


def _planned(access: Access, ids: Sequence[str]) -> list[_Cut]:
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


def _apply(work: Work, whole: list[Record], cuts: Sequence[_Cut]) -> int:
    memories = work.tx.memories
    emptied = {cut.record.id for cut in cuts if cut.rest is None}
    roots = memories.many(cut.record.root for cut in cuts)
    whole += [root for root in roots.values() if emptied.issuperset(root.parts or [root.id])]
    cuts = [cut for cut in cuts if cut.record.root not in {record.id for record in whole}]
    gone = [(part, None) for record in whole for part in work.with_parts(record)]
    copies = _copies_of(work, [*gone, *((cut.record, span) for cut in cuts for span in cut.spans)])
    cut_ids = [id for cut in cuts for id in (cut.record.id, cut.record.root)]
    copies += [memories[each.root] for each in memories.derived_from(cut_ids).values()]
    work.tx.documents.delete_derived_from(cut_ids)
    for cut in cuts:
        deletion.note_gone(work, memories[cut.record.root])
        _cut_out(work, cut)
    spared = {cut.record.root for cut in cuts}
    doomed = [*whole, *(copy for copy in copies if copy.id not in spared)]
    return sum(len(cut.spans) for cut in cuts) + deletion.destroy(work, doomed, "forget", cut=cut_ids)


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


def _copies_of(work: Work, gone: Sequence[tuple[Record, Span | None]]) -> list[Record]:
    """Take some records, or sentences of them, out of the features' documents. Return the messages that repeat them."""
    copies, quoted = repeats_of(work, gone)
    for feature in FEATURES:
        feature.on_forget(work, quoted)
    return copies


def repeats_of(work: Work, gone: Sequence[tuple[Record, Span | None]]) -> tuple[list[Record], list[echoes.Quoted]]:
    """Return the messages that repeat some records or sentences, and the words by which other copies are known."""
    share, copies, quoted = work.policy.trust.echo_share, [], []
    for record, span in gone:
        text, reply = record.sentence(span), record.reply_at(span)
        rare = _known_only_from(work, record, text)
        quoted.append(
            echoes.Quoted(text, reply.question if reply else None, frozenset(rare), is_sentence=span is not None)
        )
        terms = terms_of(text) if record.form is Form.BELIEF else ()
        searches = [*[(terms, share)] * (len(terms) > 1), *(((term,), 1.0) for term in rare)]
        found = ((other, wanted) for wanted, least in searches for other in neighbours.containing(work, wanted, least))
        copies += [work.tx.memories[other.root] for other, wanted in found if _may_copy(work, record, other, wanted)]
    return copies, quoted


def _may_copy(work: Work, original: Record, other: Record, terms: Sequence[str]) -> bool:
    """Tell whether an episode, or the question that a reply keeps, could have taken some terms from the original."""
    can_read = work.scope._replace(agent=other.agent, project=other.project).can_read(original.agent, original.project)
    if other.reply and other.root != original.root and original.form is Form.BELIEF:
        return can_read and set(terms_of(other.reply.question)).issuperset(terms)
    is_possible = original.form is Form.BELIEF or other.source is Source.ASSISTANT  # only the assistant repeats a tool
    return other.form is Form.EPISODE and other.speech.voice is Voice.OWN and can_read and is_possible


def _known_only_from(work: Work, record: Record, text: str) -> set[str]:
    """Return the rare terms of a text that no other belief has, nor anything said before it."""
    if record.parts or record.source is Source.ASSISTANT or record.form not in SPOKEN:
        return set()
    own = [part.seq for part in work.with_parts(work.tx.memories[record.root])]
    with work.tx.view() as view:
        said, position = record.said[0].timestamp(), min(own) - view.base
        others = view["belief"] | (view["first_at"] < said)
        others[:position] |= view["first_at"][:position] == said
        others &= view["alive"]
        others[[seq - view.base for seq in own]] = False
        holders = {term: (found := view.holders(term))[others[found]] + view.base for term in echoes.rare_terms(text)}
    # A reply that holds a term only in its question had it from the assistant.
    return {
        term
        for term, seqs in holders.items()
        if len(seqs) <= _FEW and not any(term in terms_of(each.text) for each in work.tx.memories.at(seqs).values())
    }
