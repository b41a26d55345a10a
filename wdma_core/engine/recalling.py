"""The read path: search, gate, context and trace."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from wdma_core.audit.chain import thousandths
from wdma_core.engine import standings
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
from wdma_core.language import questions
from wdma_core.language.dates import mentioned_periods
from wdma_core.language.injected import without_injected
from wdma_core.language.terms import is_mostly_latin, terms_of
from wdma_core.models.tokens import token_counter
from wdma_core.records.query import Query
from wdma_core.records.results import Context, Item

_MOST_TERMS = 256
_MOST_PERIODS = 8


def recall(
    access: Access, text: str, limits: Limits, *, budget: int, limit: int | None, as_of: datetime | None
) -> Context:
    """Return the context for a question, and leave its trace."""
    with observed("recall") as counts:
        query = _query(access, without_injected(text), as_of)
        count = token_counter(access.policy.context.encoding)
        verdicts = _judged(access, query, limits, budget)
        built = builder.build(verdicts, access.policy, count, budget=budget, limit=limit, reader=access.scope.agent)
        with writing(access) as work:
            reserved.note_shown(work, [verdict.candidate.record for verdict in built.shown])
            trace_id = trace_decisions(work, "recall", text, [*built.shown, *built.withheld], budget=budget)
        counts |= {"shown": len(built.shown), "withheld": len(built.withheld)}
        items, withheld = ([as_item(verdict) for verdict in group] for group in (built.shown, built.withheld))
        return Context(text=built.text, items=items, withheld=withheld, trace_id=trace_id)


def trace_decisions(work: Work, event: str, query: str, verdicts: Iterable[Verdict], **fields: Any) -> str:
    """Record what the gate decided, and from which numbers."""
    decisions = [
        [
            verdict.candidate.piece.id,
            verdict.decision,
            verdict.reasons,
            thousandths(verdict.influence),
            [*map(thousandths, verdict.factors), thousandths(verdict.candidate.warmth.heat)],
        ]
        for verdict in verdicts
    ]
    asker = work.digest(work.scope.agent)[:12]
    return work.trace(event, query=work.digest(query), asker=asker, decisions=decisions, **fields)


def as_item(verdict: Verdict) -> Item:
    """Return a verdict as callers see it."""
    candidate = verdict.candidate
    fields = standings.fields_of(candidate.record, candidate.piece) | {"confidence": candidate.confidence}
    reasons = [reason.words for reason in verdict.reasons]
    return Item(**fields, decision=verdict.decision, reasons=reasons, influence=verdict.influence)


def _judged(access: Access, query: Query, limits: Limits, budget: int, *, fire_due: bool = True) -> list[Verdict]:
    with reading(access) as work:
        if not (fire_due and schedule.is_due(work)):
            extra = [*reserved.proposals(work, query), *offering.proposals(work, query)]
            found = search(work, query, limits, budget) + [e for e in extra if is_within(e.record, query, limits)]
            return gate.judge(candidates_for(work, query, limits, found), access.policy)
    # An alert that is due belongs in this context, whether or not the worker has come round.
    with writing(access) as work:
        schedule.fire_due(work)
    return _judged(access, query, limits, budget, fire_due=False)


def _query(access: Access, text: str, as_of: datetime | None) -> Query:
    runtime = access.runtime
    identity = runtime.identity
    now = as_of or runtime.now()
    named = tuple((period.start, period.end) for period in mentioned_periods(text, now)[:_MOST_PERIODS])
    in_past_tense = questions.is_in_past_tense(text)
    return Query(
        text=text,
        terms=terms_of(text)[:_MOST_TERMS],
        vector=runtime.embed_query(text),
        baseline=identity.baseline if is_mostly_latin(text) else identity.other_script_baseline,
        as_of=as_of,
        about_past=questions.asks_about_past(text),
        in_past_tense=in_past_tense,
        named=named,
        periods=tuple(period for period in named if in_past_tense or period[1] <= now),
    )
