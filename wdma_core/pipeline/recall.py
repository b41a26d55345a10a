"""A recall from start to end: read the question, gather proposals, gate them, write the context and trace it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import numpy as np

from wdma_core.advice import rewording
from wdma_core.chats.shown import ChatTurn, Held
from wdma_core.conversation import dialogue, forget_requests
from wdma_core.critical import offering as critical
from wdma_core.feedback import events
from wdma_core.influence import builder, excerpts, gate, profile, reporting
from wdma_core.influence.candidate import Verdict
from wdma_core.influence.rendering import Reader
from wdma_core.influence.search import Limits, search
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.work import Access, Work, read, reading, write
from wdma_core.lessons import offering as lessons
from wdma_core.models.tokens import token_counter
from wdma_core.pipeline.asking import query_of
from wdma_core.pipeline.candidates import candidates_for, is_within
from wdma_core.process import deferring
from wdma_core.records.enums import Feedback
from wdma_core.records.query import Found, Need, Query
from wdma_core.records.results import Context
from wdma_core.retention import recaps
from wdma_core.revision import judging
from wdma_core.text.injected import without_injected
from wdma_core.triggers import alerts, schedule
from wdma_core.turns import noting

_Judged = tuple[list[Verdict], Held | None]

_LIKELY, _SURE = 0.5, 0.7


def recall(
    access: Access,
    text: str,
    limits: Limits,
    *,
    budget: int,
    limit: int | None = None,
    as_of: datetime | None = None,
    turn: ChatTurn | None = None,
    is_preview: bool = False,
) -> Context:
    """Return the context for a question, and leave its trace. In a chat's `turn` it holds only what is new there."""
    with observed("recall") as counts:

        def judged(seen: Work) -> _Judged:
            query = query_of(seen, without_injected(text), limits, as_of, turn.history if turn else None)
            return read(access, _for_query, query, limits, budget, turn)

        built, trace_id = _traced(
            access,
            judged,
            text,
            budget,
            limit,
            is_preview=is_preview,
            chat=turn.chat if turn else None,
            excluded=limits.exclude,
        )
        counts |= {"shown": len(built.shown), "withheld": len(built.withheld)}
        return _context(access, built, trace_id)


def recall_lessons(access: Access, limits: Limits, budget: int, turn: ChatTurn) -> Context:
    """Return the lessons for the step that a turn has come to. Most steps have none, and those write nothing."""

    def offered(work: Work) -> _Judged:
        if not (proposed := lessons.between_calls(work, limits.tools)):
            return [], None
        query = Query("", (), np.empty(0, np.float32), 0)
        return gate.judge(candidates_for(work, query, limits, proposed), work.policy), Held(work, turn)

    verdicts, held = read(access, offered)
    if not _built(access, verdicts, budget, held=held).shown:
        return Context(text="", items=[], withheld=[], trace_id="")
    return _context(access, *_traced(access, lambda _: read(access, offered), "", budget, chat=turn.chat))


def recall_profile(access: Access, budget: int, *, is_preview: bool = False) -> Context:
    """Return the context of who the user is now, and leave its trace."""
    with observed("recall"):
        built, trace_id = _traced(
            access, lambda _: (read(access, _profile, Limits(), None), None), "", budget, is_preview=is_preview
        )
        return _context(access, built, trace_id)


def _traced(
    access: Access,
    judged: Callable[[Work], _Judged],
    text: str,
    budget: int,
    limit: int | None = None,
    *,
    is_preview: bool = False,
    chat: str | None = None,
    excluded: Sequence[str] = (),
) -> tuple[builder.Built, str]:
    """Build a context and leave its trace. If something is forgotten in between, start again."""

    def note(work: Work) -> str | None:
        if work.state.forgot_at != seen.state.forgot_at:
            return None
        trace_id = _note_shown(work, text, built, budget, chat, excluded)
        if held:
            held.note(work, built.text, trace_id, built.shown, verdicts)
        return trace_id

    trace_id = None
    while trace_id is None:
        verdicts, held = judged(seen := _caught_up(access))
        built = _built(access, verdicts, budget, limit, held)
        trace_id = "" if is_preview else write(access, note)
    return built, trace_id


