"""The read path: search, gate, context and trace."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from wdma_core.audit.chain import rows_in_thousandths
from wdma_core.engine import standings
from wdma_core.engine.asking import query_of
from wdma_core.engine.candidates import candidates_for, is_within
from wdma_core.engine.learning import offering
from wdma_core.engine.retaining import reserved
from wdma_core.engine.searching import Limits, search
from wdma_core.engine.telemetry import observed
from wdma_core.engine.transactions import reading, writing
from wdma_core.engine.triggers import schedule
from wdma_core.engine.work import Access, Work
from wdma_core.influence import builder, gate
from wdma_core.influence.candidate import Verdict
from wdma_core.language.injected import without_injected
from wdma_core.models.tokens import token_counter
from wdma_core.records.results import Context, Item


def recall(
    access: Access, text: str, limits: Limits, *, budget: int, limit: int | None, as_of: datetime | None
) -> Context:
    """Return the context for a question, and leave its trace."""
    with observed("recall") as counts:
        count = token_counter(access.policy.context.encoding)
        verdicts = _judged(access, without_injected(text), as_of, limits, budget)
        built = builder.build(verdicts, access.policy, count, budget=budget, limit=limit, reader=access.scope.agent)
        with writing(access) as work:
            reserved.note_shown(work, [verdict.candidate.record for verdict in built.shown])
            trace_id = trace_decisions(work, "recall", text, [*built.shown, *built.withheld], budget=budget)
        counts |= {"shown": len(built.shown), "withheld": len(built.withheld)}
        items, withheld = ([as_item(verdict) for verdict in group] for group in (built.shown, built.withheld))
        return Context(text=built.text, items=items, withheld=withheld, trace_id=trace_id)


def trace_decisions(work: Work, event: str, query: str, verdicts: Sequence[Verdict], **fields: Any) -> str:
    """Record what the gate decided, and from which numbers."""
    numbers = rows_in_thousandths([(each.influence, *each.factors, each.candidate.warmth.heat) for each in verdicts])
    decisions = [
        [verdict.candidate.piece.id, verdict.decision, verdict.reasons, row[0], row[1:]]
        for verdict, row in zip(verdicts, numbers, strict=True)
    ]
    return work.trace(event, query=work.digest(query), asker=work.agent_digest, decisions=decisions, **fields)


def as_item(verdict: Verdict) -> Item:
    """Return a verdict as callers see it."""
    candidate = verdict.candidate
    fields = standings.fields_of(candidate.record, candidate.piece) | {"confidence": candidate.confidence}
    reasons = [reason.words for reason in verdict.reasons]
    return Item(**fields, decision=verdict.decision, reasons=reasons, influence=verdict.influence)


def _judged(
    access: Access, text: str, as_of: datetime | None, limits: Limits, budget: int, *, fire_due: bool = True
) -> list[Verdict]:
    with reading(access) as work:
        if not (fire_due and schedule.is_due(work)):
            query = query_of(work, text, as_of)
            extra = [*reserved.proposals(work, query), *offering.proposals(work, query)]
            found = search(work, query, limits, budget) + [e for e in extra if is_within(e.record, query, limits)]
            return gate.judge(candidates_for(work, query, limits, found), access.policy)
    # An alert that is due belongs in this context, whether or not the worker has come round.
    with writing(access) as work:
        schedule.fire_due(work)
    return _judged(access, text, as_of, limits, budget, fire_due=False)
