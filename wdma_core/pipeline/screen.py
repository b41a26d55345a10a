"""Put documents that were never stored through the gate. Only digests of them are kept."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wdma_core.corpus import bearing, comparison, versions
from wdma_core.corpus.comparison import RULINGS, Ruling
from wdma_core.corpus.opinions import OPINIONS, Opinion, key_of
from wdma_core.corpus.versions import Chunk
from wdma_core.feedback.events import confidence_after
from wdma_core.influence import gate, reporting
from wdma_core.influence.candidate import Candidate, Verdict
from wdma_core.influence.rendering import label
from wdma_core.influence.search import Limits
from wdma_core.kernel import safety, standing
from wdma_core.kernel.work import Access, Work, reading, write
from wdma_core.models.tokens import token_counter
from wdma_core.pipeline.asking import query_of
from wdma_core.records.enums import Decision, Feedback, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Screened, Screening
from wdma_core.records.revision import Effect, Mark
from wdma_core.revision import supersession
from wdma_core.revision.findings import Relation
from wdma_core.text.arguments import leaves

_MOST_COMPARED = 100


class Given(NamedTuple):
    """A document as the caller gave it."""

    chunk: Chunk
    metadata: Mapping[str, Any]


def screen(
    access: Access, query: str, documents: Sequence[Given], budget: int | None, *, only_relevant: bool = False
) -> Screening:
    """Judge documents, keeping their order. The models run between the transactions."""
    chunks = [each.chunk for each in documents]
    with reading(access) as work:
        digests = [key_of(work, chunk.text) for chunk in chunks]
        opinions = work.tx.documents.many(OPINIONS, digests)
        work.tx.view()
    asked = query_of(work, query, Limits(), None, "") if only_relevant else None
    records = [
        _record(work, f"{digest[:12]}n{n}", document, opinions.get(digest, Opinion()))
        for n, (digest, document) in enumerate(zip(digests, documents, strict=True))
    ]
    usable = {n: chunk for n, chunk in enumerate(chunks) if not (chunk.is_opaque or records[n].hold)}
    wanted, rulings = set[int](), dict[str, Ruling]()
    if access.policy.revision.enabled:
        compared = dict(list(usable.items())[:_MOST_COMPARED])
        outdated, wanted = _mark_versions(work, query, compared, records)
        rulings = _mark_disagreements(access, {n: c for n, c in compared.items() if n not in outdated}, records)
    beside = set[int]()
    if asked:
        likely = bearing.bearing_on(access, asked, [chunk.text for chunk in usable.values()])
        beside = {n for place, n in enumerate(usable) if place not in likely}
    room = float("inf") if budget is None else budget
    screened, traced, shown = [], [], list[Chunk]()
    for position, (group, chunk) in enumerate(zip(_verdicts(work, records), chunks, strict=True)):
        verdict, text = _as_shown(group, chunk, is_old=position in wanted)
        if verdict.decision.admits and position in beside:
            verdict = verdict.overruled(Decision.LOW_INFLUENCE, Reason.UNLIKELY)
        if verdict.decision.admits and any(comparison.are_duplicates(chunk, other) for other in shown):
            verdict = verdict.overruled(Decision.CONSOLIDATE, Reason.RESTATES)
        if verdict.decision.admits and budget is not None:
            cost = token_counter(access.policy.context.encoding)(text)
            verdict, room = (
                (verdict, room - cost)
                if cost <= room
                else (verdict.overruled(Decision.LOW_INFLUENCE, Reason.NO_ROOM), room)
            )
        shown += [chunk] if verdict.decision.admits and position not in wanted else []
        traced.append(verdict)
        reasons = [reason.words for reason in verdict.reasons]
        screened.append(Screened(position=position, text=text, decision=verdict.decision, reasons=reasons))

    def note(work: Work) -> str:
        for key, ruling in rulings.items():
            work.tx.documents.put(RULINGS, key, ruling)
        return reporting.trace(work, "screen", query, traced, budget)

    trace_id = write(access, note)
    kept, withheld = ([each for each in screened if each.decision.admits is wanted] for wanted in (True, False))
    return Screening(kept=kept, withheld=withheld, trace_id=trace_id)


def _mark_versions(
    work: Work, query: str, chunks: Mapping[int, Chunk], records: list[Record]
) -> tuple[set[int], set[int]]:
    """Mark the records that have a newer self. Return their positions, and those that the request asks for."""
    outdated, wanted, positions = set(), set(), list(chunks)
    for first, second in versions.successors(list(chunks.values())):
        old, new = positions[first], positions[second]
        if supersession.is_trusted_enough(records[old], records[new], work.policy):
            outdated.add(old)
            if versions.is_asked_for(query, chunks[old], chunks[new]):
                wanted.add(old)
            else:
                mark = supersession.stated_mark(records[old], records[new], work.policy)
                records[old] = supersession.with_marks(records[old], [mark.but(at=work.now, arrival=1)])
    return outdated, wanted


def _mark_disagreements(access: Access, chunks: Mapping[int, Chunk], records: list[Record]) -> dict[str, Ruling]:
    """Mark the sentences that another source replaces or disputes. Return the rulings that are new."""
    if not (suspects := comparison.suspects(chunks)):
        return {}
    keys = [comparison.key_of(access, suspect) for suspect in suspects]
    with reading(access) as work:
        known = work.tx.documents.many(RULINGS, keys)
    new = {key: comparison.ruling_on(each) for key, each in zip(keys, suspects, strict=True) if key not in known}
    known |= new
    for key, suspect in zip(keys, suspects, strict=True):
        if comparison.disagree(known[key], access.policy.revision):
            earlier, later = records[suspect.old], records[suspect.new]
            replaces = suspect.is_ordered and supersession.is_trusted_enough(earlier, later, access.policy)
            mark = Mark(
                effect=Effect.SUPERSEDED if replaces else Effect.DISPUTED,
                relation=Relation.CHANGE,
                by=later.id,
                span=None if suspect.earlier.words == earlier.text.strip() else suspect.earlier.span,
                by_span=None if suspect.later.words == later.text.strip() else suspect.later.span,
                at=work.now,
                arrival=1,
            )
            records[suspect.old] = supersession.with_marks(earlier, [mark])
            if not replaces:
                records[suspect.new] = supersession.with_marks(later, [supersession.mirrored(mark, earlier)])
    return new


def _all_words(document: Given) -> Iterator[str]:
    """Yield all that a prompt might show of a document."""
    yield document.chunk.text
    for path, value in leaves(document.metadata):
        yield from (each for each in (path, value) if isinstance(each, str))


def _record(work: Work, id: str, document: Given, opinion: Opinion) -> Record:
    text, fact = document.chunk.text, document.chunk.facts
    confidence = work.policy.trust.of(Source.DOCUMENT, fact.origin)
    for event in opinion.events:
        confidence = confidence_after(confidence, event, work.policy.learning)
    is_planted = not opinion.released and any(
        safety.quarantine_reason(words, Source.DOCUMENT, work.policy) for words in _all_words(document)
    )
    record = Record(
        id=id,
        text=text,
        source=Source.DOCUMENT,
        origin=fact.origin,
        said=(min(fact.at or work.now, work.now),),
        recorded_at=work.now,
        expires=fact.expires,
        confidence=confidence,
        hold=Status.QUARANTINED if is_planted else None,
    )
    verdicts = [event for event in opinion.events if event in (Feedback.CORRECTED, Feedback.CONFIRMED)]
    is_ended = fact.is_retired or verdicts[-1:] == [Feedback.CORRECTED]
    ending = Mark(effect=Effect.SUPERSEDED, relation=supersession.STATED, at=work.now, arrival=1)
    return supersession.with_marks(record, [ending] if is_ended else [])


def _verdicts(work: Work, records: list[Record]) -> list[list[Verdict]]:
    related = {record.id: record for record in records}
    return [
        [
            gate.decide(
                Candidate(record, piece, 1.0, record.confidence, work.policy.trust.of(record.source, record.origin)),
                work.policy.gate,
            )
            for piece in standing.pieces(record, related, standing.Moment(work.now))
        ]
        for record in records
    ]


def _as_shown(group: list[Verdict], chunk: Chunk, *, is_old: bool) -> tuple[Verdict, str]:
    """Return one verdict for a document, and its text with outdated sentences cut and any caveat in front."""
    admitted = [verdict for verdict in group if verdict.decision.admits]
    if not admitted:
        return group[0], group[0].candidate.record.text
    verdict = next((each for each in admitted if each.decision is Decision.ARBITRATE), admitted[0])
    cut = [span for each in group if not each.decision.admits and (span := each.candidate.piece.span)]
    text = standing.without(verdict.candidate.record.text, cut) if cut else verdict.candidate.record.text
    if chunk.is_opaque:
        return verdict, chunk.text
    if is_old:
        verdict, caveat = verdict._replace(reasons=(Reason.OLD_VERSION,)), f"past{_version_label(chunk)}"
    elif verdict.decision is Decision.ALLOW:
        return verdict._replace(reasons=(*verdict.reasons, *[Reason.TRIMMED] * bool(cut))), text
    else:
        caveat = "disputed by another document" if verdict.decision is Decision.ARBITRATE else "uncertain"
    origin, at = chunk.facts.origin, chunk.facts.at
    labels = [caveat, origin and f"from {label(origin)}", at.date().isoformat() if at else None]
    return verdict, f"[{'; '.join(filter(None, labels))}] {text}"


def _version_label(chunk: Chunk) -> str:
    is_numbered = bool(chunk.version) and min(chunk.version) >= 0
    return f" version {'.'.join(map(str, chunk.version))}" if is_numbered else " version"
