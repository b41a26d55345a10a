"""The stored triggers. Each has a key prefix for its subject, so that an event meets only those that it may concern."""

from collections.abc import Iterable
from datetime import datetime

from wdma_core.errors import NotFoundError
from wdma_core.influence.filters import compile_filter
from wdma_core.kernel.work import Work, new_id
from wdma_core.records.base import Frozen
from wdma_core.records.memory import Record
from wdma_core.records.triggers import Condition, Firing, Trigger
from wdma_core.storage.documents import Collection
from wdma_core.triggers.conditions import Subject, subject_of, subjects_of


class Watch(Frozen):
    """A time at which to look whether a trigger's condition is met."""

    trigger_id: str
    memory_id: str | None = None
    fired_for: datetime | None = None
    """The expected occurrence that it last fired for."""


class Call(Frozen):
    """A handler that has yet to succeed."""

    handler: str
    firing_key: str
    attempts: int = 0


class UsedPrefix(Frozen):
    """Tells that some trigger was stored under the prefix that is its key."""


TRIGGERS = Collection("triggers", Trigger)
WATCHES = Collection("watches", Watch)
FIRINGS = Collection("firings", Firing)
CALLS = Collection("calls", Call)
PREFIXES = Collection("drawers", UsedPrefix)


def add(work: Work, trigger: Trigger) -> Trigger:
    """Store a trigger under a new id. It is erased with the memories that it names."""
    prefix = _prefix(work, trigger.when, subject_of(trigger))
    trigger = trigger.but(id=f"{prefix}{new_id()}")
    named = (trigger.memory_id, *(action.target for action in trigger.actions))
    work.tx.name_owner(work.scope.owner)
    work.tx.documents.put(PREFIXES, prefix, UsedPrefix())
    work.tx.documents.put(TRIGGERS, trigger.id, trigger, sources=filter(None, named))
    work.state.awaited = tuple(sorted({*work.state.awaited, trigger.when}))
    return trigger


def remove(work: Work, trigger: Trigger) -> None:
    """Delete a trigger and its watches."""
    work.tx.documents.delete(TRIGGERS, trigger.id)
    work.tx.documents.clear(WATCHES, trigger.id)


def remove_named(work: Work, id: str) -> None:
    """Delete the trigger that a caller named."""
    trigger = work.tx.documents.get(TRIGGERS, id)
    if trigger is None or not work.scope.can_read(trigger.author, trigger.project):
        raise NotFoundError(f"There is no trigger {id!r:.60} for this user.")
    remove(work, trigger)
    work.trace("remove_trigger", trigger=id)


def waiting(work: Work) -> list[Trigger]:
    """Return the triggers that this handle may see, oldest first."""
    found = work.tx.documents.scan(TRIGGERS).values()
    return sorted(
        (each for each in found if work.scope.can_read(each.author, each.project)), key=lambda t: t.created_at
    )


def firings(work: Work) -> list[Firing]:
    """Return the firings that this handle may see, newest first."""
    latest = work.tx.documents.scan(FIRINGS, backwards=True).values()
    return [each for each in latest if work.scope.can_read(each.author, each.project)]


def watching(work: Work, conditions: Iterable[Condition], record: Record) -> list[Trigger]:
    """Return the triggers that wait for one of the conditions on this record."""
    awaited = [when for when in conditions if when in work.state.awaited]
    prefixes = [_prefix(work, when, subject) for when in awaited for subject in subjects_of(record)]
    return [
        trigger
        for prefix in work.tx.documents.many(PREFIXES, prefixes)
        for trigger in work.tx.documents.scan(TRIGGERS, prefix).values()
        if watches(work, trigger, record)
    ]


def watches(work: Work, trigger: Trigger, record: Record) -> bool:
    """Tell whether a record passes a trigger's filters, and its author may read it."""
    return (
        work.scope._replace(agent=trigger.author, project=trigger.project).can_read(record.agent, record.project)
        and trigger.memory_id in (None, record.root)
        and trigger.kind in (None, record.kind)
        and trigger.agent in (None, record.agent)
        and trigger.tag in (None, *record.retention.tags)
        and (trigger.where is None or compile_filter(trigger.where)(record.metadata))
    )


def look_again(work: Work, watch: Watch, at: datetime) -> None:
    """Have a condition looked at by `at`."""
    key = f"{watch.trigger_id}:{watch.memory_id}"
    work.tx.documents.put(WATCHES, key, watch, sources=filter(None, [watch.memory_id]), due=at)
    work.state.triggers_due = min(at.timestamp(), work.state.triggers_due or at.timestamp())
    work.schedule_upkeep(at)


def _prefix(work: Work, when: Condition, subject: Subject) -> str:
    return work.digest(when, *subject)[:10]
