"""Give a store the vectors of another embedder. It can be interrupted and run again."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

from wdma_core.conversation.acts import reads_as_english
from wdma_core.kernel.embeddings import Embeddings
from wdma_core.kernel.runtime import EMBEDDER_SETTING, REINDEX_SETTING, Runtime
from wdma_core.kernel.work import Access
from wdma_core.models.embedder import Embedder, vectors_from
from wdma_core.models.identity import EmbedderIdentity
from wdma_core.models.multilingual import Multilingual
from wdma_core.pipeline.prepare import refiled, vectors_of
from wdma_core.policy import Policy
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Form
from wdma_core.records.memory import Entry, Record
from wdma_core.records.scope import Scope
from wdma_core.storage import scrubbing, settings
from wdma_core.storage.ledger import Ledger

_AT_ONCE = 128


class _Progress(Frozen):
    identity: EmbedderIdentity
    finished: int = 0
    """How many owners are done."""
    after: int = -1
    """The last `seq` of the next owner that is done."""


def reindex(ledger: Ledger, embedder: Embedder, policy: Policy, report: Callable[[int], object]) -> int:
    """Return how many records this run embedded. The store refuses to open until a run has finished."""
    with ledger.database.reading() as connection:
        stored = settings.get(connection, REINDEX_SETTING)
    progress = _Progress.model_validate_json(stored) if stored else None
    if progress is None or not progress.identity.matches(embedder):
        progress = _Progress(identity=EmbedderIdentity.of(embedder))
    total, runtime = 0, _runtime_to_reread(ledger, embedder, progress.identity, policy)
    for digest, owner in list(ledger.owners().items())[progress.finished :]:
        finished = progress.finished
        access = Access(runtime, Scope(owner), policy) if runtime and owner and owner.kind == "user" else None
        while progress.finished == finished:
            with ledger.reading(digest) as tx:
                records = tx.memories.after(progress.after, _AT_ONCE)
                entries = tx.memories.entries(record.seq for record in records)
            reread = _reread(access, records, entries) if access else {}
            vectors = vectors_of(partial(vectors_from, embedder, dimension=progress.identity.dimension), records)
            progress = progress.but(after=records[-1].seq) if records else progress.but(finished=finished + 1, after=-1)
            with ledger.writing(digest) as tx:
                present, entries = tx.memories.many(r.id for r in records), tx.memories.entries(r.seq for r in records)
                for record, vector in zip(records, vectors, strict=True):
                    if record.id in present:
                        own = present[record.id], entries[record.seq]
                        read, entry = reread.get(record.id, own) if own[0] == record else own
                        tx.memories.save(read, entry._replace(vector=vector))
                unjudged = (read.seq for read, _ in reread.values() if policy.revision.enabled)
                tx.owner.state.unjudged = tuple(dict.fromkeys((*tx.owner.state.unjudged, *unjudged)))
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


def _runtime_to_reread(
    ledger: Ledger, embedder: Embedder, identity: EmbedderIdentity, policy: Policy
) -> Runtime | None:
    """The multilingual model can read what the one before it could not."""
    if not isinstance(embedder, Multilingual):
        return None
    return Runtime(ledger, None, embedder, identity, (), policy, partial(datetime.now, UTC), None, None, None)


def _reread(access: Access, records: Sequence[Record], entries: Mapping[int, Entry]) -> dict[str, tuple[Record, Entry]]:
    """Read the beliefs that are not in English again, for their roles and for what is critical."""
    return {
        record.id: refiled(access, record, entries[record.seq].terms, Embeddings(access.runtime))
        for record in records
        if record.form is Form.BELIEF and not (record.parts or reads_as_english(record.statement()))
    }
