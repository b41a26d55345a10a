"""Export all of a user's data as JSON, and load it into any store."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from wdma_core.engine import inserting, preparing
from wdma_core.engine.learning.pooling import POOL
from wdma_core.engine.retaining.review import PAGES
from wdma_core.engine.transactions import writing
from wdma_core.engine.work import Access, Work
from wdma_core.errors import InvalidInputError
from wdma_core.records.base import Frozen
from wdma_core.records.enums import Form
from wdma_core.records.memory import Entry, Record
from wdma_core.storage.documents import RawDocument
from wdma_core.storage.migrations import FORMAT
from wdma_core.storage.owners import OwnerState

_CARRIED = {"salt", "consents", "development", "outcomes", "awaited", "triggers_due", "used"}
_OF_THIS_STORE = (PAGES.name, POOL.name)
_AT_ONCE = 1024


class _Memory(Frozen):
    record: Record
    terms: tuple[str, ...]


class _Export(Frozen):
    wdma_export: int
    user: str
    state: OwnerState
    memories: list[_Memory]
    documents: list[RawDocument]


def export(work: Work) -> dict[str, Any]:
    """Return everything but traces and tombstones, which belong to this store, and vectors, which are made again."""
    memories: list[dict[str, Any]] = []
    last = -1
    while records := work.tx.memories.after(last, _AT_ONCE):
        entries, last = work.tx.memories.entries(record.seq for record in records), records[-1].seq
        memories += [{"record": r.model_dump(mode="json"), "terms": list(entries[r.seq].terms)} for r in records]
        work.tx.memories.let_go()
    return {
        "wdma_export": FORMAT,
        "user": work.scope.owner.name,
        "state": work.state.model_dump(mode="json", include=_CARRIED),
        "memories": memories,
        "documents": [each._asdict() for each in work.tx.documents.dump() if each.collection not in _OF_THIS_STORE],
    }


def load(access: Access, data: object) -> int:
    """Store an export in one transaction, and return how many memories were new."""
    parsed = _parsed(data)
    vectors = preparing.vectors_of(access.runtime.embedder, [each.record for each in parsed.memories])
    with writing(access) as work:
        state, memories = work.state, work.tx.memories
        if state.name is not None and state.salt != parsed.state.salt:
            raise InvalidInputError("This user already has other data here. Load into a new user, or erase() first.")
        if state.name is None:
            refusals = tuple(consent for consent in state.consents if not consent.granted)
            for name in _CARRIED:
                setattr(state, name, getattr(parsed.state, name))
            state.consents += refusals
        work.tx.name_owner(work.scope.owner)
        known = memories.many(each.record.id for each in parsed.memories)
        new = [
            (each, vector) for each, vector in zip(parsed.memories, vectors, strict=True) if each.record.id not in known
        ]
        for each, vector in new:
            record = each.record
            is_said = record.form in (Form.BELIEF, Form.EPISODE) and not record.parent
            identity = inserting.fingerprint(access, record) if is_said else None
            inserted = memories.insert(
                record,
                Entry(each.terms, vector),
                identity if identity and not memories.with_fingerprint(identity) else None,
            )
            memories.save(inserted.but(arrival=record.arrival))
        state.revision = max([state.revision, *(each.record.arrival for each, _ in new)])
        for document in parsed.documents:
            if document.collection not in _OF_THIS_STORE:
                work.tx.documents.load(document)
        memories.take_changes()  # history arriving is no news to triggers
        work.trace("load", memories=len(new))
        work.schedule_upkeep()
    return sum(not each.record.parent for each, _ in new)


def _parsed(data: object) -> _Export:
    version = data.get("wdma_export") if isinstance(data, Mapping) else None
    if not isinstance(version, int):
        raise InvalidInputError("This is not a WDMA export. Pass what export() returned.")
    if version > FORMAT:
        raise InvalidInputError(
            f"This export has format {version}, and this release reads up to {FORMAT}. Upgrade WDMA."
        )
    try:
        return _Export.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(
            f"The export is damaged at {'.'.join(map(str, problem['loc']))}: {problem['msg']}."
        ) from None
