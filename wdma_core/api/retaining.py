"""The calls that show how memories age."""

from wdma_core.api.handle import Handle, twin
from wdma_core.kernel import resolve
from wdma_core.kernel.work import reading
from wdma_core.records.results import StoredMemory
from wdma_core.records.retention import Expectation, Heat
from wdma_core.retention import habits, review, tiers
from wdma_core.retention.heat import DAY


class Retaining(Handle):
    """Heat, habits and pruning."""

    def heat(self, id: str) -> Heat:
        """Return how warm a memory is now, its tier, and what that follows from."""
        with reading(self._access) as work:
            return tiers.heat_of(work, work.get(id))

    def expected(self) -> list[Expectation]:
        """Return the requests and tool runs that keep coming at the same time, soonest first."""
        with reading(self._access) as work:
            return habits.expected(work)

    def prunable(self) -> list[StoredMemory]:
        """Return the old, unused episodes that upkeep proposes to delete."""
        with reading(self._access) as work:
            old = work.tx.memories.newest_first(until=work.now - DAY * work.policy.retention.prune_after_days)
            proposed = review.prunable(work, list(filter(work.can_read, old)))
            return [resolve.presented(record, resolve.whole(work, record)) for record in proposed]

    aheat = twin(heat)
    aexpected = twin(expected)
    aprunable = twin(prunable)
