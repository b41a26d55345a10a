"""Put documents that were never stored through the gate. Only digests of them are kept."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

from wdma_core.corpus import provenance
from wdma_core.feedback.events import confidence_after
from wdma_core.influence import gate, reporting
from wdma_core.influence.candidate import Candidate, Verdict
from wdma_core.influence.rendering import label
from wdma_core.kernel import safety, standing
from wdma_core.kernel.transactions import reading, writing
from wdma_core.kernel.work import Access, Work
from wdma_core.models.tokens import token_counter
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Decision, Feedback, Source, Status
from wdma_core.records.memory import Record
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Screened, Screening
from wdma_core.records.revision import Effect, Mark
from wdma_core.revision import supersession
from wdma_core.revision.rules.judge import compare
from wdma_core.revision.rules.model import Relation
from wdma_core.storage.documents import Collection
from wdma_core.text.claims.parser import read


class _Opinion(Frozen):
    """What callers have said of one document."""

    events: tuple[Feedback, ...] = ()
    released: bool = False


_OPINIONS = Collection("opinions", _Opinion)
_MOST_COMPARED = 40
_LONGEST_COMPARED = 8000
_MOST_EVENTS = 50
_DISAGREES = (Relation.CHANGE, Relation.CORRECTION, Relation.ENDING)


def screen(
    access: Access, query: str, documents: Sequence[tuple[str, Mapping[str, Any]]], budget: int | None
) -> Screening:
    """Judge (text, metadata) pairs, keeping their order."""
    facts = [provenance.provenance_of(metadata) for _, metadata in documents]
    with reading(access) as work:
        digests = [_digest(work, text) for text, _ in documents]
        opinions = work.tx.documents.many(_OPINIONS, digests)
    records = [
        _record(work, f"{digest[:12]}n{n}", text, fact, opinions.get(digest, _Opinion()))
        for n, (digest, (text, _), fact) in enumerate(zip(digests, documents, facts, strict=True))
    ]
    if access.policy.revision.enabled:
        records = _compared(work, records, facts)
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


def note(work: Work, text: str, event: Feedback | None) -> None:
    """Keep feedback about a text or, with None, that it was reviewed and is safe."""
    key = _digest(work, text)
    opinion = work.tx.documents.get(_OPINIONS, key) or _Opinion()
    opinion = opinion.but(events=(*opinion.events, event)[-_MOST_EVENTS:]) if event else _Opinion(released=True)
    work.tx.name_owner(work.scope.owner)
    work.tx.documents.put(_OPINIONS, key, opinion)
    work.trace("feedback" if event else "release", document=key[:12], feedback=event)


def _digest(work: Work, text: str) -> str:
    return work.runtime.ledger.digest(*work.scope.owner, " ".join(text.casefold().split()))


def _record(work: Work, id: str, text: str, fact: provenance.Provenance, opinion: _Opinion) -> Record:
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


def _compared(work: Work, records: list[Record], facts: list[provenance.Provenance]) -> list[Record]:
    """Mark versions and sure disagreements only, since a clean corpus is full of sentences that look alike."""
    marks: list[list[Mark]] = [[] for _ in records]
    for first, second in permutations(range(min(len(records), _MOST_COMPARED)), 2):
        old, new = records[first], records[second]
        if provenance.is_later(facts[first], facts[second]) or new.hold or old.hold:
            continue
        replaces = provenance.is_later(facts[second], facts[first]) and supersession.is_trusted_enough(
            old, new, work.policy
        )
        mark = Mark(effect=Effect.SUPERSEDED, relation=supersession.STATED, by=new.id, at=work.now, arrival=1)
        if replaces and provenance.is_newer_version(facts[second], facts[first], new.text, old.text):
            marks[first].append(mark)
            continue
        for finding in compare(read(old.text[:_LONGEST_COMPARED]), read(new.text[:_LONGEST_COMPARED])):
            found = mark.but(relation=finding.relation, span=finding.old, by_span=finding.new)
            if finding.is_sure and finding.relation in _DISAGREES and replaces:
                marks[first].append(found)
            elif (finding.is_sure and finding.relation in _DISAGREES) or finding.relation is Relation.RESTATEMENT:
                found = found.but(
                    effect=Effect.RESTATED if finding.relation is Relation.RESTATEMENT else Effect.DISPUTED
                )
                marks[first].append(found)
                marks[second].append(supersession.mirrored(found, old))
    return [supersession.with_marks(record, added) for record, added in zip(records, marks, strict=True)]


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
    """One verdict for a document, and its text with outdated sentences cut and any caveat in front."""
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
