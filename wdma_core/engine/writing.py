"""Store a batch of drafts, a chunk to a transaction."""

from collections.abc import Callable, Sequence
from functools import partial

from wdma_core.encoding import intake
from wdma_core.engine import inserting
from wdma_core.engine.preparing import Prepared, prepare
from wdma_core.engine.telemetry import observed
from wdma_core.engine.transactions import reading, writing
from wdma_core.engine.work import Access, Work
from wdma_core.errors import IncompleteWriteError, ModelError, StorageError
from wdma_core.records.memory import Draft
from wdma_core.records.reasons import Reason
from wdma_core.records.results import Receipt

Written = tuple[str | None, Reason]
OnChunk = Callable[[Work, int, list[Written]], None]
"""Runs in a chunk's transaction, with the position of its first draft."""

_CHUNK = 32
_KEPT = (Reason.STORED, Reason.REPEATED, Reason.QUARANTINED, Reason.REPLAYED)


def write(access: Access, drafts: Sequence[Draft], on_chunk: OnChunk | None = None) -> list[Receipt]:
    """Return a receipt per draft. If a later chunk fails, the error tells which were stored."""
    outcomes: list[Written] = []
    with observed("remember") as counts:
        counts["texts"] = len(drafts)
        if replaced := [draft.replaces for draft in drafts if draft.replaces]:
            with reading(access) as work:
                for id in replaced:
                    work.get(id)
        for start in range(0, len(drafts), _CHUNK):
            try:
                outcomes += _write_chunk(access, drafts[start : start + _CHUNK], start, on_chunk)
            except (ModelError, StorageError) as error:
                if not outcomes:
                    raise
                missed = [Receipt(id=None, stored=False, reason=f"Not stored: {error}")] * (len(drafts) - start)
                raise IncompleteWriteError(
                    f"Only the first {start} of {len(drafts)} were taken in. {error} Running it again is safe.",
                    [*map(_receipt, outcomes), *missed],
                ) from error
    return [_receipt(outcome) for outcome in outcomes]


def _write_chunk(access: Access, drafts: Sequence[Draft], start: int, on_chunk: OnChunk | None) -> list[Written]:
    admitted = [intake.admit(draft, access.policy) for draft in drafts]
    new = {n: draft for n, draft in enumerate(admitted) if isinstance(draft, Draft)}
    if len(drafts) > 1 or drafts[0].message:
        with reading(access) as work:
            new = {n: draft for n, draft in new.items() if _needs_embedding(work, draft)}
    ready = dict(zip(new, prepare(access, list(new.values())), strict=True))

    def prepared(n: int, draft: Draft) -> Prepared:
        return ready.get(n) or prepare(access, [draft])[0]  # forgotten since it was looked up

    with writing(access) as work:
        outcomes = [
            _write_one(work, draft, kept, partial(prepared, n))
            for n, (draft, kept) in enumerate(zip(drafts, admitted, strict=True))
        ]
        if on_chunk:
            on_chunk(work, start, outcomes)
    return outcomes


def _write_one(work: Work, draft: Draft, kept: Draft | Reason, prepared: Callable[[Draft], Prepared]) -> Written:
    if not work.has_consent(draft.session, draft.category):
        return None, Reason.NO_CONSENT
    if earlier := _taken_in(work, draft if isinstance(kept, Reason) else kept):
        return earlier
    id, reason = (None, kept) if isinstance(kept, Reason) else inserting.store(work, kept, partial(prepared, kept))
    if draft.message and not draft.replayed:
        work.tx.messages.add(draft.message, id)
        if work.scope.agent:
            work.tx.messages.add(_in_scope(work, draft.message), id)
    if draft.message and isinstance(kept, Draft):
        work.tx.messages.add(intake.wording_of(kept), id)
    return id, reason


def _taken_in(work: Work, draft: Draft) -> Written | None:
    """The outcome for a transcript's message that was fed before. Forgetting counts for all of a user's agents."""
    if draft.message is None:
        return None
    identity = intake.wording_of(draft) if draft.replayed else draft.message
    own = work.tx.messages.seen(_in_scope(work, identity)) if work.scope.agent else None
    if not (seen := own or work.tx.messages.seen(identity)):
        return None
    if seen.memory_id is None:
        return None, Reason.REPLAYED
    if (record := work.tx.memories.get(seen.memory_id)) is None:
        return None, Reason.FORGOTTEN
    return (record.id, Reason.REPLAYED) if work.can_read(record) else None


def _in_scope(work: Work, identity: object) -> tuple[object, ...]:
    """Two agents that are told the same thing each keep it, since neither can read the other's."""
    return work.scope.agent, work.scope.project, identity


def _needs_embedding(work: Work, draft: Draft) -> bool:
    if not work.has_consent(draft.session, draft.category) or _taken_in(work, draft):
        return False
    return work.tx.memories.with_fingerprint(inserting.fingerprint(work, draft)) is None


def _receipt(outcome: Written) -> Receipt:
    id, reason = outcome
    return Receipt(id=id, stored=id is not None and reason in _KEPT, reason=reason.words)