def _caught_up(access: Access) -> Work:
    """Do what is due, which belongs in this context wherever the worker has got to. Return how the owner stood."""
    with reading(access) as work:
        work.tx.view()
    if work.state.wishes or work.state.unjudged or schedule.is_due(work):
        forget_requests.grant_pending(access)
        judging.judge_waiting(access)
        write(access, schedule.fire_due)
    return work


def _for_query(work: Work, query: Query | None, limits: Limits, budget: int, turn: ChatTurn | None) -> _Judged:
    held = Held(work, turn) if turn else None
    return _gated(work, query, limits, budget, held) if query else [], held


def _gated(work: Work, query: Query, limits: Limits, budget: int, held: Held | None) -> list[Verdict]:
    """Decide on all that is proposed for a question, and on what replaced or disputes it."""
    if query.wants(Need.PROFILE) >= _SURE and work.policy.gate.enabled and not query.speakers:
        return _profile(work, limits, query.as_of, held)
    proposed = _proposals(work, query, limits, budget)
    if recap := recaps.asked_by(work, query):
        proposed += recaps.proposals(work, query, recap)
        query = query._replace(periods=recap.periods or query.periods)
    verdicts = _judged(work, query, limits, proposed, held)
    if not work.policy.gate.is_selective:
        return verdicts
    excerpt = partial(excerpts.for_request, query=query)
    return rewording.reworded(work, verdicts, query, excerpt, held)


def _profile(work: Work, limits: Limits, as_of: datetime | None, held: Held | None = None) -> list[Verdict]:
    query = Query("", (), deferring.ask(profile.WHO, partial(work.runtime.embed_query, profile.WHO)), 0, as_of=as_of)
    proposed = rewording.with_sources_for_facts(work, profile.proposals(work, query), query)
    verdicts = _judged(work, query, limits, proposed, held)
    return rewording.reworded(work, verdicts, query, excerpts.for_profile, held)


def _judged(work: Work, query: Query, limits: Limits, proposed: list[Found], held: Held | None) -> list[Verdict]:
    proposed = [each for each in (*proposed, *profile.in_force(work)) if is_within(each.record, query, limits)]
    proposed += held.proposals if held else []
    return gate.judge(candidates_for(work, query, limits, proposed, held.outdated if held else ()), work.policy)


def _proposals(work: Work, query: Query, limits: Limits, budget: int) -> list[Found]:
    """Return what search finds, and what each feature puts forward for reasons other than the question's words."""
    is_small_talk = query.wants(Need.TALK) >= _SURE and work.policy.gate.is_selective
    found = [] if is_small_talk else search(work, query, limits, budget)
    if query.alone and query.alone.terms:
        found += [each for each in search(work, query.alone, limits, budget) if each.relevance >= _LIKELY]
    found = rewording.with_sources_for_facts(work, found, query)
    return [
        *found,
        *alerts.proposals(work),
        *([] if is_small_talk else critical.proposals(work, query)),
        *recaps.habits(work, query),
        *lessons.proposals(work, query, limits.tools),
        *dialogue.proposals(work, query, found),
    ]


def _built(
    access: Access, verdicts: list[Verdict], budget: int, limit: int | None = None, held: Held | None = None
) -> builder.Built:
    count, is_held = token_counter(access.policy.context.encoding), held.holds if held else None
    return builder.build(
        verdicts, access.policy, count, budget=budget, limit=limit, reader=_reader(access), is_held=is_held
    )


def _note_shown(
    work: Work, text: str, built: builder.Built, budget: int, chat: str | None, excluded: Sequence[str]
) -> str:
    """Use up the alerts that were shown, and return the id of the trace. By default nothing else changes."""
    records = [verdict.candidate.record for verdict in built.shown]
    turn = noting.noted(work, built, text, chat, excluded)
    alerts.use_up(work, records)
    if not work.policy.gate.separate_from_retention:
        for id in work.visible(record.id for record in records):
            events.apply(work, id, Feedback.CONFIRMED)
    return reporting.trace(work, "recall", text, [*built.shown, *built.held, *built.withheld], budget, turn=turn)


def _context(access: Access, built: builder.Built, trace_id: str) -> Context:
    reader = _reader(access)
    items, withheld = ([reporting.as_item(each, reader) for each in group] for group in (built.shown, built.withheld))
    return Context(text=built.text, items=items, withheld=withheld, trace_id=trace_id)


def _reader(access: Access) -> Reader:
    return Reader(access.scope.agent, access.zone)
