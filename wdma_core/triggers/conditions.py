"""Which triggers are well formed, and how they are filed so that an event meets only those that it may concern."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from pydantic import ValidationError

from wdma_core.errors import InvalidInputError
from wdma_core.kernel import checks
from wdma_core.kernel.safety import storable
from wdma_core.policy import Policy
from wdma_core.records.memory import Record
from wdma_core.records.revision import Effect
from wdma_core.records.triggers import Action, Condition, Trigger, Verb

Subject = tuple[str, ...]
"""What a trigger is filed under: the sort of subject, then what tells it from others of that sort."""

_HEAT = (Condition.HEAT_ABOVE, Condition.HEAT_BELOW)
_ONLY_FOR = {
    "level": _HEAT,
    "at": (Condition.TIME,),
    "every": (Condition.TIME,),
    "before": (Condition.EXPIRY, Condition.EXPECTED),
}
_FILTERS = ("where", "kind", "tag", "agent")
_VALUES = {Verb.TAG: "the tag", Verb.LINK: "a memory's id", Verb.ALERT: "its text", Verb.CALL: "a handler's name"}
_LONGEST_SPAN = timedelta(days=36_500)


def parsed(settings: Mapping[str, object], policy: Policy) -> Trigger:
    """Make a trigger of a caller's settings, with secrets in its actions redacted."""
    try:
        trigger = Trigger.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(
            f"A trigger cannot have this {'.'.join(map(str, problem['loc']))}: {problem['msg']}."
        ) from None
    actions = (
        each.but(value=each.value and storable(checks.text(each.value, "value", checks.MAX_LABEL), policy))
        for each in trigger.actions
    )
    return trigger.but(actions=tuple(actions))


def check(trigger: Trigger) -> None:
    """Refuse a trigger that could never fire, or that has a setting which would be ignored."""
    for name, conditions in _ONLY_FOR.items():
        if getattr(trigger, name) is not None and trigger.when not in conditions:
            raise InvalidInputError(f"{name}= is for {' and '.join(conditions)} triggers, not for {trigger.when}.")
    if trigger.when in _HEAT and not 0 < (trigger.level or 0) <= 1:
        raise InvalidInputError(f"A {trigger.when} trigger needs level= above 0 and at most 1; got {trigger.level}.")
    if trigger.when is Condition.CREATED and trigger.memory_id:
        raise InvalidInputError("A created trigger cannot watch a memory that exists. Give it a filter instead.")
    _check_times(trigger)
    if not trigger.actions:
        raise InvalidInputError("A trigger needs at least one action.")
    for action in trigger.actions:
        _check_action(action, has_memory=trigger.when is not Condition.TIME or trigger.memory_id is not None)


def subject_of(trigger: Trigger) -> Subject:
    """Return the narrowest thing that every memory the trigger watches must have."""
    if trigger.memory_id:
        return ("memory", trigger.memory_id)
    required = list(_required(trigger.where or {}))
    subjects = [subject for subject in required if subject[0] == "value"]
    subjects += [(sort, name) for sort, name in (("tag", trigger.tag), ("agent", trigger.agent)) if name]
    return next(iter(subjects + required), ("any",))


def subjects_of(record: Record) -> Iterator[Subject]:
    """Yield everything that a trigger which watches this record can be filed under."""
    yield ("any",)
    yield "memory", record.root
    if record.agent:
        yield "agent", record.agent
    for tag in record.retention.tags:
        yield "tag", tag
    for key, value in record.metadata.items():
        yield "key", key
        if (plain := _plain(value)) is not None:
            yield "value", key, plain


def next_time(trigger: Trigger, now: datetime) -> datetime | None:
    """Return when a time trigger that is due falls due again. Times missed in between are skipped."""
    if trigger.at is None or trigger.every is None:
        return None
    return trigger.at + trigger.every * ((now - trigger.at) // trigger.every + 1)


def _check_times(trigger: Trigger) -> None:
    for name, least in (("before", timedelta(0)), ("every", timedelta(seconds=1))):
        if (span := getattr(trigger, name)) is not None and not least <= span <= _LONGEST_SPAN:
            raise InvalidInputError(f"{name}= must be from {least} to 100 years; got {span}.")
    if trigger.when is not Condition.TIME:
        return
    if trigger.at is None:
        raise InvalidInputError("A time trigger needs at=, every= or both.")
    if trigger.repeat and trigger.every is None:
        raise InvalidInputError("A time trigger repeats only with every=, such as every=timedelta(days=1).")
    if filters := [name for name in _FILTERS if getattr(trigger, name) is not None]:
        raise InvalidInputError(f"A time trigger takes no {filters[0]}=. Name one memory with memory_id=, or none.")


def _check_action(action: Action, *, has_memory: bool) -> None:
    if action.do in _VALUES and not (action.value or "").strip():
        raise InvalidInputError(f"The action {action.do} needs value=, which is {_VALUES[action.do]}.")
    if action.do not in _VALUES and action.value is not None:
        raise InvalidInputError(f"The action {action.do} takes no value=. To name a memory, use target=.")
    if action.do not in (Verb.ALERT, Verb.CALL) and not (has_memory or action.target):
        raise InvalidInputError(f"The action {action.do} has no memory to act on. Give memory_id= or target=.")


def _required(where: Mapping[str, Any]) -> Iterator[Subject]:
    """Yield the metadata keys and values without which a filter cannot match."""
    for key, test in where.items():
        if key == "$and":
            yield from (subject for part in test for subject in _required(part))
        elif not key.startswith("$"):
            tests = test if isinstance(test, Mapping) else {"$eq": test}
            if (plain := _plain(tests.get("$eq"))) is not None:
                yield "value", key, plain
            elif tests.keys() & {"$gt", "$gte", "$lt", "$lte", "$contains"}:
                yield "key", key


def _plain(value: object) -> str | None:
    """Spell a string or a number so that equal values are spelled alike."""
    if isinstance(value, float) and not value.is_integer():
        return str(value)
    return str(int(value)) if isinstance(value, int | float) else value if isinstance(value, str) else None


def events_of(before: Record | None, after: Record) -> Iterator[Condition]:
    """Yield the conditions that a change to a record meets, but for those of heat and time."""
    if before is None:
        yield Condition.CREATED
    if before is None and after.wish:
        yield Condition.FORGET_REQUESTED
    known = before.revision.marks if before else ()
    effects = {mark.effect for mark in after.revision.marks if mark not in known and not mark.undone}
    if effects & {Effect.DISPUTED, Effect.SUPERSEDED}:
        yield Condition.CONTRADICTED
    if Effect.SUPERSEDED in effects:
        yield Condition.SUPERSEDED
    if before and after.learning.confirmations > before.learning.confirmations:
        yield Condition.CORROBORATED
    if before and set(after.retention.tags) - set(before.retention.tags):
        yield Condition.TAGGED
