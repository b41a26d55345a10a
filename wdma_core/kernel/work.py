"""The transaction of a call: one owner's data, as one handle may see it."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, tzinfo
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from wdma_core.audit import chain
from wdma_core.errors import NotFoundError
from wdma_core.kernel import checks
from wdma_core.kernel.runtime import Runtime
from wdma_core.models.llm import Llm, UsersLlms
from wdma_core.policy import Policy
from wdma_core.process import deferring
from wdma_core.records.consent import Consent
from wdma_core.records.memory import Record, record_id
from wdma_core.records.scope import Scope
from wdma_core.storage.digests import keyed_digest
from wdma_core.storage.index import IndexKey
from wdma_core.storage.traces import TraceRow
from wdma_core.storage.transaction import Transaction

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_TRACES_OVER_LIMIT = 1.1


class Access(NamedTuple):
    """A handle's way into the store."""

    runtime: Runtime
    scope: Scope
    policy: Policy
    zone: tzinfo | None = None
    """The user's time zone, or None for the process's."""
    began: int | None = None
    """The owner's revision when the caller's piece of work began. By default each call is one of its own."""


class Work:
    """What every step of a call is given."""

    def __init__(self, access: Access, tx: Transaction, clock_time: datetime) -> None:
        self.access = access
        self.runtime, self.scope, self.policy, self.zone, _ = access
        self.tx = tx
        self.state = tx.owner.state
        self.clock_time = clock_time
        self.now = max(clock_time, self.state.latest or clock_time)
        """The time, which for one owner never runs backwards, whatever the machines' clocks do."""
        self.after_commit: list[Callable[[], object]] = []

    @property
    def index_key(self) -> IndexKey:
        """Names the owner's present collection."""
        return IndexKey(self.tx.owner.id, self.state.index_generation)

    @property
    def llm(self) -> Llm | None:
        """The model that may read this owner's statements, if there is one."""
        return self.runtime.shared(UsersLlms).get(self.tx.owner.digest) or self.runtime.llm

    def get(self, id: object) -> Record:
        """Return the record of a memory or of one of its sentences. Another user's is not found."""
        wanted = record_id(checks.text(id, "A memory's id", checks.MAX_LABEL))
        if not wanted.isalnum() or not (found := self.visible([wanted])):
            raise NotFoundError(f"There is no memory {id!r:.60} for this {self.scope.owner.kind}.")
        return found[wanted]

    def visible(self, ids: Iterable[str]) -> dict[str, Record]:
        """Return those of the records that exist and that this handle may read."""
        return {id: record for id, record in self.tx.memories.many(ids).items() if self.can_read(record)}

    def can_read(self, record: Record) -> bool:
        """Tell whether this handle's scope reaches a record."""
        return self.scope.can_read(record.agent, record.project)

    def with_parts(self, record: Record) -> list[Record]:
        """Return a record and its passages."""
        return [record, *self.tx.memories.many(record.parts).values()]

    def has_consent(self, session: str | None, category: str | None) -> bool:
        """Tell whether the user lets something with these labels be kept and used."""
        default = not self.policy.privacy.require_consent
        return _is_consented(self.state.consents, session, category, default) if self.state.consents else default

    def digest(self, *parts: object) -> str:
        """Digest values under the owner's salt, which erasure destroys."""
        return keyed_digest(self.state.salt, *parts)

    @property
    def agent_digest(self) -> str:
        """Names this handle's agent where no label may be stored."""
        return self.digest(self.scope.agent)[:12]

    def schedule_upkeep(self, at: datetime | None = None) -> None:
        """Have upkeep visit this owner by `at`, or as soon as it can."""
        self.tx.owner.schedule_upkeep(at if at and at > self.now else min(at or self.now, self.clock_time))

    def trace(self, event: str, **fields: Any) -> str:
        """Add a trace to the owner's chain and return its id. Fields hold ids, codes and whole numbers only."""
        state = self.state
        common = {"event": event, "at": self.now.isoformat(), "policy": self.policy.version}
        link, body = chain.extend(chain.Link(state.traces, state.head), self.tx.owner.digest, fields | common)
        self.tx.traces.append(TraceRow(*link, body))
        state.traces, state.head = link
        if state.traces - state.pruned > self.runtime.policy.upkeep.traces_kept * _TRACES_OVER_LIMIT:
            self.schedule_upkeep()
        return link.trace_id


def new_id() -> str:
    """Return an id for a memory, a trigger or a firing."""
    return secrets.token_hex(8)


def new_ids(count: int) -> list[str]:
    """Return many ids from one call to the system, since each call lets other threads go first."""
    return secrets.token_bytes(8 * count).hex(" ", 8).split()


@contextmanager
def reading(access: Access) -> Iterator[Work]:
    """Yield a snapshot of the owner's data. Where the block may need a slow answer, use `read`."""
    now = access.runtime.now()
    with access.runtime.ledger.reading(access.scope.owner) as tx:
        yield Work(access, tx, now)


def read(
    access: Access, step: Callable[Concatenate[Work, Arguments], Result], *args: Arguments.args, **kw: Arguments.kwargs
) -> Result:
    """Run a step on a snapshot of the owner's data, and again if it has `deferring.ask`ed for anything."""

    def attempt() -> Result:
        with reading(access) as work:
            result = step(work, *args, **kw)
        deferring.confirm()
        return result

    return deferring.until_answered(attempt)


def write(
    access: Access, step: Callable[Concatenate[Work, Arguments], Result], *args: Arguments.args, **kw: Arguments.kwargs
) -> Result:
    """Run a step that changes the owner's data, as `read` does. What features add, such as firings, commits with it."""
    runtime = access.runtime

    def attempt() -> tuple[Work, Result]:
        now = runtime.now()
        try:
            with runtime.ledger.writing(access.scope.owner) as tx:
                result = step(work := Work(access, tx, now), *args, **kw)
                for feature in runtime.features:
                    feature.before_commit(work)
                deferring.confirm()
                if tx.owner.has_changed:
                    work.state.latest = work.now
        finally:
            runtime.ledger.database.let_go()  # Ctrl-C can leave a `with` without its exit
        return work, result

    work, result = deferring.until_answered(attempt)
    for then in work.after_commit:
        then()
    return result


def _is_consented(consents: Sequence[Consent], session: str | None, category: str | None, default: bool) -> bool:
    """Follow the most specific answer that applies, and of two as specific, the refusal."""
    applying = [
        ((consent.session is not None) + (consent.category is not None), not consent.granted)
        for consent in consents
        if consent.session in (None, session) and consent.category in (None, category)
    ]
    return not max(applying)[1] if applying else default
