"""Call the handlers that firings are owed, outside any transaction."""

import logging
import threading
from datetime import timedelta

from wdma_core.errors import StorageError
from wdma_core.kernel.work import Access, Work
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
        results = [_call(access, key, call, firing) for key, call, firing in _claim(access)]
    finally:
        _calling.is_inside = False
    return results.count(None), [problem for problem in results if problem]


def _claim(access: Access) -> list[tuple[str, Call, Firing]]:
    """Lease the due calls, so that no other worker makes them. After a crash the lease runs out."""
    with access.runtime.ledger.writing(access.scope.owner) as tx:
        work = Work(access, tx)
        claimed = []
        for key, call in tx.documents.due(CALLS, work.now).items():
            if firing := tx.documents.get(FIRINGS, call.firing_key):
                is_known = call.handler in work.runtime.handlers
                tx.documents.put(CALLS, key, call, due=work.now + _LEASE * is_known)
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
    with access.runtime.ledger.writing(access.scope.owner) as tx:
        work, policy = Work(access, tx), access.policy.retention
        if tx.documents.get(CALLS, key) is None:  # erased meanwhile
            return problem and problem + detail
        tx.documents.put(FIRINGS, call.firing_key, firing.but(error=problem))
        if handler and (problem is None or call.attempts + 1 >= policy.handler_attempts):
            tx.documents.delete(CALLS, key)
        elif handler:
            again = work.now + timedelta(seconds=policy.handler_retry_seconds * 2**call.attempts)
            tx.documents.put(CALLS, key, call.but(attempts=call.attempts + 1), due=again)
            work.schedule_upkeep(again)
    return problem and problem + detail
