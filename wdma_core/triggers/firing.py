"""Fire the triggers that a transaction's changes set off, do their actions, and fire what those set off in turn."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from wdma_core.errors import NotFoundError
from wdma_core.kernel.derived import derive
from wdma_core.kernel.work import Work, new_id
from wdma_core.records import keys
from wdma_core.records.enums import Form, Kind
from wdma_core.records.memory import Entry, Record
from wdma_core.records.triggers import Action, Condition, Firing, Trigger, Verb
from wdma_core.retention import heat, resonance, warmth
from wdma_core.revision import marking
from wdma_core.triggers import handlers, stored
from wdma_core.triggers.conditions import events_of

WATCHED_OVER_TIME = (Condition.HEAT_BELOW, Condition.EXPIRY)
_FIRINGS_KEPT = 1000
_SOONEST_LOOK = timedelta(minutes=10)
_DOUBLINGS = 18


def react(work: Work, depth: int = 1) -> None:
    """Work through the changes so far. No trigger fires twice for one memory in one chain, which ends any cycle."""
    policy = work.policy.retention
    if not (work.state.awaited and policy.triggers):
        return
    fired: set[tuple[str, str]] = set()
    room = policy.trigger_chain_size
    while changes := work.tx.memories.take_changes():
        room += policy.trigger_chain_size * max(0, len(fired) - 1) if depth == 2 else 0
        for trigger, record in [met for before, after in changes for met in _met(work, before, after)]:
            if (trigger.id, record.root) not in fired:
                fired.add((trigger.id, record.root))
                room -= depth > 1
                is_cut = depth > policy.trigger_depth or room < 0
                fire(work, trigger.id, record.root, depth, "The chain of triggers was cut here." if is_cut else None)
        depth += 1


def fire(work: Work, trigger_id: str, memory_id: str | None, depth: int, cut: str | None = None) -> None:
    """Do what a trigger says, if it still exists, and note that it fired."""
    documents = work.tx.documents
    if (trigger := documents.get(stored.TRIGGERS, trigger_id)) is None:
        return
    key = f"{work.state.traces:015}"
    user = work.scope.owner.name
    firing = Firing(
        id=new_id(), trigger_id=trigger.id, when=trigger.when, memory_id=memory_id, user=user, at=work.now, depth=depth
    ).but(author=trigger.author, project=trigger.project)
    work.trace("trigger", trigger=trigger.id, condition=trigger.when, memory=memory_id, depth=depth, cut=bool(cut))
    documents.put(stored.FIRINGS, key, firing.but(error=cut or perform(work, trigger, memory_id, key)))
    if not cut and (trigger.repeat or trigger.every):
        documents.put(stored.TRIGGERS, trigger.id, trigger.but(fired=trigger.fired + 1))
    elif not cut:
        stored.remove(work, trigger)


def forget_old_firings(work: Work) -> int:
    """Keep the log of firings bounded. Those whose handler is still owed stay."""
    documents = work.tx.documents
    excess = documents.count(stored.FIRINGS) - _FIRINGS_KEPT if work.state.awaited else 0
    if excess <= 0:
        return 0
    owed = {call.firing_key for call in documents.scan(stored.CALLS).values()}
    documents.delete(stored.FIRINGS, *(old := documents.scan(stored.FIRINGS, limit=excess).keys() - owed))
    return len(old)


def arm(work: Work, trigger: Trigger, record: Record) -> None:
    """Set the time at which a memory may have cooled or be about to expire."""
    if trigger.when is Condition.EXPIRY:
        due = record.expires - (trigger.before or timedelta(0)) if record.expires else None
    else:
        due = _earliest_cooling(work, record, trigger.level or 0)
    if due:
        stored.look_again(work, stored.Watch(trigger_id=trigger.id, memory_id=record.id), due)


def perform(work: Work, trigger: Trigger, memory_id: str | None, firing_key: str) -> str | None:
    """Do each action as the trigger's author. Return why one could not be done, if so."""
    scope = work.scope._replace(agent=trigger.author, project=trigger.project)
    author = Work(work.access._replace(scope=scope), work.tx, work.clock_time)
    problem = None
    for number, action in enumerate(trigger.actions):
        try:
            if action.do is Verb.CALL:
                call = stored.Call(handler=action.value or "", firing_key=firing_key)
                work.tx.documents.put(stored.CALLS, f"{firing_key}:{number}", call, due=work.now)
                work.schedule_upkeep()
                work.after_commit.append(partial(handlers.call_soon, work.access))
            elif action.do is Verb.ALERT:
                sources = (memory_id,) if memory_id else ()
                derive(
                    author,
                    Form.ALERT,
                    action.value or "",
                    trigger.source,
                    Entry((keys.ALERT,)),
                    kind=Kind.EPISODIC,
                    sources=sources,
                )
            else:
                _change(author, action, author.get(action.target or memory_id))
        except NotFoundError as error:
            problem = str(error)
    return problem


def _met(work: Work, before: Record | None, after: Record) -> Iterator[tuple[Trigger, Record]]:
    if after.form in (Form.ALERT, Form.FACT):  # a fact's source has had its turn
        return
    is_warmed = before is not None and (before.retention, before.said) != (after.retention, after.said)
    conditions = [*events_of(before, after), *[Condition.HEAT_ABOVE] * is_warmed]
    conditions += [Condition.HEAT_BELOW] * (before is None or is_warmed)
    conditions += [Condition.EXPIRY] * (after.expires != (before.expires if before else None))
    for trigger in stored.watching(work, conditions, after):
        if trigger.when in WATCHED_OVER_TIME:
            if not after.parent:
                arm(work, trigger, after)
        elif before and trigger.when is Condition.HEAT_ABOVE:
            if warmth.heat_of(work, before) < (trigger.level or 0) <= warmth.heat_of(work, after):
                yield trigger, after
        elif not (before and trigger.when is Condition.TAGGED and trigger.tag in before.retention.tags):
            yield trigger, after


def _earliest_cooling(work: Work, record: Record, level: float) -> datetime | None:
    """Return a time no later than the crossing, found by supposing that the conversation never pauses."""
    if warmth.heat_of(work, record) < level:
        return None
    waits = [_SOONEST_LOOK * 2**n for n in range(_DOUBLINGS)]
    safe = [wait for wait in waits if warmth.least_heat_after(work, record, wait) >= level]
    return work.now + max(safe, default=_SOONEST_LOOK)


def _change(work: Work, action: Action, record: Record) -> None:
    if action.do is Verb.DEPRECATE:
        marking.replace(work, record.id, None)
    elif action.do is Verb.LINK:
        other = work.get(action.value)
        resonance.link(work, record.id, [other.id])
        resonance.link(work, other.id, [record.id])
    else:
        for part in work.with_parts(record):
            state = part.retention
            if action.do is Verb.TAG:
                part = part.but(retention=state.but(tags=tuple(dict.fromkeys((*state.tags, action.value)))))
            else:
                state = state.but(pinned=True) if action.do is Verb.PIN else heat.warmed(state, 1.0, work.now)
                part = warmth.moved(work, part.but(retention=state), 1.0)
            work.tx.memories.save(part)
