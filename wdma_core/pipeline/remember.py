"""Store a batch of drafts, a chunk to a transaction."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from wdma_core.conversation import forget_requests, replays
from wdma_core.conversation.listener import Listener, Turn
from wdma_core.conversation.replays import Written
from wdma_core.errors import IncompleteWriteError, ModelError, StorageError
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.telemetry import observed
from wdma_core.kernel.transactions import reading, writing
from wdma_core.kernel.work import Access, Work
from wdma_core.pipeline import inserting
from wdma_core.pipeline.prepare import Prepared, prepare
from wdma_core.records.memory import Draft
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Receipt

OnChunk = Callable[[Work, int, list[Written]], None]
"""Runs in a chunk's transaction, with the position of its first draft."""

_CHUNK = 32
_KEPT = (Reason.STORED, Reason.REPEATED, Reason.QUARANTINED, Reason.REPLAYED, Reason.FORGET_REQUEST)


def write(access: Access, drafts: Sequence[Draft], on_chunk: OnChunk | None = None) -> list[Receipt]:
    """Return a receipt per draft. If a later chunk fails, the error tells which were stored."""
    outcomes: list[Written] = []
    listener = Listener(access)
    with observed("remember") as counts:
        counts["texts"] = len(drafts)
        if replaced := [draft.replaces for draft in drafts if draft.replaces]:
            with reading(access) as work:
                for id in replaced:
                    work.get(id)
        for start in range(0, len(drafts), _CHUNK):
            try:
                outcomes += _write_chunk(access, listener, drafts[start : start + _CHUNK], start, on_chunk)
            except (ModelError, StorageError) as error:
                if not outcomes:
                    raise
                missed = [Receipt(id=None, stored=False, reason=f"Not stored: {error}")] * (len(drafts) - start)
                raise IncompleteWriteError(
                    f"Only the first {start} of {len(drafts)} were taken in. {error} Running it again is safe.",
                    [*map(_receipt, outcomes), *missed],
                ) from error
    return [_receipt(outcome) for outcome in outcomes]


def _write_chunk(
    access: Access, listener: Listener, drafts: Sequence[Draft], start: int, on_chunk: OnChunk | None
) -> list[Written]:
    embeddings = Embeddings(access.runtime)
    turns = listener.hear(drafts, embeddings.acts)
    new = {n: turn.heard for n, turn in enumerate(turns) if isinstance(turn.heard, Draft)}
    if new and (len(drafts) > 1 or drafts[0].message):
        with reading(access) as work:
            new = {n: draft for n, draft in new.items() if _needs_embedding(work, turns[n], draft)}
    ready = dict(zip(new, prepare(access, list(new.values()), embeddings), strict=True))

    def prepared(n: int, draft: Draft) -> Prepared:
        return ready.get(n) or prepare(access, [draft], embeddings)[0]  # forgotten since it was looked up

    with writing(access) as work:
        outcomes: list[Written] = []
        for n, turn in enumerate(turns):
            after = listener.resolved(turn.after, outcomes)
            outcomes.append(turn.outcome or _write_one(work, turn, after, partial(prepared, n)))
        listener.save(work, outcomes)
        if on_chunk:
            on_chunk(work, start, outcomes)
    if work.state.wishes:
        forget_requests.grant_pending(access)
    return outcomes


def _write_one(work: Work, turn: Turn, after: str | None, prepared: Callable[[Draft], Prepared]) -> Written:
    given, heard = turn.given, turn.heard
    if not work.has_consent(given.session, given.category):
        return None, Reason.NO_CONSENT
    if earlier := replays.taken_in(work, given, heard):
        id, reason = earlier
    elif isinstance(heard, Reason):
        id, reason = None, heard
    else:
        id, reason = inserting.store(work, replace(heard, after=after), partial(prepared, heard))
    if reason is not Reason.FORGOTTEN:
        replays.note(work, given, heard, turn.previous, id)
    return id, reason


def _needs_embedding(work: Work, turn: Turn, draft: Draft) -> bool:
    is_known = work.tx.memories.with_fingerprint(inserting.fingerprint(work, draft)) is not None
    return not (is_known or replays.taken_in(work, turn.given, draft))


def _receipt(outcome: Written) -> Receipt:
    id, reason = outcome
    return Receipt(id=id, stored=id is not None and reason in _KEPT, reason=reason.words)
