"""Give a store the vectors of another embedder. It can be interrupted and run again."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from wdma_core.kernel.runtime import EMBEDDER_SETTING, REINDEX_SETTING
from wdma_core.models.embedder import Embedder, vectors_from
from wdma_core.models.identity import EmbedderIdentity
from wdma_core.pipeline.prepare import vectors_of
from wdma_core.records.base import Frozen
from wdma_core.storage import scrubbing, settings
from wdma_core.storage.ledger import Ledger

_AT_ONCE = 128


class _Progress(Frozen):
    identity: EmbedderIdentity
    finished: int = 0
    """How many owners are done."""
    after: int = -1
    """The last `seq` of the next owner that is done."""


def reindex(ledger: Ledger, embedder: Embedder, report: Callable[[int], object]) -> int:
    """Return how many records this run embedded. The store refuses to open until a run has finished."""
    with ledger.database.reading() as connection:
        stored = settings.get(connection, REINDEX_SETTING)
    progress = _Progress.model_validate_json(stored) if stored else None
    if progress is None or not progress.identity.matches(embedder):
        progress = _Progress(identity=EmbedderIdentity.of(embedder))
    total = 0
    for digest in list(ledger.owners())[progress.finished :]:
        finished = progress.finished
        while progress.finished == finished:
            with ledger.reading(digest) as tx:
                records = tx.memories.after(progress.after, _AT_ONCE)
            vectors = vectors_of(partial(vectors_from, embedder, dimension=progress.identity.dimension), records)
            progress = progress.but(after=records[-1].seq) if records else progress.but(finished=finished + 1, after=-1)
            with ledger.writing(digest) as tx:
                present, entries = tx.memories.many(r.id for r in records), tx.memories.entries(r.seq for r in records)
                for record, vector in zip(records, vectors, strict=True):
                    if record.id in present:
                        tx.memories.save(present[record.id], entries[record.seq]._replace(vector=vector))
                tx.owner.state.index_generation += 1
                tx.owner.schedule_upkeep(datetime.fromtimestamp(0, UTC))
                settings.put(tx.connection, REINDEX_SETTING, progress.model_dump_json())
            total += len(records)
            report(len(records))
    with ledger.database.writing() as connection:
        settings.put(connection, EMBEDDER_SETTING, progress.identity.model_dump_json())
        settings.unset(connection, REINDEX_SETTING, settings.get(connection, REINDEX_SETTING) or "")
    scrubbing.compact(ledger.database)
    return total
