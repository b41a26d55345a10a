"""Add triggers, and fire those that wait for a time."""

from datetime import timedelta

from wdma_core.errors import InvalidInputError
from wdma_core.kernel.work import Work
from wdma_core.records.traits import Trait
from wdma_core.records.triggers import Condition, Trigger, Verb
from wdma_core.retention import habits, warmth
from wdma_core.triggers import conditions, firing, stored

_AT_ONCE = 200
_HABIT_LOOK = timedelta(hours=1)
_HABIT_NOTICE = timedelta(minutes=15)


def add(work: Work, trigger: Trigger) -> Trigger:
    """Check a trigger, store it, and set whatever times it needs."""
    if not work.has_consent(work.scope.session, None):
        raise InvalidInputError("The user has not consented to anything being kept, a trigger included.")
    conditions.check(trigger)
    for id in [action.value for action in trigger.actions if action.do is Verb.LINK]:
        work.get(id)
    actions = tuple(a.but(target=work.get(a.target).root) if a.target else a for a in trigger.actions)
    watched = work.get(work.get(trigger.memory_id).root) if trigger.memory_id else None
    trigger = stored.add(work, trigger.but(actions=actions, memory_id=watched and watched.id))
    if trigger.when in (Condition.TIME, Condition.EXPECTED):
        stored.look_again(work, stored.Watch(trigger_id=trigger.id), trigger.at or work.now)
    elif trigger.when in firing.WATCHED_OVER_TIME:
        trait = Trait.EXPIRED if trigger.when is Condition.EXPIRY else None
        for record in [watched] if watched else work.tx.memories.newest_first(trait=trait):
            if not record.parent and stored.watches(work, trigger, record):
                firing.arm(work, trigger, record)
    work.trace("add_trigger", trigger=trigger.id, condition=trigger.when)
    return trigger


def is_due(work: Work) -> bool:
    """Tell, without a query, whether some trigger's time has come."""
    due = work.state.triggers_due
    return due is not None and due <= work.now.timestamp() and work.policy.retention.triggers


def fire_due(work: Work) -> int:
    """Look at a batch of the watches that are due, and return how many there were."""
    if not is_due(work):
        return 0
    documents = work.tx.documents
    due = documents.due(stored.WATCHES, work.now, _AT_ONCE)
    documents.delete(stored.WATCHES, *due)
    for watch in due.values():
        if trigger := documents.get(stored.TRIGGERS, watch.trigger_id):
            _look(work, trigger, watch)
            firing.react(work, depth=2)
    following = documents.next_due(stored.WATCHES)
    work.state.triggers_due = following.timestamp() if following else None
    return len(due)


def _look(work: Work, trigger: Trigger, watch: stored.Watch) -> None:
    record = work.tx.memories.get(watch.memory_id) if watch.memory_id else None
    if trigger.when is Condition.TIME:
        if again := conditions.next_time(trigger, work.now):
            work.tx.documents.put(stored.TRIGGERS, trigger.id, trigger.but(at=again))
            stored.look_again(work, watch, again)
        firing.fire(work, trigger.id, trigger.memory_id, 1)
    elif trigger.when is Condition.EXPECTED:
        _look_ahead(work, trigger, watch)
    elif record and stored.watches(work, trigger, record):
        if trigger.when is Condition.EXPIRY:
            is_met = record.expires is not None and record.expires - (trigger.before or timedelta(0)) <= work.now
        else:
            is_met = warmth.heat_of(work, record) < (trigger.level or 0)
        if is_met:
            firing.fire(work, trigger.id, record.id, 1)
        else:
            firing.arm(work, trigger, record)


def _look_ahead(work: Work, trigger: Trigger, watch: stored.Watch) -> None:
    notice = _HABIT_NOTICE if trigger.before is None else trigger.before
    coming = [
        habit
        for habit in habits.expected(work)
        if stored.watches(work, trigger, work.tx.memories[habit.memory_id])
        and (watch.fired_for is None or habit.at > watch.fired_for + _HABIT_LOOK)
    ]
    ripe = [habit for habit in coming if habit.at - notice <= work.now]
    later = [habit.at - notice for habit in coming[len(ripe) :]]
    stored.look_again(work, watch.but(fired_for=ripe[-1].at) if ripe else watch, min([work.now + _HABIT_LOOK, *later]))
    for habit in ripe:
        firing.fire(work, trigger.id, habit.memory_id, 1)
