"""Decide who gives way when the budget cannot hold all that the gate admitted."""

from collections.abc import Sequence

from wdma_core.influence.candidate import Candidate, Verdict
from wdma_core.policy import Policy
from wdma_core.records.enums import Decision, Form, Source


def by_claim(admitted: Sequence[Verdict], policy: Policy) -> list[Verdict]:
    """Let the user's own, undoubted statements trade places, by influence and by what retention knows of them.

    All else keeps its place. So no warmth decides a dispute, or lifts what another source keeps repeating.
    """
    if not (weight := policy.context.retention_weight):
        return list(admitted)
    pieces = [verdict.candidate.piece for verdict in admitted]
    tied = {id for piece in pieces for id in (*piece.rivals, *piece.newer, *piece.successors)}
    places = [n for n, verdict in enumerate(admitted) if _may_move(verdict) and verdict.candidate.record.id not in tied]
    moved = sorted(
        (admitted[n] for n in places), key=lambda each: -each.influence * (1 + weight * _worth(each.candidate))
    )
    placed = dict(zip(places, moved, strict=True))
    return [placed.get(n, verdict) for n, verdict in enumerate(admitted)]


def _may_move(verdict: Verdict) -> bool:
    candidate = verdict.candidate
    record, piece = candidate.record, candidate.piece
    is_plain = verdict.decision is Decision.ALLOW and piece.status.holds and not (piece.newer or candidate.retracts)
    # Only a match has a chance for its relevance. The others were put in an order of their own, as in a profile.
    is_by_chance = candidate.is_match and not (candidate.reserved or candidate.in_force)
    is_own = record.source is Source.USER and record.form is Form.BELIEF and not record.speaker
    return is_plain and is_by_chance and is_own


def _worth(candidate: Candidate) -> float:
    """Return a number from 0 to 1. Resonance counts through heat."""
    learning = candidate.record.learning
    return (learning.jolt + learning.promoted + candidate.warmth.heat) / 3
