"""Put documents that were never stored through the gate. Only digests of them are kept."""

from collections.abc import Mapping, Sequence
from typing import Any

from wdma_core.corpus import comparison, provenance
from wdma_core.corpus.opinions import OPINIONS, Opinion, key_of
from wdma_core.feedback.events import confidence_after
from wdma_core.influence import gate, reporting
from wdma_core.influence.candidate import Candidate, Verdict
from wdma_core.influence.rendering import label
from wdma_core.kernel import safety, standing
from wdma_core.kernel.work import Access, Work, reading, writing
from wdma_core.models.tokens import token_counter
from wdma_core.records.enums import Decision, Feedback, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Screened, Screening
from wdma_core.records.revision import Effect, Mark
from wdma_core.revision import supersession


def screen(
    access: Access, query: str, documents: Sequence[tuple[str, Mapping[str, Any]]], budget: int | None
) -> Screening:
    """Judge (text, metadata) pairs, keeping their order."""
    facts = [provenance.provenance_of(metadata) for _, metadata in documents]
    with reading(access) as work:
        digests = [key_of(work, text) for text, _ in documents]
        opinions = work.tx.documents.many(OPINIONS, digests)
    records = [
        _record(work, f"{digest[:12]}n{n}", text, fact, opinions.get(digest, Opinion()))
        for n, (digest, (text, _), fact) in enumerate(zip(digests, documents, facts, strict=True))
    ]
    if access.policy.revision.enabled:
        records = comparison.compared(work, records, facts)
    verdicts = _verdicts(work, records)
    room = float("inf") if budget is None else budget
    screened, traced, shown = [], [], set[str]()
    for position, (group, fact) in enumerate(zip(verdicts, facts, strict=True)):
        verdict, text = _as_shown(group, fact)
        if verdict.decision.admits and (
            digests[position] in shown or not shown.isdisjoint(verdict.candidate.piece.restates)
        ):
            verdict = verdict.overruled(Decision.CONSOLIDATE, Reason.RESTATES)
        if verdict.decision.admits and budget is not None:
            cost = token_counter(access.policy.context.encoding)(text)
            verdict, room = (
                (verdict, room - cost)
                if cost <= room
                else (verdict.overruled(Decision.LOW_INFLUENCE, Reason.NO_ROOM), room)
            )
        shown |= {digests[position], verdict.candidate.record.id} if verdict.decision.admits else set()
        traced.append(verdict)
        reasons = [reason.words for reason in verdict.reasons]
        screened.append(Screened(position=position, text=text, decision=verdict.decision, reasons=reasons))
    with writing(access) as work:
        trace_id = reporting.trace(work, "screen", query, traced, budget)
    kept, withheld = ([each for each in screened if each.decision.admits is wanted] for wanted in (True, False))
    return Screening(kept=kept, withheld=withheld, trace_id=trace_id)


def _record(work: Work, id: str, text: str, fact: provenance.Provenance, opinion: Opinion) -> Record:
    confidence = work.policy.trust.of(Source.DOCUMENT, fact.origin)
    for event in opinion.events:
        confidence = confidence_after(confidence, event, work.policy.learning)
    is_planted = not opinion.released and safety.quarantine_reason(text, Source.DOCUMENT, work.policy)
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


def _as_shown(group: list[Verdict], fact: provenance.Provenance) -> tuple[Verdict, str]:
    """Return one verdict for a document, and its text with outdated sentences cut and any caveat in front."""
    admitted = [verdict for verdict in group if verdict.decision.admits]
    if not admitted:
        return group[0], group[0].candidate.record.text
    verdict = next((each for each in admitted if each.decision is Decision.ARBITRATE), admitted[0])
    cut = [span for each in group if not each.decision.admits and (span := each.candidate.piece.span)]
    text = standing.without(verdict.candidate.record.text, cut) if cut else verdict.candidate.record.text
    if verdict.decision is Decision.ALLOW:
        return verdict._replace(reasons=(*verdict.reasons, *[Reason.TRIMMED] * bool(cut))), text
    caveat = "disputed by another document" if verdict.decision is Decision.ARBITRATE else "uncertain"
    labels = [caveat, fact.origin and f"from {label(fact.origin)}", fact.at.date().isoformat() if fact.at else None]
    return verdict, f"[{'; '.join(filter(None, labels))}] {text}"
