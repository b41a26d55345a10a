"""An owner's row: its counters and the head of its trace chain. Locking it serialises the owner's writes."""

from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy.dialects import postgresql, sqlite

from wdma_core.records.consent import Consent
from wdma_core.records.learning import Development
from wdma_core.storage.digests import new_key
from wdma_core.storage.prepared import Prepared
from wdma_core.storage.schema import owners

_COLUMNS = (owners.c.id, owners.c.state, owners.c.upkeep_due)
_ROW = sa.select(*_COLUMNS).where(owners.c.digest == sa.bindparam("digest"))
_FIND, _LOCK = Prepared(_ROW), Prepared(_ROW.with_for_update())
_UPDATE = owners.update().where(owners.c.id == sa.bindparam("row")).values(state=sa.bindparam("new"))
_SAVE, _SAVE_WITH_DUE = Prepared(_UPDATE), Prepared(_UPDATE.values(upkeep_due=sa.bindparam("due")))


class OwnerState(BaseModel):
    """Text-free facts about one owner. Each field is declared by one feature, which says what erasure does to it."""

    name: int | None = None
    """The content row that holds the owner's name, while anything of theirs is stored."""
    salt: str = Field(default_factory=new_key)
    """Keys the digests in traces. Erasure replaces it, after which no guess can be tested against them."""
    message_keys: tuple[str, ...] = Field(default_factory=lambda: (new_key(),))
    """Key the digests of messages, which outlive erasure. Those after the first came with a loaded export."""
    first_seq: int = 0
    next_seq: int = 0
    revision: int = 0
    """Counts the changes that a search view must catch up with."""
    removals: int = 0
    removed: tuple[int, ...] = ()
    """The `seq` of the last few records that were removed, which saves a view from looking for them."""
    document_edits: int = 0
    forgot_at: int = 0
    """The `revision` at the last `forget` or `erase`, by which work that began before it is known."""
    erased_at: int = 0
    latest: datetime | None = None
    """The time of the last write. No later call is given an earlier one."""
    stale_vectors: int = 0
    """How many vectors of overwritten values the index may still hold."""
    index_generation: int = 0
    """Rises when a vector is removed, which retires the index that may hold it."""
    traces: int = 0
    head: str = ""
    pruned: int = 0
    """How many of the oldest traces were dropped."""
    anchor: str = ""
    """The hash of the last dropped trace."""
    consents: tuple[Consent, ...] = ()
    development: dict[str, Development] = {}
    """By a digest of the agent's name."""
    outcomes: int = 0
    """How many outcomes calibration has seen."""
    awaited: tuple[str, ...] = ()
    """The conditions that any trigger has waited for, so that other events look nothing up."""
    triggers_due: float | None = None
    used: tuple[str, ...] = ()
    """The memories that were used last."""
    reviewed: int = 0
    """Upkeep has seen the records below this `seq`."""
    unjudged: tuple[int, ...] = ()
    """The `seq` of each record that has yet to be compared with the others."""
    edges: tuple[str, ...] = ()
    """Digests of how the user's latest message began and ended, by which repeated packaging is known."""
    wishes: tuple[str, ...] = ()
    """The requests to forget whose topics have not been looked up yet."""
    chat_edits: int = 0
    """Counts the changes to chats other than additions, which retire every cached copy."""


class OwnerRow:
    """The row as one transaction sees it. An owner who has never written has id 0."""

    def __init__(self, connection: sa.Connection, digest: str, *, lock: bool) -> None:
        rows = (_LOCK if lock else _FIND).run(connection, digest=digest)
        if not rows and lock:
            insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
            values = {"digest": digest, "state": OwnerState().model_dump_json()}
            connection.execute(insert(owners).values(values).on_conflict_do_nothing())
            rows = _LOCK.run(connection, digest=digest)
        id, state, due = rows[0] if rows else (0, "{}", None)
        self._stored = state, due
        self.digest = digest
        self.id: int = id
        self.state = OwnerState.model_validate_json(self._stored[0])
        self.upkeep_due: float | None = self._stored[1]

    def schedule_upkeep(self, at: datetime) -> None:
        """Have upkeep visit this owner no later than `at`."""
        if self.upkeep_due is None or at.timestamp() < self.upkeep_due:
            self.upkeep_due = at.timestamp()

    @property
    def has_changed(self) -> bool:
        """Whether the state differs from the stored one."""
        return self.state.model_dump_json() != self._stored[0]

    def save(self, connection: sa.Connection) -> None:
        """Write the row if it changed."""
        state = self.state.model_dump_json()
        if self.upkeep_due != self._stored[1]:
            _SAVE_WITH_DUE.run(connection, row=self.id, new=state, due=self.upkeep_due)
        elif state != self._stored[0]:
            _SAVE.run(connection, row=self.id, new=state)
