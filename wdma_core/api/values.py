"""A key-value store beside the memories, for frameworks that expect one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from wdma_core.api.handle import twin
from wdma_core.conversation.replays import Written
from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks, drafts
from wdma_core.kernel.runtime import Runtime
from wdma_core.kernel.work import Access, Work, reading, write
from wdma_core.pipeline.remember import remember
from wdma_core.records.results import Value
from wdma_core.records.scope import Owner, Scope
from wdma_core.values.stored import ORIGIN, delete, delete_if_unchanged, get, put, under


class Values:
    """JSON values that come back exactly as they went in, secrets included. Each belongs to a user."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def get(self, user: str, namespace: Sequence[str], key: str) -> Value | None:
        """Return one value, if it exists."""
        with reading(self._access(user)) as work:
            return get(work, _labels(namespace), checks.text(key, "key"))

    def put(
        self,
        user: str,
        namespace: Sequence[str],
        key: str,
        value: Mapping[str, Any],
        *,
        text: str = "",
        source: str = "user",
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | None = None,
    ) -> None:
        """Store a value, and remember `text`, with its `source` and `metadata`, so that a recall can find it.

        After `ttl`, the next `sweep` deletes it.
        """
        ttl = checks.period(ttl, "ttl")
        access, now = self._access(user), self._runtime.now()
        data = checks.json_object(value, "A value")
        stored = Value(
            user=user,
            namespace=_labels(namespace),
            key=checks.text(key, "key"),
            value=data,
            created_at=now,
            updated_at=now,
            expires=None if ttl is None else now + ttl,
        )

        def keep(work: Work, _: int, outcomes: list[Written]) -> None:
            if not work.has_consent(None, None):
                raise InvalidInputError("The user has not consented to anything being kept, so the value was not.")
            put(work, stored.but(memory_id=outcomes[0][0]))

        draft = drafts.draft_of(now, text, source=source, origin=ORIGIN, metadata=metadata)
        remember(access, [replace(draft, stands_alone=True)], keep)

    def delete(self, user: str, namespace: Sequence[str], key: str) -> None:
        """Delete a value and its memory, whether or not they exist."""
        write(self._access(user), delete, _labels(namespace), checks.text(key, "key"))

    def under(self, prefix: Sequence[str]) -> list[Value]:
        """Return the values of all users whose namespace starts with exactly these labels, oldest first."""
        return under(self._runtime, _labels(prefix))

    def sweep(self) -> int:
        """Delete the values of all users whose `ttl` has passed, and return how many."""
        due = [value for value in self.under(()) if value.expires and value.expires <= self._runtime.now()]
        for value in due:
            write(self._access(value.user), delete_if_unchanged, value)
        return len(due)

    def _access(self, user: str) -> Access:
        return Access(self._runtime, Scope(Owner("user", checks.owner_name(user))), self._runtime.policy)

    aget = twin(get)
    aput = twin(put)
    adelete = twin(delete)
    asweep = twin(sweep)
    aunder = twin(under)


def _labels(namespace: object) -> tuple[str, ...]:
    return tuple(
        checks.text(label, "A namespace label", checks.MAX_LABEL) for label in checks.batch(namespace, "namespace")
    )
