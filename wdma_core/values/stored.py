"""Exact values under a namespace and a key, each with a memory that makes its text recallable."""

from collections.abc import Sequence

from wdma_core.kernel import deletion
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Work
from wdma_core.records.results import Value
from wdma_core.storage.documents import Collection, RawDocument

ORIGIN = "store"
VALUES = Collection("values", Value)


def get(work: Work, namespace: Sequence[str], key: str) -> Value | None:
    """Return one value, if it exists."""
    return work.tx.documents.get(VALUES, _key(work.runtime, namespace, key))


def put(work: Work, value: Value) -> None:
    """Store a value in place of any other under its key. Forgetting its memory deletes it."""
    old = get(work, value.namespace, value.key)
    version = work.tx.memories.next_arrival()
    times = {"created_at": old.created_at if old else work.now, "updated_at": work.now}
    value = value.but(version=version, order=old.order if old else version, **times)
    work.tx.name_owner(work.scope.owner)
    key = _key(work.runtime, value.namespace, value.key)
    work.tx.documents.put(VALUES, key, value, sources=filter(None, [value.memory_id]))
    _let_go(work, old, is_overwritten=True)


def delete(work: Work, namespace: Sequence[str], key: str) -> None:
    """Destroy a value and its memory."""
    old = get(work, namespace, key)
    work.tx.documents.delete(VALUES, _key(work.runtime, namespace, key))
    _let_go(work, old, is_overwritten=False)
    deletion.scrub_after(work)


def delete_if_unchanged(work: Work, value: Value) -> None:
    """Destroy a value, unless it has been written again since it was read."""
    if get(work, value.namespace, value.key) == value:
        delete(work, value.namespace, value.key)


def under(runtime: Runtime, prefix: Sequence[str]) -> list[Value]:
    """Return the values of every user whose namespace starts with `prefix`, oldest first."""
    with runtime.ledger.reading("") as tx:
        found = [value for _, _, value in tx.documents.of_every_owner(VALUES, _path(runtime, prefix))]
    return sorted(
        (v for v in found if v.namespace[: len(prefix)] == tuple(prefix)), key=lambda v: (v.created_at, v.order)
    )


def namespaces_of(runtime: Runtime, user: str) -> list[str]:
    """Return the other owners that are a namespace, joined by dots, of which one label is this user's id."""
    found = []
    for digest, owner in runtime.ledger.owners().items():
        if owner and owner.name != user and user in owner.name.split("."):
            with runtime.ledger.reading(digest) as tx:
                held = tx.documents.scan(VALUES, limit=1).values()
            found += [owner.name for value in held if ".".join(value.namespace) == owner.name]
    return found


def moved_here(work: Work, document: RawDocument) -> RawDocument:
    """Return an exported value under the key and the user that it has in this store."""
    value = Value.model_validate(document.body).but(user=work.scope.owner.name)
    return document._replace(key=_key(work.runtime, value.namespace, value.key), body=value.model_dump(mode="json"))


def _let_go(work: Work, old: Value | None, *, is_overwritten: bool) -> None:
    """Destroy an old value's memory, unless another key with the same text still needs it."""
    record = work.tx.memories.get(old.memory_id) if old and old.memory_id else None
    if record and record.origin == ORIGIN and not work.tx.documents.derived_from(VALUES, [record.id]):
        deletion.destroy(work, [record], "forget", is_overwritten=is_overwritten)


def _path(runtime: Runtime, namespace: Sequence[str]) -> str:
    return "".join(f"{runtime.ledger.digest('namespace', namespace[: n + 1])[:10]}/" for n in range(len(namespace)))


def _key(runtime: Runtime, namespace: Sequence[str], key: str) -> str:
    return _path(runtime, namespace) + runtime.ledger.digest("key", namespace, key)
