"""Export all of a user's data as JSON, and load it into any store."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from wdma_core.chats import history
from wdma_core.errors import InvalidInputError
from wdma_core.kernel import drafts, overtaking
from wdma_core.kernel.work import Access, Work, reading, write
from wdma_core.pipeline import prepare, upgrade
from wdma_core.pipeline.features import COLLECTIONS, STATE
from wdma_core.process.sharing import in_short_turns
from wdma_core.records.base import Frozen, Vectors
from wdma_core.records.consent import Consent
from wdma_core.records.enums import SPOKEN
from wdma_core.records.memory import Entry, Record
from wdma_core.storage.documents import RawDocument
from wdma_core.storage.migrations import FORMAT
from wdma_core.storage.owners import OwnerState

_EXPORTED_STATE = {name for name, fate in STATE.items() if fate.exported}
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
    messages: dict[str, str | None]


def exported(work: Work) -> dict[str, Any]:
    """Return everything but traces, which belong to this store, and vectors, which are made again."""
    memories: list[dict[str, Any]] = []
    last = -1
    while records := work.tx.memories.after(last, _AT_ONCE):
        entries, last = work.tx.memories.entries(record.seq for record in records), records[-1].seq
        memories += [{"record": r.model_dump(mode="json"), "terms": list(entries[r.seq].terms)} for r in records]
        work.tx.memories.let_go()
    return {
        "wdma_export": FORMAT,
        "user": work.scope.owner.name,
        "state": work.state.model_dump(mode="json", include=_EXPORTED_STATE),
        "memories": memories,
        "documents": [each._asdict() for each in work.tx.documents.dump() if _is_exported(each)],
        "messages": work.tx.messages.dump(),
    }


@in_short_turns()
def load(access: Access, data: object) -> int:
    """Store an export in one transaction, and return how many memories were new."""
    with reading(access) as work:
        began = work.state.revision if access.began is None else access.began
    parsed = _parsed(data)
    if parsed.wdma_export < FORMAT:
        parsed = _upgraded(access, parsed)
    vectors = prepare.vectors_of(access.runtime.embed, [each.record for each in parsed.memories])
    return write(access, _store, parsed, vectors, began)


def _store(work: Work, parsed: _Export, vectors: Sequence[Vectors | None], began: int) -> int:
    if overtaking.is_overtaken(work, began):
        raise InvalidInputError(
            "Something of this user's was deleted while the export was read, so nothing was loaded."
        )
    memories = work.tx.memories
    known = memories.many(each.record.id for each in parsed.memories)
    new = [(each, vector) for each, vector in zip(parsed.memories, vectors, strict=True) if each.record.id not in known]
    _check_welcome(work, parsed, known)
    _take_over(work, parsed)
    terms, taken, rows = {each.record.id: each.terms for each in parsed.memories}, set[str | None](), []
    for each, vector in new:
        record = each.record
        is_said = record.form in SPOKEN and not record.parent
        identity = drafts.fingerprint(work, record, terms.get((*record.parts, record.id)[0], ())) if is_said else None
        is_free = (
            identity and identity not in taken and not (work.state.next_seq and memories.with_fingerprint(identity))
        )
        rows.append((record, Entry(each.terms, vector), identity if is_free else None))
        taken.add(identity)
    memories.insert_many(rows, keeps_arrival=True)
    work.state.revision = max([work.state.revision, *(each.record.arrival for each, _ in new)])
    for document in filter(_is_exported, parsed.documents):
        work.tx.documents.load(COLLECTIONS[document.collection][1].on_load(work, document))
    memories.take_changes()  # history arriving is no news to triggers
    history.note_edit(work)
    work.trace("load", memories=len(new))
    work.schedule_upkeep()
    return sum(not each.record.parent for each, _ in new)


def _is_exported(document: RawDocument) -> bool:
    return COLLECTIONS[document.collection][0].exported


def _upgraded(access: Access, parsed: _Export) -> _Export:
    terms = {each.record.id: each.terms for each in parsed.memories}
    changed = upgrade.reread(access, [each.record for each in parsed.memories], terms, set(parsed.messages.values()))
    read = {id: _Memory(record=record, terms=entry.terms) for id, (record, entry) in changed.items()}
    return parsed.but(memories=[read.get(each.record.id, each) for each in parsed.memories])


def _check_welcome(work: Work, parsed: _Export, known: Mapping[str, Record]) -> None:
    if Consent(granted=False) in work.state.consents and Consent(granted=False) not in parsed.state.consents:
        raise InvalidInputError("This user has refused to have anything kept here, so nothing was loaded.")
    if work.state.name is None:
        return
    if work.state.salt != parsed.state.salt:
        raise InvalidInputError("This user already has other data here. Load into a new user, or erase() first.")
    records = {each.record.id: each.record for each in parsed.memories}
    was_cut = any(set(record.speech.erased) - set(records[id].speech.erased) for id, record in known.items())
    if was_cut or not (records.keys() - known.keys()).isdisjoint(work.tx.messages.dump().values()):
        raise InvalidInputError(
            "This export holds memories that were forgotten since. To go back to it, erase() first."
        )


def _take_over(work: Work, parsed: _Export) -> None:
    state = work.state
    if state.name is None:
        refusals = tuple(consent for consent in state.consents if not consent.granted)
        for name in _EXPORTED_STATE - {"message_keys"}:
            setattr(state, name, getattr(parsed.state, name))
        state.consents += refusals
    state.message_keys = tuple(dict.fromkeys((*state.message_keys, *parsed.state.message_keys)))
    work.tx.messages.load(parsed.messages)
    work.tx.name_owner(work.scope.owner)


def _parsed(data: object) -> _Export:
    version = data.get("wdma_export") if isinstance(data, Mapping) else None
    if not isinstance(version, int):
        raise InvalidInputError("This is not a WDMA export. Pass what export() returned.")
    if version > FORMAT:
        raise InvalidInputError(
            f"This export has format {version}, and this release reads up to {FORMAT}. Upgrade WDMA."
        )
    try:
        parsed = _Export.model_validate(data)
        parsed.model_dump_json()
        if not all(each.record.said for each in parsed.memories):
            raise InvalidInputError("The export is damaged: a memory has no time at which it was said.")
        for document in parsed.documents:
            if document.collection not in COLLECTIONS:
                raise InvalidInputError(
                    f"The export is damaged: it has the unknown collection {document.collection!r:.40}."
                )
            COLLECTIONS[document.collection][0].model.model_validate(document.body)
    except PydanticSerializationError:
        raise InvalidInputError(
            "The export is damaged: it holds half of a character, or a value that is not JSON."
        ) from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(
            f"The export is damaged at {'.'.join(map(str, problem['loc']))}: {problem['msg']}."
        ) from None
    return parsed
