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

Outcome = tuple[str | None, Reason]
OnChunk = Callable[[Work, int, list[Outcome]], None]
"""Runs in a chunk's transaction, with the position of its first draft."""

_CHUNK = 32
_KEPT = (Reason.STORED, Reason.REPEATED, Reason.QUARANTINED, Reason.REPLAYED)


def write(access: Access, drafts: Sequence[Draft], on_chunk: OnChunk | None = None) -> list[Receipt]:
    """Return a receipt per draft. If a later chunk fails, the error tells which were stored."""
    outcomes: list[Outcome] = []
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


def _write_chunk(access: Access, drafts: Sequence[Draft], start: int, on_chunk: OnChunk | None) -> list[Outcome]:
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


def _write_one(work: Work, draft: Draft, kept: Draft | Reason, prepared: Callable[[Draft], Prepared]) -> Outcome:
    if not work.has_consent(draft.session, draft.category):
        return None, Reason.NO_CONSENT
    if earlier := _taken_in(work, draft if isinstance(kept, Reason) else kept):
        return earlier
    id, reason = (None, kept) if isinstance(kept, Reason) else inserting.store(work, kept, partial(prepared, kept))
    if draft.message and not draft.replayed:
        work.tx.messages.add(draft.message, id)
    if draft.message and id and isinstance(kept, Draft):
        work.tx.messages.add(work.text_digest(kept.source, kept.text), id)
    return id, reason


def _taken_in(work: Work, draft: Draft) -> Outcome | None:
    """The outcome for a transcript's message that was fed before."""
    if draft.message is None:
        return None
    digest = work.text_digest(draft.source, draft.text) if draft.replayed else draft.message
    if not (seen := work.tx.messages.seen([digest])):
        return None
    id = seen[digest]
    return (None, Reason.FORGOTTEN) if id and not work.tx.memories.get(id) else (id, Reason.REPLAYED)


def _needs_embedding(work: Work, draft: Draft) -> bool:
    if not work.has_consent(draft.session, draft.category) or _taken_in(work, draft):
        return False
    return work.tx.memories.with_fingerprint(inserting.fingerprint(work.access, draft)) is None


def _receipt(outcome: Outcome) -> Receipt:
    id, reason = outcome
    return Receipt(id=id, stored=id is not None and reason in _KEPT, reason=reason.words)
