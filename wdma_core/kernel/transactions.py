"""Open the transaction of a call."""

from collections.abc import Iterator
from contextlib import contextmanager

from wdma_core.kernel.work import Access, Work


@contextmanager
def reading(access: Access) -> Iterator[Work]:
    """Yield the owner's data as it is now."""
    with access.runtime.ledger.reading(access.scope.owner) as tx:
        yield Work(access, tx)


@contextmanager
def writing(access: Access) -> Iterator[Work]:
    """Yield the owner's data for changing. Triggers that the changes set off commit with them."""
    from wdma_core.triggers import firing

    with access.runtime.ledger.writing(access.scope.owner) as tx:
        work = Work(access, tx)
        yield work
        firing.react(work)
    for step in work.after_commit:
        step()
