"""Move vectors from the ledger to Chroma in batches, and destroy the collections that erasure retired."""

import numpy as np

from wdma_core.kernel.work import Access, reading
from wdma_core.storage.contents import unpack_vector

_AT_ONCE = 1024


def drop_retired(access: Access) -> int:
    """Return how many collections that may hold removed vectors were destroyed."""
    with reading(access) as work:
        key = work.index_key
    return access.runtime.index.drop_before(key) if access.runtime.index and key.generation else 0


def index_next(access: Access) -> int:
    """Add one batch, and return how far that moved the index on. As many as search scans stay in the ledger alone."""
    index, batch = access.runtime.index, access.policy.search.index_batch
    with reading(access) as work:
        key, first, end = work.index_key, work.state.first_seq, work.state.next_seq
    if index is None or end - first <= access.policy.search.exact_window or (covered := index.covered(key)) is None:
        return 0
    low = max(first, covered)
    if end - low < batch:
        return 0
    high = min(end, low + _AT_ONCE)
    with reading(access) as work:
        base = work.state.first_seq
        stored = work.tx.searchable.vectors(low - base, high - base)
        rows = {base + position: unpack_vector(packed) for position, packed in stored if packed}
    index.add(key, list(rows), np.array(list(rows.values()), np.float32), high)
    with reading(access) as work:
        is_retired = work.index_key != key
    if is_retired:  # a deletion came meanwhile, and another process may have cleared up after it already
        drop_retired(access)
    return high - low
