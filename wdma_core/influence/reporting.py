"""Report the gate's verdicts, in a trace and to the caller."""

from collections.abc import Sequence

from wdma_core.audit.chain import rows_in_thousandths
from wdma_core.audit.explanation import FACTORS
from wdma_core.influence.candidate import Verdict
from wdma_core.influence.rendering import Reader, day_of
from wdma_core.kernel import resolve
from wdma_core.kernel.work import Work
from wdma_core.records.results import Item


def trace(work: Work, event: str, query: str, verdicts: Sequence[Verdict], budget: int | None, **more: object) -> str:
    """Record what the gate decided, and from which numbers. Return the trace's id."""
    numbers = rows_in_thousandths([(each.influence, *each.factors, each.candidate.warmth.heat) for each in verdicts])
    decisions = [
        [verdict.candidate.piece.id, verdict.decision, verdict.reasons, row[0], row[1:]]
        for verdict, row in zip(verdicts, numbers, strict=True)
    ]
    return work.trace(
        event, query=work.digest(query), asker=work.agent_digest, decisions=decisions, budget=budget, **more
    )


def as_item(verdict: Verdict, reader: Reader) -> Item:
    """Return a verdict as callers see it."""
    candidate = verdict.candidate
    fields = resolve.fields_of(candidate.record, candidate.piece) | {"confidence": candidate.confidence}
    reasons = [reason.words for reason in verdict.reasons]
    fields["factors"] = dict(zip(FACTORS, (*verdict.factors, candidate.warmth.heat), strict=True))
    return Item(
        **fields, decision=verdict.decision, reasons=reasons, influence=verdict.influence, day=day_of(verdict, reader)
    )
