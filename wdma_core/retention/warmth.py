"""Read a memory's heat, and change it when the memory is used."""

from collections.abc import Collection
from datetime import datetime, timedelta

from wdma_core.kernel.work import Work
from wdma_core.records.enums import Feedback
from wdma_core.records.memory import Record
from wdma_core.records.retention import Regime, RetentionState
from wdma_core.retention import heat
from wdma_core.retention.heat import InteractionClock
from wdma_core.storage.view import View

MOST_LINKS = 16


def heats(
    work: Work, records: Collection[Record], fallen: Collection[str] = (), at: datetime | None = None
) -> dict[str, float]:
    """Return the heat of each record. Those in `fallen` no longer hold, and cool fast."""
    at = at or work.now
    policy = work.policy.retention
    view = work.tx.view()
    clock = _interaction_clock(work, view)
    hours_now = clock.hours_at(at.timestamp())
    found = {}
    for record in records:
        start, state = _start(record, record.retention)
        has_fallen = record.id in fallen
        hours = hours_now - clock.hours_at(start.timestamp()) if has_fallen or state.regime is Regime.BUFFER else 0.0
        curve = heat.fallen_heat if has_fallen else heat.heat
        found[record.id] = curve(record.kind, state, (at - start) / heat.DAY, hours, policy)
    return found


def heat_of(work: Work, record: Record) -> float:
    """Return the heat of one record."""
    return heats(work, [record])[record.id]


def least_heat_after(work: Work, record: Record, wait: timedelta) -> float:
    """Return the heat that a record has after a wait that is all conversation."""
    start, state = _start(record, record.retention)
    policy, hours = work.policy.retention, wait / timedelta(hours=1)
    if state.regime is Regime.BUFFER:
        return heat.heat(record.kind, state.but(strength=heat_of(work, record)), 0, hours, policy)
    return heat.heat(record.kind, state, (work.now + wait - start) / heat.DAY, 0, policy)


def after(work: Work, record: Record, event: Feedback) -> Record:
    """Return a record as a feedback event leaves it. Rehearsal brings an archived one back."""
    policy, state = work.policy.retention, record.retention
    if event is Feedback.USED:
        state = heat.used(state, heat_of(work, record), record.said[0], work.now, policy)
    elif event is Feedback.CONFIRMED:
        state = heat.confirmed(state, record.said[0], work.now, policy)
    else:
        return record
    work.state.used = (*(id for id in work.state.used if id != record.root), record.root)[-MOST_LINKS:]
    return moved(work, record.but(retention=state), state.strength)


def moved(work: Work, record: Record, value: float) -> Record:
    """Return a record in the zone of its heat, and trace the move if it is one."""
    zone = heat.zone_of(value, work.policy.retention)
    if zone is record.retention.zone:
        return record
    work.trace("move", **{f"to_{zone}": [record.id]})
    return record.but(retention=record.retention.but(zone=zone))


def _start(record: Record, state: RetentionState) -> tuple[datetime, RetentionState]:
    """Return when a record's curve began, and its state then. Saying it again starts the curve afresh."""
    if state.warmed_at is None or state.warmed_at >= record.at:
        return state.warmed_at or record.at, state
    return record.at, state.but(strength=1.0)


def _interaction_clock(work: Work, view: View) -> InteractionClock:
    idle = work.policy.retention.idle_minutes * 60
    clock: InteractionClock
    clock, counted = view.derived.get(f"clock {idle}") or (InteractionClock(idle), 0)
    if counted < view.size:
        clock = clock.copy()
        clock.add([time for time in view["first_at"][counted:].tolist() if time])
        view.derived[f"clock {idle}"] = clock, view.size
    return clock
