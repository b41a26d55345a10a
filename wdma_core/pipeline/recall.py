"""The read path: search, gate, context and trace."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from wdma_core.audit.chain import rows_in_thousandths
from wdma_core.chats.shown import ChatTurn, Held
from wdma_core.conversation import dialogue, forget_requests
from wdma_core.influence import builder, gate
from wdma_core.influence.candidate import Verdict
from wdma_core.influence.rendering import Reader, day_of
from wdma_core.influence.search import Limits, search
from wdma_core.kernel import resolve
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.transactions import reading, writing
from wdma_core.kernel.work import Access, Work
from wdma_core.lessons import offering
from wdma_core.models.tokens import token_counter
from wdma_core.pipeline import reserved
from wdma_core.pipeline.asking import query_of
from wdma_core.pipeline.candidates import candidates_for, is_within
from wdma_core.records.query import Query
from wdma_core.records.results import Context, Item
from wdma_core.text.injected import without_injected
from wdma_core.triggers import schedule


def recall(
    access: Access,
    text: str,
    limits: Limits,
    *,
    budget: int,
    limit: int | None = None,
    as_of: datetime | None = None,
    turn: ChatTurn | None = None,
) -> Context:
    """Return the context for a question, and leave its trace. In a chat's `turn` it holds only what is new there."""
    with observed("recall") as counts:
        count, reader = token_counter(access.policy.context.encoding), Reader(access.scope.agent, access.zone)
        verdicts, held = _judged(access, without_injected(text), as_of, limits, budget, turn)
        is_held = held.holds if held else None
        built = builder.build(
            verdicts, access.policy, count, budget=budget, limit=limit, reader=reader, is_held=is_held
        )
        with writing(access) as work:
            reserved.note_shown(work, [verdict.candidate.record for verdict in built.shown])
            trace_id = trace_decisions(
                work, "recall", text, [*built.shown, *built.held, *built.withheld], budget=budget
            )
            if held:
                held.note(work, built.text, trace_id, built.shown, verdicts)
        counts |= {"shown": len(built.shown), "withheld": len(built.withheld)}
        items, withheld = ([as_item(verdict, reader) for verdict in group] for group in (built.shown, built.withheld))
        return Context(text=built.text, items=items, withheld=withheld, trace_id=trace_id)


def trace_decisions(work: Work, event: str, query: str, verdicts: Sequence[Verdict], **fields: Any) -> str:
    """Record what the gate decided, and from which numbers."""
    numbers = rows_in_thousandths([(each.influence, *each.factors, each.candidate.warmth.heat) for each in verdicts])
    decisions = [
        [verdict.candidate.piece.id, verdict.decision, verdict.reasons, row[0], row[1:]]
        for verdict, row in zip(verdicts, numbers, strict=True)
    ]
    return work.trace(event, query=work.digest(query), asker=work.agent_digest, decisions=decisions, **fields)


def as_item(verdict: Verdict, reader: Reader) -> Item:
    """Return a verdict as callers see it."""
    candidate = verdict.candidate
    fields = resolve.fields_of(candidate.record, candidate.piece) | {"confidence": candidate.confidence}
    reasons = [reason.words for reason in verdict.reasons]
    return Item(
        **fields, decision=verdict.decision, reasons=reasons, influence=verdict.influence, day=day_of(verdict, reader)
    )


def _judged(
    access: Access, text: str, as_of: datetime | None, limits: Limits, budget: int, turn: ChatTurn | None
) -> tuple[list[Verdict], Held | None]:
    with reading(access) as work:
        if not (work.state.wishes or schedule.is_due(work)):
            return _gated(work, query_of(work, text, as_of), limits, budget, turn)
    # What is due belongs in this context, or out of it, whether or not the worker has come round.
    forget_requests.grant_pending(access)
    with writing(access) as work:
        schedule.fire_due(work)
    with reading(access) as work:
        return _gated(work, query_of(work, text, as_of), limits, budget, turn)


def _gated(
    work: Work, query: Query | None, limits: Limits, budget: int, turn: ChatTurn | None
) -> tuple[list[Verdict], Held | None]:
    held = Held(work, turn) if turn else None
    if query is None:
        return [], held
    found = search(work, query, limits, budget)
    extra = [
        *reserved.proposals(work, query),
        *offering.proposals(work, query),
        *dialogue.proposals(work, query, found),
    ]
    found += [each for each in extra if is_within(each.record, query, limits)] + (held.proposals if held else [])
    return gate.judge(candidates_for(work, query, limits, found, held.outdated if held else ()), work.policy), held
