"""The influence score: how much a memory may affect this one answer."""

from wdma_core.influence.candidate import Candidate, Factors
from wdma_core.policy.reading import GatePolicy
from wdma_core.records.enums import Form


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
