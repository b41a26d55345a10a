"""The calls that manage triggers."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from pydantic import ValidationError

from wdma_core.api.handle import Handle, checked_limits, twin
from wdma_core.errors import InvalidInputError, NotFoundError
from wdma_core.kernel import checks, safety
from wdma_core.kernel.work import reading, writing
from wdma_core.records.base import Time
from wdma_core.records.triggers import Action, Condition, Firing, Trigger
from wdma_core.triggers import schedule, stored


class Triggering(Handle):
    """Triggers."""

    def add_trigger(
        self,
        when: str,
        *actions: Action | Mapping[str, str],
        memory_id: str | None = None,
        where: Mapping[str, Any] | None = None,
        kind: str | None = None,
        tag: str | None = None,
        agent: str | None = None,
        level: float | None = None,
        at: Time | None = None,
        before: timedelta | None = None,
        every: timedelta | None = None,
        repeat: bool = False,
        source: str = "user",
    ) -> Trigger:
        """Do `actions`, such as `{"do": "alert", "value": "Renew it."}`, when a condition is met.

        It watches one `memory_id`, or all memories that pass `where`, `kind`, `tag` and `agent`. `level` is for the
        heat conditions, `at` and `every` for `time`, and `before` for `expiry` and `expected`.
        """
        checked_limits(where, None, None)
        before, every = checks.period(before, "before"), checks.period(every, "every")
        scope, now = self._access.scope, self._access.runtime.now()
        first = checks.moment(at, "at") if at is not None else now + every if every else None
        settings: dict[str, object] = {
            "memory_id": checks.label(memory_id, "memory_id"),
            "where": None if where is None else checks.metadata(where, may_have_operators=True),
            "kind": kind,
            "tag": checks.label(tag, "tag"),
            "agent": checks.label(agent, "agent"),
            "level": level,
        }
        settings |= {"before": before, "every": every, "repeat": repeat, "source": source, "actions": actions}
        try:
            trigger = Trigger.model_validate(
                settings
                | {"id": "", "when": checks.choice(when, Condition, "when"), "at": first, "created_at": now}
                | {"author": scope.agent, "project": scope.project}
            )
        except ValidationError as error:
            problem = error.errors()[0]
            raise InvalidInputError(
                f"A trigger cannot have this {'.'.join(map(str, problem['loc']))}: {problem['msg']}."
            ) from None
        policy = self._access.policy
        clean = [
            a.but(value=a.value and safety.storable(checks.text(a.value, "value", checks.MAX_LABEL), policy))
            for a in trigger.actions
        ]
        with writing(self._access) as work:
            if not work.has_consent(scope.session, None):
                raise InvalidInputError("The user has not consented to anything being kept, a trigger included.")
            return schedule.add(work, trigger.but(actions=tuple(clean)))

    def triggers(self) -> list[Trigger]:
        """Return the triggers that are waiting, oldest first."""
        with reading(self._access) as work:
            waiting = work.tx.documents.scan(stored.TRIGGERS).values()
        return sorted((t for t in waiting if work.scope.can_read(t.author, t.project)), key=lambda t: t.created_at)

    def remove_trigger(self, id: str) -> None:
        """Delete a trigger, or raise `NotFoundError`."""
        with writing(self._access) as work:
            trigger = work.tx.documents.get(stored.TRIGGERS, checks.label(id, "id") or "")
            if trigger is None or not work.scope.can_read(trigger.author, trigger.project):
                raise NotFoundError(f"There is no trigger {id!r:.60} for this user.")
            stored.remove(work, trigger)
            work.trace("remove_trigger", trigger=id)

    def firings(self, *, limit: int = 100) -> list[Firing]:
        """Return the latest firings that this handle may see, newest first, each with any error."""
        with reading(self._access) as work:
            latest = work.tx.documents.scan(stored.FIRINGS, backwards=True).values()
        return [each for each in latest if work.scope.can_read(each.author, each.project)][
            : checks.count(limit, "limit")
        ]

    aadd_trigger = twin(add_trigger)
    atriggers = twin(triggers)
    aremove_trigger = twin(remove_trigger)
    afirings = twin(firings)
