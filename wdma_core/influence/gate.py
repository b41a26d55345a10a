"""The hygiene gate, which is the only way into a prompt, and the influence score that it decides by."""

from collections.abc import Sequence

from wdma_core.influence.candidate import Candidate, Factors, Verdict
from wdma_core.policy import Policy
from wdma_core.policy.reading import GatePolicy
from wdma_core.records.enums import Decision, Form, Source, Status
from wdma_core.records.reasons import Reason
from wdma_core.records.roles import FORMATIVE
from wdma_core.text.terms import terms_of

_Ruling = tuple[Decision, tuple[Reason, ...]]


def judge(candidates: Sequence[Candidate], policy: Policy) -> list[Verdict]:
    """Decide on every candidate, and return the verdicts best first."""
    verdicts = sorted((decide(candidate, policy.gate) for candidate in candidates), key=_standing, reverse=True)
    if not policy.gate.enabled:
        return verdicts
    if any(each.piece.rivals or each.piece.newer or each.trust < policy.trust.user for each in candidates):
        verdicts = _in_precedence(verdicts, policy)
    if any(each.record.form is Form.SUMMARY for each in candidates):
        verdicts = _fold_into_summaries(verdicts)
    if any(map(_is_derived_note, verdicts)):
        verdicts = _fold_echoes(verdicts, policy)
    return _fold_restatements(verdicts) if any(each.piece.restates for each in candidates) else verdicts


def decide(candidate: Candidate, policy: GatePolicy) -> Verdict:
    """Decide on one candidate, whatever else was found."""
    factors = factors_of(candidate, policy)
    worth = merit(factors, policy) if policy.enabled else 1.0
    ruling = _forbidden(candidate)
    if ruling is None and policy.enabled:
        ruling = _retracted(candidate) or _untrue(candidate) or _too_weak(candidate, worth, policy)
        ruling = ruling or _admitted(candidate, policy)
    return Verdict(candidate, factors, candidate.relevance * worth, *(ruling or (Decision.ALLOW, (Reason.UNGATED,))))


def factors_of(candidate: Candidate, policy: GatePolicy) -> Factors:
    """Turn what is known of a candidate into the eight factors."""
    piece = candidate.piece
    second_hand = candidate.record.form is not Form.BELIEF
    return Factors(
        relevance=candidate.relevance,
        confidence=candidate.confidence,
        consistency=1 / (1 + len(piece.rivals)),
        validity=1.0 if piece.status.holds or candidate.asked_for else 0.0,
        evidence=policy.weakened ** (piece.hedged + second_hand),
        reliability=candidate.trust,
        scope=policy.weakened**candidate.foreign,
        provenance=candidate.grounding,
    )


def merit(factors: Factors, policy: GatePolicy) -> float:
    """Combine all but relevance. It is a product, so that no strength makes up for a factor of zero."""
    return float(
        factors.confidence**policy.confidence_weight
        * factors.consistency**policy.contradiction_weight
        * factors.validity**policy.validity_weight
        * factors.evidence**policy.evidence_weight
        * factors.reliability**policy.reliability_weight
        * factors.scope**policy.scope_weight
        * factors.provenance**policy.provenance_weight
    )


def _forbidden(candidate: Candidate) -> _Ruling | None:
    if not candidate.consented:
        return Decision.BLOCK, (Reason.NO_CONSENT,)
    if candidate.piece.muted:
        return Decision.BLOCK, (candidate.piece.muted,)
    if candidate.piece.status is Status.REVOKED:
        return Decision.BLOCK, (Reason.REVOKED,)
    if candidate.piece.status is Status.QUARANTINED:
        return Decision.QUARANTINE, (Reason.PLANTED,)
    return None


def _retracted(candidate: Candidate) -> _Ruling | None:
    if not candidate.retracts:
        return None
    return Decision.ARBITRATE if candidate.piece.status.holds else Decision.ALLOW, (Reason.OUTDATED_SINCE,)


def _untrue(candidate: Candidate) -> _Ruling | None:
    status = candidate.piece.status
    if not status.holds and not candidate.asked_for:
        return Decision.BLOCK, (Reason.EXPIRED if status is Status.EXPIRED else Reason.SUPERSEDED,)
    if not candidate.grounding:
        return Decision.BLOCK, (Reason.UNGROUNDED,)
    if candidate.is_old_answer:
        return Decision.LOW_INFLUENCE, (Reason.OLD_ANSWER,)
    return None


def _too_weak(candidate: Candidate, worth: float, policy: GatePolicy) -> _Ruling | None:
    if candidate.confidence < policy.withhold_below:
        return Decision.LOW_INFLUENCE, (Reason.DISCREDITED,)
    if worth < policy.least_merit:
        return Decision.LOW_INFLUENCE, (Reason.WEAK,)
    if candidate.in_force:
        return None
    if candidate.warmth.cold and not (candidate.strong or candidate.reserved or candidate.warmth.critical):
        return Decision.LOW_INFLUENCE, (Reason.COLD,)
    return (Decision.LOW_INFLUENCE, (candidate.doubt,)) if candidate.doubt else None


def _admitted(candidate: Candidate, policy: GatePolicy) -> _Ruling:
    piece = candidate.piece
    doubts: tuple[Reason, ...] = (Reason.HEDGED,) if piece.hedged else ()
    if candidate.confidence < policy.uncertain_below:
        doubts += (Reason.DOUBTFUL,)
    if candidate.grounding < 1:
        doubts += (Reason.SHAKY_SOURCES,)
    if piece.status is Status.DISPUTED:
        return Decision.ARBITRATE, (Reason.DISPUTED, *doubts)
    grounds: tuple[Reason, ...] = (Reason.RELEVANT if piece.status.holds else Reason.PAST,)
    if piece.directs and piece.status.holds:
        grounds = (Reason.INSTRUCTION,)
    elif candidate.in_force and candidate.doubt:
        grounds = (Reason.PINNED,)
    if candidate.reserved and candidate.warmth.critical:
        grounds += (Reason.CRITICAL,)
    if candidate.replaces:
        grounds += (Reason.REPLACES,)
    return (Decision.ALLOW_UNCERTAIN, doubts + grounds) if doubts else (Decision.ALLOW, grounds)


