"""Cut a message down to the sentences that bear on a request."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from wdma_core.influence import relevance
from wdma_core.influence.candidate import Candidate, Verdict
from wdma_core.models import sketches
from wdma_core.records.base import Vectors
from wdma_core.records.memory import Record
from wdma_core.records.query import Need, Query
from wdma_core.records.reasons import Reason
from wdma_core.records.roles import CHATTER, LASTING, Role, Sentence, with_sequels
from wdma_core.text.terms import terms_of

_FAR_BELOW, _UNRELATED = 0.15, 0.25
_STRICTER_IF_PRIVATE = 0.05

Chooser = Callable[[Candidate, Sequence[Sentence]], Collection[Sentence]]


def for_request(verdicts: Sequence[Verdict], query: Query) -> list[Verdict]:
    """Leave out of each match its pleasantries, its old questions and the facts that are about something else."""
    probes = None
    if query.reading is not None:
        is_asked = query.wants(Need.ASK, Need.MANY) >= 0.5
        probes = np.stack([query.reading] if is_asked else [query.reading, relevance.probe(query.reading)])

    def chosen(candidate: Candidate, sentences: Sequence[Sentence]) -> Collection[Sentence]:
        critical = [each for each in sentences if each.is_critical and candidate.reserved]
        return [*critical, *_bearing(candidate.record, sentences, query, probes)]

    # Where people talk to each other, a reaction or a question is part of what happened.
    return [
        _excerpt(each, chosen) if each.candidate.is_match and not each.candidate.record.speaker else each
        for each in verdicts
    ]


def for_profile(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Keep of each message what lasts, and what is critical."""

    def chosen(_: Candidate, sentences: Sequence[Sentence]) -> Collection[Sentence]:
        return [each for each in sentences if each.role in LASTING or each.is_critical]

    return [_excerpt(verdict, chosen) for verdict in verdicts]


def _excerpt(verdict: Verdict, choose: Chooser) -> Verdict:
    record, piece = verdict.candidate.record, verdict.candidate.piece
    if not verdict.decision.admits or piece.span or record.retention.pinned:
        return verdict
    sentences = [each for each in record.sentences if record.sentence(each.span) in piece.text]
    kept = _with_context(sentences, choose(verdict.candidate, sentences)) if len(sentences) > 1 else []
    if not 0 < len(kept) < len(sentences):
        return verdict
    text = piece.text
    for each in sentences:
        text = text if each in kept else _without(text, record.sentence(each.span))
    piece = piece._replace(
        text=text,
        notes=tuple(note for note in piece.notes if note.partition(" = ")[0] in text),
        reply=piece.reply if sentences[0] in kept else None,
        left_out=tuple(each.span[0] for each in sentences if each not in kept),
    )
    candidate = verdict.candidate._replace(piece=piece)
    return verdict._replace(candidate=candidate, reasons=(*verdict.reasons, Reason.EXCERPT))


def _bearing(record: Record, sentences: Sequence[Sentence], query: Query, probes: Vectors | None) -> list[Sentence]:
    shared = {each: set(terms_of(record.statement(each.span))).intersection(query.terms) for each in sentences}
    facts = [each for each in sentences if each.role not in CHATTER]
    told = {term for each in facts for term in shared[each]}
    is_about_talk = query.asks_back or query.wants(Need.OWN_WORDS) >= 0.5
    # A question can tell something in passing, and then it has words of the request that the facts lack.
    asked = [
        each
        for each in sentences
        if each.role is Role.QUESTION
        if is_about_talk or (shared[each] - told and query.wants(Need.ASK, Need.MANY) >= 0.5)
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
    return [each for group in with_sequels(sentences) if any(member in chosen for member in group) for each in group]


def _without(text: str, sentence: str) -> str:
    before, _, after = text.partition(sentence)
    gap = "\n" if "\n" in before[len(before.rstrip()) :] + after[: -len(after.lstrip())] else " "
    return f"{before.rstrip()}{gap}{after.lstrip()}".strip()
