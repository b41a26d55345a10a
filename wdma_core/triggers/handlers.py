"""Call the handlers that firings are owed, outside any transaction."""

import logging
import threading
from datetime import timedelta

from wdma_core.errors import StorageError
from wdma_core.kernel.work import Access, Work, write
from wdma_core.records.triggers import Firing
from wdma_core.triggers.stored import CALLS, FIRINGS, Call

logger = logging.getLogger(__name__)

_LEASE = timedelta(minutes=10)
_calling = threading.local()


def call_soon(access: Access) -> None:
    """Call what is due, right after the commit that made it so. The caller's own write has succeeded either way."""
    try:
        call_due(access)
    except StorageError as error:
        logger.warning("A trigger's handler is left to upkeep: %s", error)


def call_due(access: Access) -> tuple[int, list[str]]:
    """Return how many handlers succeeded, and what went wrong with the others."""
    if getattr(_calling, "is_inside", False):  # what a handler sets off waits for upkeep, so it cannot recurse
        return 0, []
    _calling.is_inside = True
    try:
        results = [_call(access, key, call, firing) for key, call, firing in write(access, _claim)]
    finally:
        _calling.is_inside = False
    return results.count(None), [problem for problem in results if problem]


def _claim(work: Work) -> list[tuple[str, Call, Firing]]:
    """Lease the due calls, so that no other worker makes them. After a crash the lease runs out."""
    documents, claimed = work.tx.documents, []
    for key, call in documents.due(CALLS, work.now).items():
        if firing := documents.get(FIRINGS, call.firing_key):
            is_known = call.handler in work.runtime.handlers
            documents.put(CALLS, key, call, due=work.now + _LEASE * is_known)
            claimed.append((key, call, firing))
    return claimed


def _call(access: Access, key: str, call: Call, firing: Firing) -> str | None:
    handler = access.runtime.handlers.get(call.handler)
    problem = None if handler else f"No handler named {call.handler!r} is registered; the call waits for one."
    detail = ""  # an error's message may quote a memory, so it is reported and not stored
    try:
        if handler:
            handler(firing.but(error=None))
    except Exception as error:  # noqa: BLE001 - the caller's handler may raise anything
        problem, detail = f"The handler {call.handler!r} raised {type(error).__name__}", f": {error}"
        logger.warning("The handler %r raised %s.", call.handler, type(error).__name__)
    write(access, _note_call, key, call, firing.but(error=problem))
    return problem and problem + detail


def _note_call(work: Work, key: str, call: Call, firing: Firing) -> None:
    documents, policy = work.tx.documents, work.policy.retention
    if documents.get(CALLS, key) is None:  # erased meanwhile
        return
    documents.put(FIRINGS, call.firing_key, firing)
    if call.handler not in work.runtime.handlers:
        return
    if firing.error is None or call.attempts + 1 >= policy.handler_attempts:
        documents.delete(CALLS, key)
    else:
        again = work.now + timedelta(seconds=policy.handler_retry_seconds * 2**call.attempts)
        documents.put(CALLS, key, call.but(attempts=call.attempts + 1), due=again)
        work.schedule_upkeep(again)
