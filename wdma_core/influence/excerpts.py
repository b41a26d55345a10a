"""Cut a message down to the sentences that bear on a request."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import reduce

import numpy as np

from wdma_core.influence import relevance
from wdma_core.influence.candidate import Candidate, Verdict
from wdma_core.models import sketches
from wdma_core.records.base import Vectors
from wdma_core.records.enums import Decision
from wdma_core.records.memory import Record
from wdma_core.records.query import Need, Query
from wdma_core.records.reasons import Reason
from wdma_core.records.revision import Effect, Span
from wdma_core.records.roles import CHATTER, DIRECTING, LASTING, Role, Sentence
from wdma_core.text.terms import terms_of

_FAR_BELOW, _UNRELATED = 0.15, 0.25
_STRICTER_IF_PRIVATE = 0.05

Chooser = Callable[[Candidate], Collection[Sentence]]


def for_request(verdicts: Sequence[Verdict], query: Query) -> list[Verdict]:
    """Leave out of each match its pleasantries, its old questions and the facts that are about something else."""
    probes, revising = None, _revising(verdicts)
    if query.reading is not None:
        is_asked = query.wants(Need.ASK, Need.MANY) >= 0.5
        probes = np.stack([query.reading] if is_asked else [query.reading, relevance.probe(query.reading)])

    def chosen(candidate: Candidate) -> Collection[Sentence]:
        record = candidate.record
        # A sentence that outdates another may share nothing with the request.
        spans = revising.get(record.id, [None] if record.revision.replaced else [])
        return [
            *(each for each in record.sentences if each.is_critical and candidate.reserved),
            *(each for each in record.sentences if any(_overlap(each.span, span) for span in spans)),
            *(_bearing(record, query, probes) or record.sentences),
        ]

    # Where people talk to each other, a reaction or a question is part of what happened.
    return [
        _excerpt(each, chosen) if each.candidate.is_match and not each.candidate.record.speaker else each
        for each in verdicts
    ]


def for_profile(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Keep of each message what lasts, and what is critical."""

    def chosen(candidate: Candidate) -> Collection[Sentence]:
        record = candidate.record
        wanted = [each for each in record.sentences if each.role in (*LASTING, *DIRECTING) or each.is_critical]
        return wanted or [each for each in record.sentences if each.role not in CHATTER] or record.sentences

    return [_excerpt(verdict, chosen) for verdict in verdicts]


def _revising(verdicts: Sequence[Verdict]) -> dict[str, list[Span | None]]:
    """Return the sentences of each record that outdate or dispute one of the candidates."""
    found = defaultdict(list)
    for verdict in verdicts:
        for mark in verdict.candidate.record.revision.marks:
            if mark.by and mark.effect in (Effect.SUPERSEDED, Effect.DISPUTED) and not mark.undone:
                found[mark.by].append(mark.by_span)
    return found


def _overlap(span: Span, other: Span | None) -> bool:
    return other is None or (span[0] < other[1] and other[0] < span[1])


def _excerpt(verdict: Verdict, choose: Chooser) -> Verdict:
    record, piece = verdict.candidate.record, verdict.candidate.piece
    is_exempt = piece.span or record.retention.pinned or verdict.candidate.retracts
    if not verdict.decision.admits or is_exempt or len(record.sentences) < 2:
        return verdict
    kept = _with_context(record.sentences, choose(verdict.candidate))
    cut = [each for each in record.sentences if each not in kept and record.sentence(each.span) in piece.text]
    if not cut:
        return verdict
    if not (text := reduce(_without, (record.sentence(each.span) for each in cut), piece.text)):
        return verdict.overruled(Decision.LOW_INFLUENCE, Reason.UNLIKELY)  # what was wanted of it stands apart
    piece = piece._replace(
        text=text,
        notes=tuple(note for note in piece.notes if note.partition(" = ")[0] in text),
        reply=None if record.sentences[0] in cut else piece.reply,
        left_out=tuple(each.span[0] for each in cut),
    )
    candidate = verdict.candidate._replace(piece=piece)
    return verdict._replace(candidate=candidate, reasons=(*verdict.reasons, Reason.EXCERPT))


def _bearing(record: Record, query: Query, probes: Vectors | None) -> list[Sentence]:
    sentences = record.sentences
    shared = {each: set(terms_of(record.statement(each.span))).intersection(query.terms) for each in sentences}
    facts = [each for each in sentences if each.role not in CHATTER]
    told = {term for each in facts for term in shared[each]}
    # A question can tell something in passing, and then it has words of the request that the facts lack.
    asked = [
        each
        for each in sentences
        if each.role is Role.QUESTION
        if query.is_about_talk or (shared[each] - told and query.wants(Need.ASK, Need.MANY) >= 0.5)
    ]
    if probes is None or not facts or not all(each.sketch for each in facts):
        return [*facts, *asked]
    scores = {each: float((probes @ sketches.vector(each.sketch)).max()) for each in facts}
    best = max(scores.values())
    return [
        *asked,
        *(
            each
            for each, score in scores.items()
            if shared[each] or score - _STRICTER_IF_PRIVATE * each.is_private >= min(best - _FAR_BELOW, _UNRELATED)
        ),
    ]


def _with_context(sentences: Sequence[Sentence], chosen: Collection[Sentence]) -> list[Sentence]:
    """Keep each sentence together with its sequels, since either could mislead alone."""
    groups: list[list[Sentence]] = []
    for each in sentences:
        if each.role is Role.SEQUEL and groups:
            groups[-1].append(each)
        else:
            groups.append([each])
    return [each for group in groups if any(member in chosen for member in group) for each in group]


def _without(text: str, sentence: str) -> str:
    before, _, after = text.partition(sentence)
    gap = "\n" if "\n" in before[len(before.rstrip()) :] + after[: -len(after.lstrip())] else " "
    return f"{before.rstrip()}{gap}{after.lstrip()}".strip()
