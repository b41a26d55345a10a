"""An open store."""

import asyncio
import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from wdma_core.api.corpus import Corpus
from wdma_core.api.handle import twin
from wdma_core.api.memory import Memory
from wdma_core.api.values import Values
from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks, llm_calls
from wdma_core.kernel.runtime import Runtime, checked_identity, open_index
from wdma_core.kernel.traces import verify
from wdma_core.kernel.work import Access
from wdma_core.models.embedder import as_embedder
from wdma_core.models.llm import Llm, UsersLlms
from wdma_core.models.tokens import token_counter
from wdma_core.pipeline import reindex, upgrade
from wdma_core.pipeline.features import FEATURES
from wdma_core.pipeline.worker import Worker
from wdma_core.policy import Policy
from wdma_core.records.audit import Stats, Verification
from wdma_core.records.learning import Verifier
from wdma_core.records.results import UpkeepReport
from wdma_core.records.scope import Owner, Scope
from wdma_core.records.tools import Classifier
from wdma_core.records.triggers import Firing
from wdma_core.storage import backups, migrations, scrubbing
from wdma_core.storage.ledger import Ledger
from wdma_core.storage.location import locate

Location = str | os.PathLike[str]


class MemoryStore:
    """The memories of all users, in a folder or in PostgreSQL. Open it with `MemoryStore.open`."""

    def __init__(self, runtime: Runtime) -> None:
        if not isinstance(runtime, Runtime):
            raise InvalidInputError("Open a store with MemoryStore.open(location).")
        self._runtime = runtime
        self._worker = Worker(runtime)

    @classmethod
    def open(
        cls,
        location: Location,
        *,
        clock: Callable[[], datetime] | None = None,
        policy: Policy | Location | None = None,
        embedder: Any = None,
        chroma: Any = None,
        llm: Any = None,
        verifier: Verifier | None = None,
        classifier: Classifier | None = None,
        create: bool = True,
    ) -> Self:
        """Open a folder or a PostgreSQL URL, making a store there unless `create` is false.

        `policy` may be the path of a TOML file. `embedder` and `llm` may come from either framework, and `chroma` is
        a client or a server's URL. `verifier` scores experiences, and `classifier` says how a tool call ended.
        """
        for name, value in (("clock", clock), ("verifier", verifier), ("classifier", classifier)):
            if value is not None and not callable(value):
                raise InvalidInputError(f"{name}= must be a function, not {type(value).__name__}.")
        settings = _checked_policy(policy) or Policy()
        timeouts = settings.timeouts
        model = as_embedder(embedder, timeouts.embedder)
        advisor = None if llm is None else Llm(llm, timeouts.llm)
        ledger = Ledger(locate(location), timeouts, create=create)
        try:
            runtime = Runtime(
                ledger=ledger,
                index=open_index(ledger, chroma, timeouts.index),
                embedder=model,
                identity=checked_identity(ledger, model),
                features=FEATURES,
                policy=settings,
                clock=clock or (lambda: datetime.now(UTC)),
                llm=advisor,
                verifier=verifier,
                classifier=classifier,
            )
            runtime.now()
            upgrade.finish(runtime)
            scrubbing.scrub(ledger.database)
        except BaseException:
            ledger.close()
            raise
        return cls(runtime)

    @classmethod
    async def aopen(cls, location: Location, **options: Any) -> Self:
        """Async twin of `open`."""
        return await asyncio.to_thread(cls.open, location, **options)

    @staticmethod
    def reindex(
        location: Location,
        *,
        embedder: Any = None,
        progress: Callable[[int], object] | None = None,
        policy: Policy | Location | None = None,
    ) -> int:
        """Embed a store that nobody has open afresh, and return how many texts that took. It resumes if run again."""
        settings = _checked_policy(policy) or Policy()
        timeouts = settings.timeouts
        model, ledger = as_embedder(embedder, timeouts.embedder), Ledger(locate(location), timeouts, create=False)
        try:
            return reindex.reindex(ledger, model, settings, progress or (lambda _: None))
        finally:
            ledger.close()

    def memory(
        self,
        user: str = "",
        *,
        agent: str | None = None,
        project: str | None = None,
        session: str | None = None,
        policy: Policy | Location | None = None,
        timezone: str | None = None,
        llm: Any = None,
    ) -> Memory:
        """Return one user's memory. What an `agent` writes is its own, or shared with the agents of its `project`.

        `timezone` is the user's IANA zone, by default the process's. It decides what "tomorrow" means, and which day
        a heading shows. `llm` is this user's model from now on, in place of any that the store was opened with.
        """
        labels = checks.label(agent, "agent"), checks.label(project, "project"), checks.label(session, "session")
        scope = Scope(Owner("user", checks.owner_name(user)), *labels)
        access = Access(self._runtime, scope, _checked_policy(policy) or self.policy, checks.zone(timezone))
        if llm is not None:
            digest = self._runtime.ledger.digest(*scope.owner)
            self._runtime.shared(UsersLlms).put(digest, Llm(llm, self.policy.timeouts.llm))
        return Memory(access)

    def corpus(self, name: str, *, policy: Policy | Location | None = None) -> Corpus:
        """Return the gate for documents that a retriever of yours finds."""
        scope = Scope(Owner("corpus", checks.owner_name(name, "corpus")))
        return Corpus(Access(self._runtime, scope, _checked_policy(policy) or self.policy))

    def maintain(self) -> UpkeepReport:
        """Run all pending upkeep now. It also runs by itself in the background."""
        return self._worker.run(self._runtime, everyone=True)

    def verify(self, heads: Mapping[str, str] | None = None) -> Verification:
        """Check every trace chain. With the `heads` of an earlier result, also check that no tail was cut since."""
        if not isinstance(heads, Mapping | None) or not all(isinstance(owner, str) for owner in heads or ()):
            raise InvalidInputError("heads= must be the `.heads` of an earlier verify().")
        return verify(self._runtime, heads or {})

    def users(self) -> list[str]:
        """Return the users who have anything stored."""
        return sorted(owner.name for owner in self._runtime.ledger.owners().values() if owner and owner.kind == "user")

    def stats(self) -> Stats:
        """Return how much the store holds."""
        ledger, identity = self._runtime.ledger, self._runtime.identity
        memories, traces = ledger.counts()
        tally = llm_calls.tally(self._runtime)
        return Stats(
            users=len(self.users()),
            memories=memories,
            traces=traces,
            embedder=identity.name,
            dimension=identity.dimension,
            format=migrations.FORMAT,
            size_bytes=backups.size_of(ledger.database.location),
            llm_calls=tally.calls,
            llm_failures=tally.failures,
        )

    def backup(self, folder: Location) -> Path:
        """Copy the store into a new folder while it is in use. To restore, open that folder."""
        return backups.back_up(self._runtime.ledger.database, locate(folder))

    def register_handler(self, name: str, handler: Callable[[Firing], object]) -> None:
        """Let triggers call a plain function by name. Register it again each time the store is opened."""
        if not callable(handler) or asyncio.iscoroutinefunction(handler):
            raise InvalidInputError("A handler must be a plain function that takes a Firing.")
        self._runtime.handlers[checks.owner_name(name, "name")] = handler

    def on_deletion(self, listener: Callable[[str], object]) -> None:
        """Have a function called with the user's id after each `forget` or `erase` through this store object.

        It is the place to empty caches of your own. Adding the same function again changes nothing.
        """
        if not callable(listener) or asyncio.iscoroutinefunction(listener):
            raise InvalidInputError("A listener must be a plain function that takes a user's id.")
        if listener not in self._runtime.deletion_listeners:
            self._runtime.deletion_listeners.append(listener)

    def count_tokens(self, text: str) -> int:
        """Count tokens as budgets are counted."""
        return token_counter(self.policy.context.encoding)(checks.text(text, limit=checks.MAX_JSON))

    @property
    def values(self) -> Values:
        """The key-value store that LangGraph's `BaseStore` is built on."""
        return Values(self._runtime)

    @property
    def location(self) -> str:
        """The folder, or the URL without its password."""
        return str(self._runtime.ledger.database.location)

    @property
    def policy(self) -> Policy:
        """The policy of handles that have none of their own."""
        return self._runtime.policy

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._runtime.ledger.database.closed

    def close(self) -> None:
        """Stop upkeep and release every file and connection."""
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        return f"MemoryStore({self.location!r})"

    amaintain = twin(maintain)
    averify = twin(verify)
    ausers = twin(users)
    astats = twin(stats)
    abackup = twin(backup)
    aclose = twin(close)


def _checked_policy(policy: object) -> Policy | None:
    if isinstance(policy, str | os.PathLike):
        return Policy.from_toml(policy)
    if not isinstance(policy, Policy | None):
        raise InvalidInputError(f"policy= must be a Policy or the path of a TOML file, not {type(policy).__name__}.")
    return policy
