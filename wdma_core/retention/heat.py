"""The heat function, its three curves and its clock, and the events that warm a memory. None touches confidence."""

import math
from bisect import bisect_right
from datetime import datetime, timedelta
from itertools import accumulate, pairwise

from wdma_core.policy.retention import RetentionPolicy
from wdma_core.records.retention import DecayClass, Regime, RetentionState, Zone

DAY = timedelta(days=1)


class InteractionClock:
    """Adds up the pauses between messages, each cut off at `idle_seconds`. Times are POSIX seconds."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle = idle_seconds
        self._times: list[float] = []
        self._elapsed: list[float] = []

    def add(self, times: list[float]) -> None:
        """Take in the event times of more messages. Only what lies after the earliest of them is counted again."""
        if not times:
            return
        start = max(0, bisect_right(self._times, min(times)) - 1)
        tail = sorted(self._times[start:] + times)
        pauses = (min(later - earlier, self._idle) for earlier, later in pairwise(tail))
        self._elapsed[start:] = accumulate(pauses, initial=self._elapsed[start] if start else 0.0)
        self._times[start:] = tail

    def copy(self) -> "InteractionClock":
        """Return a clock that can be added to without changing this one."""
        other = InteractionClock(self._idle)
        other._times, other._elapsed = self._times.copy(), self._elapsed.copy()
        return other

    def hours_at(self, time: float) -> float:
        """Return the hours of interaction from the first message up to `time`."""
        last = bisect_right(self._times, time) - 1
        return 0.0 if last < 0 else (self._elapsed[last] + min(time - self._times[last], self._idle)) / 3600


def half_life_days(kind: str, state: RetentionState, policy: RetentionPolicy) -> float:
    """Return the kind's half-life × the decay class × stability: infinite for the permanent class."""
    days: float = getattr(policy, f"{kind}_half_life_days")
    match state.decay:
        case DecayClass.VOLATILE:
            days *= policy.volatile_factor
        case DecayClass.PERSISTENT:
            days *= policy.persistent_factor
        case DecayClass.PERMANENT:
            return math.inf
    return days * state.stability


def heat(kind: str, state: RetentionState, days: float, interaction_hours: float, policy: RetentionPolicy) -> float:
    """Return the heat, from 0 to 1, given the time since the curve started on the clock and in interaction."""
    if state.pinned or not policy.decay:
        return 1.0
    half_life = half_life_days(kind, state, policy)
    match state.regime:
        case Regime.BUFFER:
            value = buffer_curve(state.strength, max(0.0, interaction_hours), half_life, policy)
        case Regime.PROMOTED:
            value = promoted_curve(state.strength, max(0.0, days), half_life, policy)
        case Regime.SKILL:
            value = skill_curve(state.strength, max(0.0, days), half_life, policy)
    return max(value, policy.critical_floor if state.critical and policy.critical else policy.floor)


def fallen_heat(
    kind: str, state: RetentionState, days: float, interaction_hours: float, policy: RetentionPolicy
) -> float:
    """Return the heat of a memory that no longer holds. It cools by conversation or the clock, whichever is faster."""
    buffered = demoted(state)
    on_the_clock = buffered.but(regime=Regime.PROMOTED)
    return min(heat(kind, each, days, interaction_hours, policy) for each in (buffered, on_the_clock))


def zone_of(value: float, policy: RetentionPolicy) -> Zone:
    """Return the band that a heat falls in."""
    if value >= policy.cold_below:
        return Zone.HOT
    return Zone.COLD if value >= policy.archive_below else Zone.ARCHIVE


def warmed(state: RetentionState, value: float, now: datetime) -> RetentionState:
    """Start the curve again from `value`."""
    return state.but(strength=min(1.0, value), warmed_at=now)


def used(
    state: RetentionState, value: float, since: datetime, now: datetime, policy: RetentionPolicy
) -> RetentionState:
    """Strengthen a memory of heat `value`, first said at `since`. Only a spaced use makes it last longer."""
    update: dict[str, object] = {"used_at": now}
    last = state.spaced_at or since
    if now - last >= timedelta(hours=policy.spacing_hours):
        update["spaced_at"] = now
        update["stability"] = min(policy.max_stability, state.stability * policy.stability_gain)
        update["regime"] = promoted(state).regime
    return warmed(state, value + (1 - value) * policy.use_boost, now).but(**update)


def confirmed(state: RetentionState, since: datetime, now: datetime, policy: RetentionPolicy) -> RetentionState:
    """Restore full heat and promote; after enough spaced confirmations, graduate to a skill."""
    state = promoted(used(state, 1.0, since, now, policy))
    if state.confirmed_at and now - state.confirmed_at < timedelta(hours=policy.spacing_hours):
        return state
    count = state.confirmations + 1
    regime = Regime.SKILL if count >= policy.skill_confirmations else state.regime
    return state.but(confirmations=count, confirmed_at=now, regime=regime)


def promoted(state: RetentionState) -> RetentionState:
    """Move a buffered memory to the promoted curve."""
    return state.but(regime=Regime.PROMOTED) if state.regime is Regime.BUFFER else state


def demoted(state: RetentionState) -> RetentionState:
    """Return the state by which a memory that no longer holds decays: in the buffer, fast, and unprotected."""
    return state.but(
        regime=Regime.BUFFER,
        decay=DecayClass.VOLATILE,
        stability=1.0,
        critical=None,
        pinned=False,
    )


def buffer_curve(start: float, interaction_hours: float, half_life_days: float, policy: RetentionPolicy) -> float:
    """Decay exponentially in hours of interaction: at the policy's rate for a half-life of one day."""
    return start * math.exp(-policy.buffer_rate * interaction_hours / half_life_days)


def promoted_curve(start: float, days: float, half_life_days: float, policy: RetentionPolicy) -> float:
    """Decay by a power law, with time scaled so that half is left after one half-life."""
    exponent = policy.promoted_exponent
    scaled = days / half_life_days * (math.pow(2, 1 / exponent) - 1)
    return start * math.pow(1 + scaled, -exponent)


def skill_curve(start: float, days: float, half_life_days: float, policy: RetentionPolicy) -> float:
    """Settle toward the skill floor, halving the distance to it each half-life."""
    above = max(0.0, start - policy.skill_floor)
    return policy.skill_floor + above * math.pow(0.5, days / half_life_days)