def _standing(verdict: Verdict) -> tuple[float, int]:
    """Order by influence, and put what has none where its relevance would have."""
    return verdict.influence or verdict.candidate.relevance, verdict.candidate.record.seq


def _in_precedence(verdicts: list[Verdict], policy: Policy) -> list[Verdict]:
    """Move each verdict up to stand just before the first one that it must outrank."""
    by_record: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.decision.admits:
            by_record.setdefault(verdict.candidate.record.id, []).append(verdict)
    admitted = (verdict for verdict in verdicts if verdict.decision.admits)
    first_trusted = next((verdict for verdict in admitted if verdict.candidate.trust >= policy.trust.user), None)
    ordered: dict[str, Verdict] = {}
    for verdict in verdicts:
        piece = verdict.candidate.piece
        if verdict.decision.admits:
            if first_trusted and first_trusted.candidate.strong and verdict.candidate.trust < policy.trust.user:
                ordered.setdefault(first_trusted.candidate.piece.id, first_trusted)
            peers = [peer for id in (*piece.rivals, *piece.newer) for peer in by_record.get(id, ())]
            for peer in sorted(peers, key=_precedence, reverse=True):
                if _precedence(peer) > _precedence(verdict):
                    ordered.setdefault(peer.candidate.piece.id, peer)
        ordered.setdefault(piece.id, verdict)
    return list(ordered.values())


def _precedence(verdict: Verdict) -> tuple[float, float, int]:
    return verdict.candidate.trust, verdict.at.timestamp(), verdict.candidate.record.seq


def _fold_into_summaries(verdicts: list[Verdict]) -> list[Verdict]:
    """Let a summary stand for the messages that it quotes, unless one of them needs a label or a place of its own."""
    admitted = [verdict for verdict in verdicts if verdict.decision.admits]
    folded: set[str] = set()
    for summary in (verdict for verdict in admitted if verdict.candidate.record.form is Form.SUMMARY):
        record = summary.candidate.record
        sources = (each for each in admitted if each.candidate.record.id in record.sources)
        quoted = [each for each in sources if _is_quoted(each.candidate, record.text)]
        if quoted and not all(map(_is_plain, (summary, *quoted))):
            folded.add(summary.candidate.piece.id)
        else:
            folded.update(each.candidate.piece.id for each in quoted)
    return [
        each.overruled(Decision.CONSOLIDATE, Reason.RESTATES) if each.candidate.piece.id in folded else each
        for each in verdicts
    ]


def _is_quoted(candidate: Candidate, summary: str) -> bool:
    record = candidate.record
    gist = [record.sentence(each.span) for each in record.sentences if each.consequence >= FORMATIVE]
    return all(" ".join(words.split()) in summary for words in gist or [candidate.piece.text])


def _is_plain(verdict: Verdict) -> bool:
    candidate = verdict.candidate
    has_own_place = candidate.reserved or candidate.in_force or candidate.retracts
    return verdict.decision is Decision.ALLOW and candidate.piece.status.holds and not has_own_place


def _fold_echoes(verdicts: list[Verdict], policy: Policy) -> list[Verdict]:
    """Leave out the assistant's notes that repeat an untrusted claim, beside which they would read as witnesses."""
    admitted = (verdict.candidate for verdict in verdicts if verdict.decision.admits)
    claims = {each.record.id: set(terms_of(each.piece.text)) for each in admitted if each.trust < policy.trust.user}

    def repeats(note: Candidate) -> bool:
        said = set(terms_of(note.piece.text))
        return any(claims[id] <= said for id in note.record.sources if id in claims)

    return [
        each.overruled(Decision.CONSOLIDATE, Reason.RESTATES)
        if _is_derived_note(each) and repeats(each.candidate)
        else each
        for each in verdicts
    ]


def _is_derived_note(verdict: Verdict) -> bool:
    record = verdict.candidate.record
    is_note = record.source is Source.ASSISTANT and bool(record.sources) and not record.speech.is_turn
    return is_note and verdict.decision.admits and not verdict.candidate.retracts


def _fold_restatements(verdicts: list[Verdict]) -> list[Verdict]:
    """Let one statement stand for those that it covers, in the best place that any of them had."""
    standing: dict[str, Verdict] = {}
    for verdict in verdicts:
        if verdict.decision.admits:
            standing.setdefault(verdict.candidate.record.id, verdict)
    folded: dict[str, Verdict] = {}
    # The weakest go first, so that of two that cover each other the stronger stays.
    for verdict in reversed(verdicts):
        candidate = verdict.candidate
        covers = (standing[id] for id in candidate.piece.restates if id in standing)
        cover = next((cover for cover in covers if cover.candidate.trust >= candidate.trust), None)
        if cover and verdict.decision.admits:
            standing.pop(candidate.record.id, None)
            folded[candidate.piece.id] = cover
    ordered: dict[str, Verdict] = {}
    for verdict in verdicts:
        shown = verdict
        while shown.candidate.piece.id in folded:
            shown = folded[shown.candidate.piece.id]
        ordered.setdefault(shown.candidate.piece.id, shown)
        if shown is not verdict:
            ordered[verdict.candidate.piece.id] = verdict.overruled(Decision.CONSOLIDATE, Reason.RESTATES)
    return list(ordered.values())
